"""The sample project, as pictures. After a change that is meant, run `pytest --snapshot-update`."""

import random
import re
from types import SimpleNamespace

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from somna import Brain
from somna.store import events
from somna_cli.demo import sample, story
from support import SOMNA
from terminal import Terminal


class Picture(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def pedal(tmp_path, set_clock, monkeypatch):
    set_clock("2026-06-01T09:00:00Z")
    monkeypatch.setattr(events, "os", SimpleNamespace(urandom=random.Random(0).randbytes))
    sample.make_project(tmp_path / "pedal")
    story.live(tmp_path / "pedal")
    return tmp_path / "pedal"


@pytest.mark.parametrize(
    ("keys", "size"),
    [
        pytest.param([*"radios"], (120, 30), id="recall"),
        pytest.param(["escape", "2"], (80, 24), id="review"),
        pytest.param([*"release_bike", "enter", "T", "g"], (80, 24), id="graph-light"),
    ],
)
async def test_the_looks(pedal, tui, snapshot, keys, size):
    async with tui(*keys, folder=pedal, size=size) as user:
        await user.sees_in_time("Review (")
        await user.settle()
        picture = re.sub(r"terminal-\d+-", "", user.app.export_screenshot(simplify=True))
    assert picture == snapshot.use_extension(Picture)


def test_the_sample_has_something_for_every_screen(with_encoder, pedal):
    with Brain(pedal) as brain:
        kinds = {"conflict", "disputed", "stale", "merge", "pending", "fading"}
        assert brain.review().counts.keys() == kinds
        assert {action.phase for action in brain.journal().dreams[0].actions} == {"deep", "rem"}
        assert brain.dream(dry_run=True).actions
        assert all(brain.groups(way).groups for way in ("theme", "folder", "project"))


@pytest.mark.parametrize("arguments", [["demo"], ["-C", "pedal"]])
def test_it_opens_on_a_real_terminal_and_honours_no_color(pedal, tmp_path, arguments):
    terminal = Terminal([SOMNA, *arguments], tmp_path, {"NO_COLOR": "1"})
    try:
        terminal.wait_for("newest first")
        terminal.type("GPS\r2")
        terminal.wait_for("the most urgent first")
    finally:
        assert terminal.close() == 0
    assert not re.search(rb"\x1b\[[\d;]*[34]8;[25];", terminal.printed)
