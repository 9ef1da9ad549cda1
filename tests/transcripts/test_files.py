"""The other hosts that keep a file for each session."""

import hashlib
import json
import re

import pytest
import zstandard

TIME = "1970-01-02T00:00:00Z"
DAY = 86_400_000_000
PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n*** Add File: tax.py\n*** End Patch"


def text(words):
    return [{"type": "text", "text": words}]


def dashed(folder):
    return re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-")


def codex(kind, inner, **payload):
    return {"timestamp": TIME, "type": kind, "payload": {"type": inner, **payload}}


def codex_call(call_id, name, arguments, output, *between):
    return (
        codex("response_item", "function_call", call_id=call_id, name=name, arguments=arguments),
        *between,
        codex("response_item", "function_call_output", call_id=call_id, output=output),
    )


def codex_item(kind, **item):
    return codex("event_msg", "item_completed", item={"type": kind, **item})


@pytest.fixture
def rollout(disk, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(disk.home / "cx"))
    folder, ours = "cx/sessions/2026/03/01", str(disk.shop)
    child = codex("session_meta", "", id="c2", cwd=ours, source={"subagent": "review"})
    disk.write(f"{folder}/rollout-child.jsonl", child)
    disk.write(f"{folder}/rollout-other.jsonl", codex("session_meta", "", id="c3", cwd=ours + "2"))
    return disk.write(f"{folder}/rollout-a.jsonl", codex("session_meta", "", id="c1", cwd=ours))


def test_codex_with_calls_and_outputs(disk, rollout):
    wrapped = json.dumps({"output": "1 failed", "metadata": {"exit_code": 1}})
    running = "Process running with session ID 7\nOutput:\n"
    disk.write(
        rollout,
        codex("response_item", "message", role="user", content=text("The rules of AGENTS.md")),
        codex("event_msg", "user_message", message="Tabs: a.py\n## My request for Codex:\nAdd tax"),
        *codex_call("a", "shell", '{"command": ["bash", "-lc", "pytest -x"]}', wrapped),
        *codex_call("b", "apply_patch", PATCH, "Exit code: 0\nOutput:\nSuccess"),
        *codex_call("c", "exec_command", '{"cmd": "make"}', running),
        *codex_call("d", "write_stdin", '{"session_id": 7}', running),
        *codex_call("e", "write_stdin", '{"session_id": 7}', "Exit code: 2\nOutput:\nno rule"),
        *codex_call(
            "f", "shell_command", '{"command": "rm -r x"}', "exec command rejected by user"
        ),
        *codex_call(
            "g",
            "request_user_input",
            '{"questions": [{"question": "Which rate?"}]}',
            '{"answers": {"rate": {"answers": ["19%"]}}}',
        ),
        codex("event_msg", "agent_message", message="Tax is in."),
        codex("response_item", "message", role="assistant", content=text("Tax is in.")),
        codex("compacted", "", message="We added tax."),
    )
    assert disk.turns() == [
        ("typed", "Add tax"),
        ("command", "pytest -x", "1 failed", True),
        ("edit", "cart.py"),
        ("edit", "tax.py"),
        ("command", "make", "no rule", True),
        ("answer", "Which rate?"),
        ("typed", "19%"),
        ("answer", "Tax is in."),
        ("summary", "We added tax."),
    ]
    assert set(disk.times()) == {DAY}
    disk.check_log("codex", "c1")


def test_codex_with_items_gives_each_command_once_also_when_compressed(disk, rollout):
    def ran(call_id, name):
        return codex_item("CommandExecution", id=call_id, command=[name], exit_code=0, stdout="ok")

    output = "Process exited with code 0\nOutput:\nok"
    disk.write(
        rollout,
        codex_item("UserMessage", content=text("Add tax")),
        *codex_call("a", "exec_command", '{"cmd": "ls"}', output, ran("a", "ls")),
        *codex_call("b", "exec_command", '{"cmd": "pwd"}', output),
        ran("b", "pwd"),
        codex_item("CommandExecution", id="c", command=["rm"], status="declined"),
        codex_item("FileChange", id="d", changes={"tax.py": {}}, status="completed"),
        codex_item("AgentMessage", content=[{"type": "Text", "text": "Done"}]),
    )
    turns, cursor, _ = disk.read()
    assert turns == [
        ("typed", "Add tax"),
        ("command", "ls", "ok", False),
        ("command", "pwd", "ok", False),
        ("edit", "tax.py"),
        ("answer", "Done"),
    ]
    rollout.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(rollout.read_bytes()))
    rollout.unlink()
    assert disk.read(cursor)[::2] == (turns, True)
    disk.check_log("codex", "c1")


def gemini(number, kind, content, *calls):
    fields = {"id": f"m{number}", "timestamp": TIME, "type": kind}
    return fields | {"content": content, "toolCalls": calls}


