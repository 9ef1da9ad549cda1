"""A disk that is really full, and folders that may not be written to."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from somna import Brain
from states import faults_of
from support import Cli, add, unprivileged

MOUNT = 'mount -t tmpfs -o size=3m small "$0" && echo mounted && read line'


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """A small file system, and the command at work in it. Only a child has it mounted."""
    (folder := tmp_path / "disk").mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, folder]
    if sys.platform != "linux":
        pytest.skip("It needs Linux's mount namespaces.")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"mounted\n":
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Cannot mount a file system.")
        inside = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        monkeypatch.setenv("SOMNA_HOME", str(folder / "home"))
        seen = Path(f"/proc/{holder.pid}/root{folder}")
        yield seen, Cli(tmp_path, [*inside, "env", "-C", folder])


def fill(disk, room):
    """Leave so many bytes free."""
    (disk / "filler").unlink(missing_ok=True)
    stats = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(stats.f_bavail * stats.f_frsize - room))


@pytest.mark.parametrize("room", [0, 100_000])
def test_a_full_disk_is_named_costs_nothing_stored_and_needs_only_room(disk, room):
    disk, somna = disk
    (disk / "AGENTS.md").write_text("Our rules.\n" * 10_000)
    (disk / "notes.md").write_text("".join(f"- Rule{n} holds\n" for n in range(400)))
    somna("init")
    kept = somna.add("Builds use Bazel", "--pin")
    rules = (disk / "AGENTS.md").read_bytes()
    batch = "".join(f'{{"text": "Job{n} runs on host{n}"}}\n' for n in range(400))
    fill(disk, room)
    for command in ("remember --batch", "import notes.md --apply", "backup", "rebuild"):
        error = somna.error(*command.split(), stdin=batch)
        assert (error["code"], "is full" in error["message"]) == ("io_error", True), command
    somna("export", status=1)
    assert somna("hook", "SessionStart", stdin="{}").returncode == 0
    assert ((disk / "AGENTS.md").read_bytes(), list(disk.rglob("*.partial*"))) == (rules, [])

    (disk / "filler").unlink()
    assert [memory["id"] for memory in somna.json("list")["memories"]] == [kept]
    assert len(somna.json("remember", "--batch", stdin=batch)["ids"]) == 400
    assert somna.json("doctor")["checks"][0]["state"] == "ok"


def test_a_store_is_made_whole_or_not_at_all(disk):
    disk, somna = disk
    fill(disk, 40_000)
    assert "is full" in somna.error("remember", "Builds use Bazel")["message"]
    assert list(disk.rglob("*.db*")) == list(disk.rglob("*.partial*")) == []


def test_a_read_only_store_is_read_refuses_writes_and_works_once_that_is_lifted(repo, file):
    somna = unprivileged(repo)
    files = sorted(file.parent.iterdir())
    file.chmod(0o400)
    file.parent.chmod(0o500)
    try:
        assert "Job7 runs" in somna("recall", "host7").stdout
        assert somna.json("status")["stores"][0]["read_only"]
        assert somna.json("backup")["snapshots"][0]["events"] > 120
        for command in (["remember", "x"], ["dream"], ["recover"]):
            assert somna.error(*command)["code"] == "store_read_only"
        assert sorted(file.parent.iterdir()) == files
    finally:
        file.parent.chmod(0o700)
    file.chmod(0o600)
    somna.add("Life goes on")
    with Brain(repo) as brain:
        assert faults_of(brain, {"Life goes on"}) == []


def test_a_home_that_cannot_be_written_costs_a_dream_only_its_snapshot(brain, repo, home):
    add(brain, "Builds use Bazel")
    home.chmod(0o500)
    try:
        somna = unprivileged(repo)
        assert somna("remember", "Docs use Sphinx", env={"SOMNA_AUTO_DREAM": "1"}).stderr == ""
        assert "No snapshot was taken" in somna("dream").stderr
    finally:
        home.chmod(0o700)
