"""Short runs of the trials in bench/, each of which exits with 1 on any fault."""

import subprocess
import sys

import pytest

from kills import WORKS, Sync
from somna.exchange.sharing import sync
from support import ROOT
from team import REF


def trial(script, *arguments):
    command = [sys.executable, ROOT / "bench" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return [row.split() for row in done.stdout.splitlines()]


def test_sixteen_processes_lose_no_write_and_meet_no_lock():
    writes, *_ = trial("crowd.py", "1")
    assert int(writes[-1]) >= 12


@pytest.mark.parametrize("work", WORKS)
def test_a_kill_in_the_middle_leaves_a_sound_store(work):
    _, (name, landed, _, faults) = trial("kills.py", "3", "--only", work)
    assert (name, landed, faults) == (work, "3", "0")


def test_the_trial_follows_the_advice_on_a_lock_and_keeps_that_out_of_its_table(
    tmp_path, monkeypatch, capsys
):
    """Few kills leave one, so here it is put in place."""
    monkeypatch.setattr(sync, "MOST_ATTEMPTS", 2)
    work = Sync(tmp_path)
    with work.open() as brain:
        work.prepare(brain, "locked")
        (tmp_path / "remote" / f"{REF}.lock").touch()
        assert list(work.check(brain, "locked")) == []
    table, remarks = capsys.readouterr()
    assert (table, "was deleted" in remarks) == ("", True)