def gemini_call(name, output, status="success", **arguments):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"name": name, "args": arguments, "status": status, "result": result}


def test_gemini_is_replayed(disk):
    printed = "<untrusted_context>\nOutput: no rule\nExit Code: 2\n</untrusted_context>"
    hooked = f"{printed}\n\n<hook_context>This error came before</hook_context>"
    ran = gemini_call("run_shell_command", hooked, command="make")
    refused = gemini_call("replace", "", "cancelled", file_path="a.py")
    header = {"sessionId": "g1", "projectHash": "0", "kind": "main"}
    disk.write(".gemini/tmp/shop/chats/session-b.jsonl", header | {"kind": "subagent"})
    path = disk.write(
        ".gemini/tmp/shop/chats/session-a.jsonl",
        header,
        {
            "$set": {
                "messages": [gemini(1, "user", "Build it<hook_context>Use make</hook_context>")]
            }
        },
        gemini(2, "gemini", "Building"),
        gemini(2, "gemini", [{"text": "Hm", "thought": True}, {"text": "Building"}], ran, refused),
        gemini(3, "info", "An update is out"),
    )
    (path.parent.parent / ".project_root").write_text(f"{disk.shop}\n")
    turns, cursor, _ = disk.read()
    assert turns == [
        ("typed", "Build it"),
        ("answer", "Building"),
        ("command", "make", "no rule", True),
    ]
    summary = gemini(4, "user", "Let me think.<state_snapshot>Make fails</state_snapshot>")
    thanks = gemini(6, "gemini", "Got it. Thanks for the additional context!")
    disk.write(path, {"$set": {"messages": [summary, thanks]}})
    turns, cursor, restarts = disk.read(cursor)
    assert (turns, restarts) == ([("summary", "Make fails")], False)
    disk.write(path, {"$rewindTo": "m2"}, gemini(5, "gemini", "Use just"))
    assert disk.read(cursor)[::2] == ([("typed", "Build it"), ("answer", "Use just")], True)
    disk.check_log("gemini", "g1")


@pytest.mark.parametrize("is_listed", [True, False])
def test_gemini_as_one_document(disk, monkeypatch, is_listed):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(disk.home / "g"))
    name = "shop" if is_listed else hashlib.sha256(bytes(disk.shop)).hexdigest()
    if is_listed:
        disk.write("g/.gemini/projects.json", {"projects": {str(disk.shop): name}})
    said = gemini(1, "user", "See @a.py\n--- Content from referenced files ---\nimport os")
    read = gemini(2, "gemini", "", gemini_call("read_file", "Exit Code: 1", absolute_path="/a.py"))
    session = {"sessionId": "g1", "messages": [said, read]}
    disk.write(f"g/.gemini/tmp/{name}/chats/session-a.json", session)
    assert disk.turns() == [("typed", "See @a.py"), ("read", "/a.py")]


def test_cursor(disk):
    asked = (
        "<timestamp>Friday, Jan 2, 1970, 5:30 AM (UTC+5:30)</timestamp><user_query>Tax</user_query>"
    )
    calls = [
        {"type": "tool_use", "name": "StrReplace", "input": {"path": "tax.py"}},
        {"type": "tool_use", "name": "Shell", "input": {"command": "make"}},
    ]
    records = (
        {"role": "user", "message": {"content": text(asked)}},
        {"role": "user", "message": {"content": text("<attached_files>a.py</attached_files>")}},
        {"role": "assistant", "message": {"content": [*text("Adding it.\n\n[REDACTED]"), *calls]}},
    )
    disk.write(f".cursor/projects/{dashed(disk.shop)}/agent-transcripts/k1/k1.jsonl", *records)
    for folder in (disk.shop / "v2", disk.shop.with_name("shop-v2")):
        folder.mkdir()
    disk.write(f".cursor/projects/{dashed(disk.shop)}-v2/agent-transcripts/k2.jsonl", *records)
    assert disk.turns() == [
        ("typed", "Tax"),
        ("answer", "Adding it."),
        ("edit", "tax.py"),
        ("command", "make", "", False),
    ]
    assert set(disk.times()) == {DAY}
    disk.check_log("cursor", "k1")
    disk.shop.with_name("shop-v2").rmdir()
    assert {log.folder for log in disk.logs()} == {str(disk.shop), str(disk.shop / "v2")}


