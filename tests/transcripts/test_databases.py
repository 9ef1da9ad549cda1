"""The hosts that keep their sessions in SQLite."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

OPENCODE = ".local/share/opencode/opencode.db"
TIMES = "time_created DEFAULT 1000, time_updated DEFAULT 1000"
PARTS = f"""
CREATE TABLE session (id PRIMARY KEY, directory, parent_id, {TIMES});
CREATE TABLE message (id PRIMARY KEY, session_id, data, {TIMES});
CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data, {TIMES});
"""
MESSAGES = f"""
CREATE TABLE session_v2 (id PRIMARY KEY, directory, parent_id, {TIMES});
CREATE TABLE session_message (session_id, type, seq, data, {TIMES});
"""
KEYS = "CREATE TABLE ItemTable (key, value); CREATE TABLE cursorDiskKV (key, value);"


def connect(path, schema=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(f"PRAGMA journal_mode = WAL; {schema}")
    return closing(database)


def insert(database, table, **row):
    values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
    marks = ", ".join("?" * len(row))
    database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", values)


def add_sessions(database, table, folder):
    insert(database, table, id="o1", directory=str(folder))
    insert(database, table, id="child", directory=str(folder), parent_id="o1")
    insert(database, table, id="other", directory=f"{folder}-v2")


def add_message(database, name, message, *parts):
    insert(database, "message", id=name, session_id="o1", data=message)
    for number, part in enumerate(parts):
        insert(database, "part", id=f"{name}.{number}", message_id=name, session_id="o1", data=part)


def text(words, **marks):
    return {"type": "text", "text": words, **marks}


def tool(name, arguments, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": arguments, **state}}


def test_opencode_1_is_read_and_left_as_it_was(disk):
    path = disk.home / OPENCODE
    refusal = "The user rejected this call with the following feedback: Use pnpm"
    with connect(path, PARTS) as database:
        add_sessions(database, "session", disk.shop)
        add_message(database, "m1", {"role": "user"}, text("Build"), text("A file", synthetic=True))
        add_message(
            database,
            "m2",
            {"role": "assistant"},
            {"type": "reasoning", "text": "Hm"},
            "not JSON",
            text("x" * (17 << 20)),
            tool("bash", {"command": "make"}, output="no rule", metadata={"exit": 2}),
            tool("bash", {"command": "npm i"}, "error", error=refusal),
            tool("edit", {"filePath": "Makefile"}),
            tool(
                "question", {"questions": [{"question": "Ship?"}]}, metadata={"answers": [["No"]]}
            ),
            text("Built."),
        )
        add_message(database, "m3", {"role": "assistant", "summary": True}, text("We built it."))
    before = path.read_bytes()
    assert disk.turns() == [
        ("typed", "Build"),
        ("command", "make", "no rule", True),
        ("typed", "Use pnpm"),
        ("edit", "Makefile"),
        ("answer", "Ship?"),
        ("typed", "No"),
        ("answer", "Built."),
        ("summary", "We built it."),
    ]
    assert set(disk.times()) == {1_000_000}
    disk.check_log("opencode", "o1")
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_database_in_use_is_followed_through_changes_and_a_revert(disk):
    with connect(disk.home / OPENCODE, PARTS) as database:
        add_sessions(database, "session", disk.shop)
        add_message(database, "m1", {"role": "user"}, text("Build"))
        add_message(database, "m2", {"role": "assistant"}, tool("bash", {}, "running"))
        _, cursor, _ = disk.read()
        stamp = disk.log().stamp
        done = json.dumps(tool("bash", {"command": "make"}, output="ok"))
        database.execute("UPDATE part SET data = ?, time_updated = 2000 WHERE id = 'm2.0'", [done])
        assert disk.log().stamp != stamp
        turns, cursor, restarts = disk.read(cursor)
        assert (turns, restarts) == ([("command", "make", "ok", False)], False)
        stamp = disk.log().stamp
        database.execute("DELETE FROM message WHERE id = 'm2'")
        assert disk.log().stamp != stamp
        assert disk.read(cursor)[::2] == ([("typed", "Build")], True)


def test_opencode_2(disk, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(disk.home / "data"))
    state = {"status": "completed", "input": {"command": "make"}, "content": [text("no rule")]}
    ran = {"type": "tool", "name": "shell", "state": state | {"metadata": {"exit": 2}}}
    messages = [
        ("user", {"text": "Build"}),
        ("synthetic", {"text": "From Somna"}),
        ("assistant", {"content": [ran, text("It fails.")]}),
        ("shell", {"command": "ls", "exit": 0, "output": {"output": "a.py"}}),
        ("compaction", {"status": "completed", "summary": "Make fails."}),
    ]
    with connect(disk.home / "data/opencode/opencode.db", PARTS + MESSAGES) as database:
        add_sessions(database, "session_v2", disk.shop)
        for seq, (kind, data) in enumerate(messages):
            insert(database, "session_message", session_id="o1", type=kind, seq=seq, data=data)
    assert disk.turns() == [
        ("typed", "Build"),
        ("command", "make", "no rule", True),
        ("answer", "It fails."),
        ("command", "ls", "a.py", False),
        ("summary", "Make fails."),
    ]


def test_zcode(disk, monkeypatch):
    monkeypatch.setenv("ZCODE_SESSION_DB_PATH", "~/my #1?.sqlite")
    schema = PARTS + "ALTER TABLE session ADD title_source; ALTER TABLE part ADD sequence;"
    ran = tool("Bash", {"command": "make"}, output="no rule", metadata={"providerIsError": True})
    hidden = {"role": "user", "metadata": {"runtimeMessage": {"source": "hook"}}}
    with connect(disk.home / "my #1?.sqlite", schema) as database:
        add_sessions(database, "session", disk.shop)
        add_message(database, "m1", hidden, text("From Somna"))
        add_message(database, "m2", {"role": "assistant"}, text("It fails."), ran)
        database.execute("UPDATE part SET sequence = -rowid")
    assert disk.turns() == [("command", "make", "no rule", True), ("answer", "It fails.")]
    disk.check_log("zcode", "o1")


def test_a_damaged_database_has_no_sessions(disk):
    disk.write(OPENCODE, "not SQLite")
    assert disk.logs() == []


@pytest.mark.skipif(sys.platform != "linux", reason="The editor's folder depends on the system.")
@pytest.mark.parametrize("is_central", [True, False])
def test_cursors_editor(disk, is_central):
    user = disk.home / ".config/Cursor/User"
    header = {"composerId": "k1", "workspaceIdentifier": {"uri": {"fsPath": str(disk.shop)}}}
    listed = {"allComposers": [header]}
    call = {"name": "run_terminal_cmd", "status": "completed", "params": '{"command": "make"}'}
    bubbles = {
        "z": {"type": 1, "text": "Build"},
        "y": {"type": 2, "toolFormerData": call | {"result": '{"output": "no", "exitCodeV2": 2}'}},
        "x": {"type": 2, "toolFormerData": call | {"userDecision": "rejected"}},
        "w": {"type": 2, "text": "It fails."},
    }
    with connect(user / "globalStorage/state.vscdb", KEYS) as database:
        chat = {"fullConversationHeadersOnly": [{"bubbleId": name} for name in bubbles]}
        insert(database, "cursorDiskKV", key="composerData:k1", value=chat)
        for name, bubble in bubbles.items():
            insert(database, "cursorDiskKV", key=f"bubbleId:k1:{name}", value=bubble)
        if is_central:
            insert(database, "ItemTable", key="composer.composerHeaders", value=listed)
    if not is_central:
        disk.write(user / "workspaceStorage/1/workspace.json", {"folder": disk.shop.as_uri()})
        with connect(user / "workspaceStorage/1/state.vscdb", KEYS) as database:
            insert(database, "ItemTable", key="composer.composerData", value=listed)
    assert disk.turns() == [
        ("typed", "Build"),
        ("command", "make", "no", True),
        ("answer", "It fails."),
    ]
