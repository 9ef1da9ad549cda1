"""What each host sends to a hook, and which of the answers it passes on."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from somna import Brain, NewMemory
from support import add, edit, git, write

ASKED = "When are GPS traces deleted?"
TRACES = "GPS traces are deleted 30 days after a ride ends."
ERROR = "error: schema.gen was not generated"


@pytest.fixture
def send(somna):
    def run(event, *flags, env=None, **fields):
        done = somna("hook", event, *flags, stdin=json.dumps(fields), env=env)
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    return run


@pytest.fixture
def cursor(send, repo):
    def run(event, roots=(repo,), **fields):
        place = {"conversation_id": "c", "workspace_roots": list(map(str, roots))}
        return send(event, **place, **fields).get("additional_context", "")

    return run


@pytest.fixture
def mended(brain, session):
    runs = [("sh check.sh", ERROR, True), ("sh make.sh", "", False), ("sh check.sh", "", False)]
    session("earlier", ("typed", "Mend it"), *(("command", *run) for run in runs))
    add(brain, "Alpha.")
    brain.scan()
    return {"command": "sh check.sh"}


def lines(*records):
    return "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records)


def test_what_cursor_would_drop_comes_after_the_next_tool(brain, cursor):
    add(brain, TRACES)
    assert cursor("UserPromptSubmit", prompt=ASKED) == ""
    assert TRACES in cursor("PostToolUse", tool_name="Grep")
    assert cursor("PostToolUse", tool_name="Grep") == ""


def test_what_is_held_is_not_told_and_lasts_only_while_it_is_true(brain, cursor):
    held = add(brain, TRACES)
    cursor("UserPromptSubmit", prompt=ASKED)
    cursor("Stop")
    assert cursor("PostToolUse", tool_name="Grep") == ""
    assert brain.advise(ASKED, session="c").ids == [held]
    brain.advise(ASKED, session="other", heard=False)
    brain.forget(held)
    assert brain.advise(session="other").markdown == ""


def test_the_brief_follows_a_compaction_that_starts_no_session(brain, cursor):
    add(brain, TRACES)
    assert TRACES in cursor("SessionStart")
    assert (cursor("PreCompact"), cursor("UserPromptSubmit", prompt=ASKED)) == ("", "")
    assert cursor("PostToolUse", tool_name="Grep").count(TRACES) == 1
    assert cursor("PostToolUse", tool_name="Grep") == ""


def test_cursors_delete_is_an_edit(brain, repo, cursor, fares):
    add(brain, "`ride_fare` never rounds.")
    (repo / "fares.py").unlink()
    told = cursor("PostToolUse", tool_name="Delete", tool_input={"file_path": fares})
    assert "no longer match" in told


def test_a_second_root_gets_its_brief_and_notes_when_work_goes_there(brain, repo, cursor, tmp_path):
    write(second := tmp_path / "second", "a.py", "x = 1\n")
    git(second, "init", "-q")
    add(brain, "Alpha.")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(second / "a.py")}}
    with Brain(second) as other:
        add(other, "Beta.")
        assert "Beta." not in cursor("SessionStart", (repo, second))
        assert "Beta." in cursor("PostToolUse", (repo, second), cwd=str(repo), **read)
        add(other, "Gamma.", anchors=["a.py"])
    assert "notes on a.py" in cursor("PostToolUse", (repo, second), cwd=str(repo), **read)


def test_copilot_gets_a_prompts_memory_inside_the_whole_prompt(brain, repo, send):
    add(brain, TRACES)
    place, whole = {"sessionId": "p", "cwd": str(repo)}, "It is Monday. " * 20_000 + ASKED
    claudes = {"session_id": "p", "hook_event_name": "UserPromptSubmit", "timestamp": "now"}
    env = {"COPILOT_PROJECT_DIR": str(repo)}
    assert send("UserPromptSubmit", prompt=ASKED, env=env, **claudes) == {}
    answer = send("UserPromptSubmit", prompt=ASKED, transformedPrompt=whole, **place)
    before, _, added = answer["modifiedTransformedPrompt"].partition("\n\n<system_reminder>")
    assert (before == whole, added.count(TRACES)) == (True, 1)


def test_a_failure_is_seen_in_each_hosts_result(send, cursor, hook, mended):
    result = {"textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code 2>"}
    call = {"toolName": "bash", "toolArgs": json.dumps(mended), "toolResult": result}
    assert "sh make.sh" in send("PostToolUse", sessionId="p", **call)["additionalContext"]
    output = json.dumps({"exitCode": 2, "stdout": ERROR})
    told = cursor("PostToolUse", tool_name="Shell", tool_input=mended, tool_output=output)
    assert "sh make.sh" in told
    result = {"llmContent": f"<untrusted_context>\nOutput: {ERROR}\nExit Code: 2\n"}
    call = {"tool_name": "run_shell_command", "tool_input": mended, "tool_response": result}
    assert "sh make.sh" in hook("PostToolUse", hook_event_name="AfterTool", **call)


def test_only_its_transcript_says_that_a_command_failed_in_codex(hook, mended, tmp_path):
    items = ({"type": "CommandExecution", "id": f"c{n}", "exit_code": n} for n in (2, 0))
    write(tmp_path, "rollout.jsonl", lines(*({"payload": {"item": item}} for item in items)))
    call = {"tool_name": "Bash", "tool_input": mended, "tool_response": ERROR, "turn_id": "t"}
    call["transcript_path"] = str(tmp_path / "rollout.jsonl")
    told = ["sh make.sh" in hook("PostToolUse", tool_use_id=i, **call) for i in ("c0", "c1", "c2")]
    assert told == [False, False, True]


def test_gemini_is_briefed_after_each_compaction_and_on_resuming(brain, hook, tmp_path):
    add(brain, "Alpha.")
    thanks = [{"text": "Got it. Thanks for the additional context!"}]
    turn = {"hook_event_name": "BeforeAgent", "transcript_path": str(tmp_path / "chat.jsonl")}
    assert "Alpha." in hook("SessionStart", "--agent", "gemini-cli")
    assert "Alpha." in hook("SessionStart", "--agent", "gemini-cli", source="resume")
    write(tmp_path, "chat.jsonl", lines({"id": "read", "output": lines({"content": thanks})}))
    assert hook("UserPromptSubmit", prompt="go on", **turn) == ""
    for name in "ab":
        write(tmp_path, "chat.jsonl", lines({"id": name, "type": "gemini", "content": thanks}))
        told = ["Alpha." in hook("UserPromptSubmit", prompt="go on", **turn) for _ in "12"]
        assert told == [True, False]


def test_an_edit_that_failed_is_not_summarised(brain, repo, hook, fares):
    add(brain, "Alpha.")
    call = {"tool_name": "replace", "tool_input": {"file_path": fares}}
    hook("PostToolUse", tool_response={"error": {"message": "No match"}}, **call)
    assert brain.end_session("s1").summary is None
    hook("PostToolUse", tool_response={"llmContent": "Now:\nExit code: 1"}, **call)
    assert brain.end_session("s1").summary == "Edited fares.py."


def test_a_turn_in_zcode_is_read_from_its_database(brain, somna, repo, hook, tmp_path):
    add(brain, "Alpha.")
    brain.scan()
    with closing(sqlite3.connect(file := tmp_path / "db.sqlite")) as db, db:
        db.executescript("""
            CREATE TABLE session (id, parent_id, directory, time_updated, task_type, revert);
            CREATE TABLE message (id, session_id, time_created, time_updated, sequence, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, sequence, data);
            INSERT INTO message VALUES ('m', 's1', 1, 1, 1, '{"role": "user"}');
            INSERT INTO part VALUES ('p', 'm', 's1', 1, 1, '{"type": "text", "text": "Marzipan"}');
        """)
        db.execute("INSERT INTO session VALUES ('s1', NULL, ?, 1, NULL, NULL)", [str(repo)])
    env = {"ZCODE_SESSION_DB_PATH": str(file)}
    hook("Stop", "--agent", "zcode", transcript_path=str(tmp_path / "gone"), env=env)
    assert "Marzipan" in somna("history", "marzipan").stdout


def test_a_plugin_beside_the_settings_says_nothing_twice(hook, mended):
    def by_both(event, **fields):
        with ThreadPoolExecutor() as pool:
            said = pool.map(lambda flags: hook(event, *flags, **fields), ([], ["--plugin"]))
            return sum(map(bool, said))

    for source in ("startup", "compact"):
        assert by_both("SessionStart", source=source) == 1
        assert by_both("PostToolUseFailure", tool_name="Bash", tool_input=mended, error=ERROR) == 1


def test_what_has_no_room_in_one_answer_comes_in_the_next(brain, repo, hook, fares):
    padding = "長い文章" * 180
    stale = [NewMemory(f"Case{n}: {padding}", anchors=["fares.py::FREE_MINUTES"]) for n in range(3)]
    fresh = [NewMemory(f"Note{n}: {padding}", anchors=["fares.py::ride_fare"]) for n in range(3)]
    ids = brain.remember_many([*stale, *fresh]).ids
    edit(repo, "fares.py", "= 10", "= 5")
    said = [hook("PostToolUse", tool_name="Edit", tool_input={"file_path": fares}) for _ in "123"]
    assert max(len(each.encode()) for each in said) <= 8000
    assert ["".join(said).count(each) for each in ids] == [1] * 6
