import json
import subprocess
import sys

from sessions import claude_session, user
from somna.transcripts import hosts

HELLO = ("typed", "Hello")
RESCAN = """
import json, pathlib, sys
from somna.transcripts import hosts
opened = []
sys.addaudithook(lambda event, what: event == "open" and opened.append(str(what[0])))
found = list(hosts.logs([pathlib.Path(sys.argv[1])], hosts.HOSTS, json.loads(sys.argv[2])))
heavy = {"sqlite3", "zstandard", "somna.transcripts.codex"} & set(sys.modules)
print(len(found), [name for name in opened if name.endswith(".jsonl")], list(heavy))
"""


def sessions(logs):
    return sorted(log.session for log in logs)


def test_only_the_projects_own_sessions_are_found(disk):
    worktree = disk.shop / "trees" / "fix"
    (disk.shop / "vendor" / ".git").mkdir(parents=True)
    (worktree / ".git").mkdir(parents=True)
    places = {
        "root": disk.shop,
        "inside": disk.shop / "v2",
        "worktree": worktree / "src",
        "same-slug": f"{disk.shop}-v2",
        "prefix": f"{disk.shop}_x",
        "nested": disk.shop / "vendor" / "lib",
        "parent": disk.shop.parent,
        "agent-1": disk.shop,
    }
    for session, folder in places.items():
        claude_session(disk.home, folder, session, HELLO)
    claude_session(disk.home, disk.shop, "child", user("Look", isSidechain=True, agentId="a1"))
    assert sessions(disk.logs(worktree)) == ["inside", "root", "worktree"]
    assert sessions(disk.logs()) == ["inside", "root"]
    assert list(hosts.logs([disk.shop], ["codex"], {})) == []


def test_a_root_may_be_a_link_with_an_unusual_name(disk):
    real = disk.home / "läden 🛒"
    real.mkdir()
    (disk.home / "link").symlink_to(real)
    claude_session(disk.home, real, "s1", HELLO)
    assert sessions(disk.logs(disk.home / "link")) == ["s1"]


def test_a_file_is_found_once_it_names_its_folder(disk):
    claude_session(disk.home, disk.shop, "s1", {"type": "summary", "cwd": None})
    assert disk.logs() == []
    claude_session(disk.home, disk.shop, "s1", HELLO)
    assert sessions(disk.logs()) == ["s1"]


def test_the_hosts_variable_moves_its_folder(disk, monkeypatch):
    claude_session(disk.home / "moved", disk.shop, "s1", HELLO)
    assert disk.logs() == []
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/moved/.claude")
    assert sessions(disk.logs()) == ["s1"]


def test_a_rescan_opens_no_transcript_and_imports_no_other_reader(disk):
    claude_session(disk.home, disk.shop, "ours", HELLO)
    claude_session(disk.home, f"{disk.shop}-v2", "theirs", HELLO)
    claude_session(disk.home, disk.shop, "empty")
    disk.logs()
    command = [sys.executable, "-c", RESCAN, str(disk.shop), json.dumps(disk.folders)]
    assert subprocess.check_output(command, text=True) == "1 [] []\n"
