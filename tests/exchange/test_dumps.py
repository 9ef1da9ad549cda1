"""Dump, load and backup."""

import json
import threading
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from somna import Brain
from somna.store import log
from somna.store.database import Store
from support import Cli, add, fails, files_holding, make_repo, merge, store_file, store_state, texts


def state(repo):
    with closing(Store(store_file(repo), "project")) as store:
        return store_state(store)


@pytest.fixture
def other(tmp_path):
    return make_repo(tmp_path / "other")


@pytest.mark.parametrize("way", ["dump", "backup"])
def test_a_copy_restores_exactly(brain, repo, other, fares, tmp_path, way):
    first = add(brain, "`ride_fare` is free for\u2028 10 minutes.\r\n", private=True)
    brain.correct(add(brain, "The queue is Redis", status="doing"), "The queue is NATS")
    brain.purge(add(brain, "Gone"))
    brain.dream()
    with closing(Store(store_file(repo), "project")) as store:
        known = log.history(store.db, first)[0]
        payloads = [b"\xff{ ", b'{"a":\n1}', b'{ "a": 1.10 }']
        merge(
            store,
            [
                replace(known, id=f"{n}", type="memory.sung", payload=p)
                for n, p in enumerate(payloads)
            ],
        )
    copy = brain.dump(tmp_path / "d.jsonl") if way == "dump" else brain.backup().snapshots[0]
    with Brain(other) as restored:
        assert restored.load(copy.path).added == copy.events
        assert restored.load(copy.path).added == 0
    assert state(other) == state(repo)


def test_loading_merges_and_marks_two_corrections(brain, other, tmp_path):
    old = add(brain, "The queue is Redis")
    with Brain(other) as second:
        second.load(brain.dump(tmp_path / "d").path)
        second.correct(old, "The queue is NATS")
        brain.correct(old, "Jobs go through Kafka")
        [finding] = brain.load(second.dump(tmp_path / "d").path).findings
    assert finding.kind == brain.review().questions[0].kind == "conflict"


def test_a_purge_reaches_snapshots_and_no_old_dump_undoes_it(brain, repo, home, tmp_path):
    memory_id = add(brain, "Zanzibar")
    dump, _ = brain.dump(tmp_path / "d"), brain.backup()
    brain.purge(memory_id)
    brain.load(dump.path)
    assert files_holding(home, "Zanzibar") == files_holding(repo, "Zanzibar") == []


def test_a_dump_goes_through_pipes_and_one_cut_short_says_so(somna, other):
    somna("remember", "--batch", stdin='{"text": "One"}\n{"text": "Two"}\n{"text": "Three"}')
    dump = somna("dump").stdout
    assert [json.loads(line).get("type") for line in dump.splitlines()[1:]] == [
        "memory.recorded"
    ] * 3
    result = Cli(other).json("load", "-", stdin=dump[: dump.index("Two")], status=1)
    assert (result["added"], result["missing"], result["quarantined"][0]["event"]) == (
        1,
        1,
        "line:3",
    )
    assert (
        Cli(other).json("load", "-", stdin=dump.replace("\n", "\r\n").encode("utf-16"))["added"]
        == 2
    )


def test_the_user_s_dump_goes_to_the_user_s_store(brain, other, tmp_path):
    add(brain, "Mine", scope="user")
    for copy in (brain.dump(tmp_path / "d", user=True), *brain.backup(tmp_path / "b").snapshots):
        with Brain(other, home=tmp_path / f"home{len(copy.path)}") as elsewhere:
            assert elsewhere.load(copy.path).scope == "user"
            assert texts(elsewhere.list(scope="user").memories) == ["Mine"]


def test_no_other_file_is_written_over_or_loaded(brain, repo, fares):
    with fails("not_found"):
        brain.dump("d")
    add(brain, "x")
    for path in (fares, store_file(repo)):
        with fails("refused"):
            brain.dump(path)
    with fails("invalid_input", "somna import"):
        brain.load(fares)


def test_a_backup_is_whole_while_others_write(brain, repo, other):
    written, stop = [add(brain, "Fact")], threading.Event()

    def keep_writing():
        with Brain(repo) as writer:
            while not stop.is_set():
                written.append(add(writer, f"Fact {len(written)}"))

    thread = threading.Thread(target=keep_writing)
    thread.start()
    try:
        for _ in range(12):
            acknowledged = list(written)
            [snapshot] = brain.backup().snapshots
    finally:
        stop.set()
        thread.join()
    assert len(list(Path(snapshot.path).parent.glob("*.db"))) == 5
    with Brain(other) as restored:
        restored.load(snapshot.path)
        assert {memory.id for memory in restored.list().memories} >= set(acknowledged)
