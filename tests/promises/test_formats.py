"""Whatever a release stored opens whole. A later version may only add to its answers."""

import json
import os
import shutil
import tarfile
from contextlib import closing

import pytest

from released import FOLDER, NOW, answers
from somna import Brain
from somna.store import log, migrations
from somna.store.database import Store
from somna.store.events import read_payload
from states import faults_of
from support import store_file

FORMATS = range(1, len(migrations.STEPS) + 1)


def only_as_far_as(value, expected):
    """Without the fields that have been added since."""
    if isinstance(value, dict) and isinstance(expected, dict):
        return {k: only_as_far_as(value[k], expected[k]) for k in expected if k in value}
    if isinstance(value, list) and isinstance(expected, list) and len(value) == len(expected):
        return list(map(only_as_far_as, value, expected))
    return value


@pytest.fixture(params=FORMATS)
def released(request, tmp_path, set_clock):
    set_clock(NOW)
    name = f"format-{request.param}"
    with tarfile.open(FOLDER / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / name


@pytest.fixture
def expected(released):
    return json.loads((released / "answers.json").read_text())


@pytest.fixture
def brain(released):
    with Brain(released / "repo", home=released / "home") as opened:
        yield opened


def shared(memories):
    fields = ("id", "text", "kind", "state", "tags", "valid_from", "valid_to")
    return [[each[name] for name in fields] for each in memories if each["scope"] == "project"]


def live_texts(memories):
    return sorted(each["text"] for each in memories if each["state"] == "live")


def test_it_gives_the_same_answers_also_after_a_rebuild_and_takes_writes(brain, expected):
    assert only_as_far_as(answers(brain), expected) == expected
    assert faults_of(brain, set()) == []
    assert only_as_far_as(answers(brain), expected) == expected
    assert brain.correct("queue NATS", "The queue is SQS.").memory.pinned


@pytest.mark.parametrize("way", ["dump", "snapshot", "remote"])
def test_its_copies_are_read(released, expected, tmp_path, somna, way):
    if any(each.get("rule_file") for each in expected["list"]["memories"]):
        shutil.copy(released / "repo" / "CLAUDE.md", somna.folder)  # Its rules hold where it is.
    if way == "remote":
        somna("sync", released / "remote", "--receive-only")
    else:
        [*_, snapshot] = sorted(released.glob("home/snapshots/repo-*/*.db"))
        somna("load", snapshot if way == "snapshot" else released / "dump.jsonl")
    wanted = [m for m in expected["list"]["memories"] if way != "remote" or not m.get("private")]
    if way == "remote" and any(each.get("rule_file") for each in wanted):
        # Edits to a rule file are not synced: each clone reads them, under ids of its own.
        somna("import", "CLAUDE.md", "--apply")
        found = somna.json("list", "--all")["memories"]
        assert live_texts(found) == live_texts(m for m in wanted if m["scope"] == "project")
        found, wanted = ([m for m in ms if not m.get("rule_file")] for ms in (found, wanted))
        assert shared(found) == shared(wanted)
        return
    assert shared(somna.json("list", "--all")["memories"]) == shared(wanted)


def test_its_snapshots_and_its_pages_serve_a_recovery(released, expected, brain):
    os.truncate(file := store_file(released / "repo"), file.stat().st_size // 2)
    assert brain.recover().stores[0].snapshot
    assert only_as_far_as(answers(brain), expected) == expected


def test_each_of_its_events_is_still_understood(released):
    with closing(Store(store_file(released / "repo"), "project")) as store:
        logged = log.everything(store.db)
    assert len({event.type for event in logged}) >= 30
    assert [event for event in logged if event.payload and not read_payload(event)] == []