def test_copilot(disk, monkeypatch):
    def event(kind, **data):
        return {"type": kind, "timestamp": TIME, "data": data}

    def call(name, arguments, **outcome):
        yield event("tool.execution_start", toolCallId="a", toolName=name, arguments=arguments)
        yield event("tool.execution_complete", toolCallId="a", **outcome)

    monkeypatch.setenv("COPILOT_HOME", str(disk.home / "cop"))
    refusal = {"code": "rejected", "message": "The user rejected it. User feedback: Use pnpm"}
    hooked = 'Tool "bash" succeeded. Additional guidance from postToolUse hooks:\nUse just'
    exited = {"content": f"no rule\n<exited with exit code 2>\n\n{hooked}"}
    disk.write(
        "cop/session-state/p1/events.jsonl",
        event("session.start", context={"cwd": str(disk.shop)}),
        event("user.message", content="Build it", transformedContent="It is Monday. Build it"),
        event("user.message", content="The body of a skill", source="skill-build"),
        *call("bash", {"command": "make"}, success=True, result=exited),
        *call("bash", {"command": "npm i"}, success=False, error=refusal),
        *call("create", {"path": "Makefile"}, success=True),
        *call("ask_user", {"question": "Ship?"}, result={"content": "User responded: Not yet"}),
        event("assistant.message", content="From a subagent", parentToolCallId="t"),
        event("assistant.message", content="Built."),
        event("session.compaction_complete", summaryContent="We built it."),
    )
    assert disk.turns() == [
        ("typed", "Build it"),
        ("command", "make", "no rule", True),
        ("typed", "Use pnpm"),
        ("edit", "Makefile"),
        ("answer", "Ship?"),
        ("typed", "Not yet"),
        ("answer", "Built."),
        ("summary", "We built it."),
    ]
    disk.check_log("copilot", "p1")


def test_pi_follows_the_branch_in_use(disk):
    def message(number, parent, role, **fields):
        link = {"id": str(number), "parentId": str(parent) if parent else None}
        return {"type": "message", **link, "timestamp": TIME, "message": {"role": role, **fields}}

    calls = [
        {"type": "toolCall", "id": name, "name": "bash", "arguments": {"command": name}}
        for name in ("make", "sleep")
    ]
    path = disk.write(
        f".pi/agent/sessions/--{dashed(disk.shop)}--/2026_i1.jsonl",
        {"type": "session", "id": "i1", "cwd": str(disk.shop)},
        message(1, 0, "user", content="Build it"),
        message(2, 1, "assistant", content=[*text("Trying make"), *calls]),
        message(3, 2, "toolResult", toolCallId="make", content=text("no rule"), isError=True),
        message(4, 3, "toolResult", toolCallId="sleep", content="Command aborted", isError=True),
        message(5, 4, "custom", content="From an extension"),
        message(6, 5, "bashExecution", command="ls", output="a.py", exitCode=0),
    )
    turns, cursor, _ = disk.read()
    assert turns == [
        ("typed", "Build it"),
        ("answer", "Trying make"),
        ("command", "make", "no rule", True),
        ("command", "ls", "a.py", False),
    ]
    disk.write(path, {"type": "branch_summary", "id": "7", "parentId": "1", "summary": "No make"})
    assert disk.read(cursor)[::2] == ([("typed", "Build it"), ("summary", "No make")], True)
    disk.check_log("pi", "i1")


def test_dsh_reads_on_through_frames_of_its_highest_version(disk):
    def event(kind, **data):
        return {"type": kind, "time": DAY // 1000, "data": data}

    def frames(*records):
        return b"".join(zstandard.compress(json.dumps(one).encode() + b"\n") for one in records)

    place = f".dsh/sessions/--{dashed(disk.shop)}--"
    header = {"type": "session", "createdAt": 0, "cwd": str(disk.shop), "delegationDepth": 0}
    disk.write(f"{place}/child/session.jsonl", header | {"delegationDepth": 1})
    path = disk.write(f"{place}/d1/session.v3.jsonl", header).with_name("session.v10.jsonl.zstd")
    nested = {"type": "tool-result", "toolCallId": "a", "content": text("no rule\n[exit code: 2]")}
    start = frames(
        header,
        event("user/message", content=text("Build it"), source={"kind": "user"}),
        event("user/message", content=text("From Somna"), source={"kind": "plugin"}),
        event("tool/call", callId="a", name="bash", arguments='{"command": "make"}'),
    )
    rest = frames(
        event("tool/result", message={"content": [nested]}),
        event("tool/call", callId="b", name="bash", arguments='{"command": "just"}'),
        event(
            "tool/result", message={"toolCallId": "b", "content": text("ENOENT"), "isError": True}
        ),
        event("assistant/message", message={"content": text("It fails.")}),
        event("compaction/summary", summary=text("No build works.")),
    )
    path.write_bytes(start + rest[:30])
    turns, cursor, _ = disk.read()
    assert turns == [("typed", "Build it")]
    path.write_bytes(start + rest)
    turns, _, restarts = disk.read(cursor)
    assert not restarts
    assert turns == [
        ("command", "make", "no rule\n[exit code: 2]", True),
        ("command", "just", "ENOENT", True),
        ("answer", "It fails."),
        ("summary", "No build works."),
    ]
    assert set(disk.times()) == {DAY}
    disk.check_log("dsh", "d1")
