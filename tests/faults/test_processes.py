"""Short runs of the trials in bench/, each of which exits with 1 on any fault."""

import subprocess
import sys

import pytest

from kills import WORKS
from support import ROOT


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
