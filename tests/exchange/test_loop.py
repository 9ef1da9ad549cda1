"""How people are led to a sync, and how sessions then sync by themselves."""

import json
import time

import pytest

from support import Cli, add, fails, git, texts, write


@pytest.fixture
def somna(team, bob):
    return Cli(team.folder / "bob")


def session(somna, event):
    sent = {"session_id": "s", "cwd": str(somna.folder), "hook_event_name": event}
    return somna("hook", event, stdin=json.dumps(sent))


def until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("command", ["init", "status", "doctor", "list", "recall queue"])
def test_a_fresh_clone_is_led_to_sync(somna, command):
    done = somna(*command.split())
    assert "somna sync" in done.stdout + done.stderr


def test_a_project_without_a_remote_is_not(repo):
    for command in ("init", "status", "list"):
        done = Cli(repo)(command)
        assert "somna sync" not in done.stdout + done.stderr


def test_status_and_doctor_say_what_is_unsent(bob, somna):
    bob.sync()
    add(bob, "Alpha.")
    add(bob, "Beta.", private=True)
    assert bob.status().sharing.unsent == 1
    for command in ("status", "doctor"):
        assert "1 memory is unsent" in somna(command).stdout
    bob.sync()
    assert bob.status().sharing.unsent == 0


def test_sessions_receive_at_their_start_and_send_at_their_end(ann, bob, somna, set_clock):
    somna("sync", "--auto")
    add(ann, "The queue is Redis")
    ann.sync()
    set_clock("2099-01-01T00:00:00Z")
    session(somna, "SessionStart")
    until(lambda: bob.status().sharing.synced_at.year == 2099)
    assert texts(bob.list().memories) == ["The queue is Redis"]
    add(bob, "Jobs retry twice")
    session(somna, "SessionEnd")
    until(lambda: not bob.status().sharing.unsent)
    ann.sync()
    assert "Jobs retry twice" in texts(ann.list().memories)


def test_a_session_does_not_wait_for_the_remote(team, bob, somna):
    somna("sync", "--auto")
    add(bob, "Alpha.")
    gate = team.folder / "open"
    script = f"#!/bin/sh\nfor _ in $(seq 1200); do [ -e '{gate}' ] && break; sleep 0.05; done\n"
    write(team.remote, "hooks/pre-receive", script)
    (team.remote / "hooks/pre-receive").chmod(0o755)
    assert "Alpha." in session(somna, "SessionStart").stdout
    assert bob.status().sharing.unsent
    gate.touch()
    until(lambda: not bob.status().sharing.unsent)


def test_offline_a_session_says_nothing_and_status_says_why(team, bob, somna):
    somna("sync", "--auto")
    add(bob, "Alpha.")
    team.remote.rename(team.folder / "away")
    done = session(somna, "SessionEnd")
    assert done.stdout + done.stderr == ""
    until(lambda: bob.status().sharing.failure)
    assert "Cannot fetch from origin" in somna("status").stdout


def test_the_setting_alone_sends_nothing_to_a_new_place(team, bob, somna):
    add(bob, "Alpha.")
    write(somna.folder, ".git/somna/settings.toml", "auto_sync = true")
    assert not bob.status().sharing.automatic
    bob.sync(receive_only=True)
    assert (bob.status().sharing.automatic, bob.status().sharing.sends) == (True, False)
    git(somna.folder, "remote", "set-url", "origin", team.folder / "other.git")
    assert not bob.status().sharing.automatic
    with fails("refused"):
        team.brain("bob", agent=True).sync(auto=True)
