"""LSP's frames, MCP's lines, and what hosts send to hooks."""

import io
import json
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import awkward, damaged, fuzz, reshaped, scratch_brain
from somna.api import limits
from somna.transcripts import hosts
from somna.transcripts.records import Log
from somna_protocol.hooks.run import DEADLINES, LONGEST_CONTEXT
from somna_protocol.lsp.framing import FramingLostError, Unreadable, read_messages
from somna_protocol.mcp import server
from support import Cli, add

PING = b'{"jsonrpc":"2.0","id":"last","method":"ping"}'
META = {"io.modelcontextprotocol/protocolVersion": server.STATELESS}
CALLS = [
    ("initialize", {"protocolVersion": "2025-06-18", "clientInfo": {"name": "a"}}),
    ("tools/list", {"_meta": META}),
    ("resources/read", {"uri": "somna://working-agreement"}),
    ("prompts/get", {"name": "working-agreement"}),
    ("tools/call", {"name": "recall", "arguments": {"query": "queue", "limit": 3}}),
    ("tools/call", {"name": "remember", "arguments": {"text": "a", "tags": ["b"], "kind": "fact"}}),
    ("tools/call", {"name": "about", "arguments": {"target": "a.py"}}),
    ("tools/call", {"name": "context", "arguments": {"topic": "queue", "budget": 500}}),
]
HOOK = {
    "session_id": "s",
    "prompt": "Always use tabs. What is the queue?",
    "tool_name": "Edit",
    "tool_input": {"file_path": "a.py", "command": "*** Update File: a.py\n"},
    "transcript_path": "transcript",
    "hook_event_name": "PostToolUse",
    "source": "resume",
    "agent_id": "a",
}
TURNS = [
    {"type": "user", "message": {"content": [{"type": "text", "text": "Always use tabs here."}]}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": "Fix the queue"}},
    {
        "type": "attachment",
        "attachment": {"type": "queued_command", "prompt": "Never use spaces there."},
    },
    {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "name": "Edit", "input": HOOK["tool_input"]}]},
    },
]


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def variants(value):
    """As one line of JSON, or of something like it."""
    lines = reshaped(value).map(lambda each: json.dumps(each).encode())
    return st.one_of(lines, lines, damaged(json.dumps(value).encode())).map(
        lambda line: line.replace(b"\n", b" ")
    )


def strictly(line):
    return json.loads(line, parse_constant=pytest.fail)


@fuzz(25)
@given(st.lists(variants(json.loads(PING)) | st.binary(), max_size=3))
def test_no_body_costs_the_next_frame(bodies):
    *messages, last = read_messages(io.BytesIO(b"".join(map(frame, [*bodies, PING]))))
    assert last == json.loads(PING)
    for body, message in zip(bodies, messages, strict=True):
        assert isinstance(message, Unreadable) or repr(message) == repr(json.loads(body))


@fuzz(40)
@given(damaged(b"Content-Type: a\r\n" + 2 * frame(PING)))
def test_a_damaged_stream_is_read_as_far_as_it_goes(content):
    stream, messages = io.BytesIO(frame(PING) + content), []
    try:
        messages.extend(read_messages(stream))
    except FramingLostError:
        pass
    else:
        assert stream.read() == b""
    assert messages[0] == json.loads(PING)


@st.composite
def requests(draw, number):
    method, params = draw(awkward(CALLS))
    if draw(awkward(range(4))) == 3:
        return None, draw(variants({"id": "odd", "method": method, "params": params}))
    request = {"id": number, "method": method, "params": draw(reshaped(params))}
    return number, json.dumps(request).encode()


def request(params):
    return 0, b'{"id":0,"method":"ping","params":%s}' % params


@fuzz(10)
@given(st.tuples(*map(requests, range(4))))
@example([request(b'{"_meta":{"io.modelcontextprotocol/protocolVersion":NaN}}')])
def test_each_mcp_request_gets_one_answer_and_no_fault(sent):
    lines = io.TextIOWrapper(io.BytesIO(b"\n".join([*(line for _, line in sent), PING])))
    output = io.BytesIO()
    with (
        scratch_brain() as (_, folder),
        patch.dict(os.environ, SOMNA_HOME=str(folder / "home")),
        patch.object(server, "Output", lambda: output),
        patch("sys.stdin", lines),
    ):
        assert server.serve(str(folder / "project"), None, read_only=False) == 0
    answers = [strictly(line) for line in output.getvalue().splitlines()]
    ids = [answer["id"] for answer in answers]
    assert all(number is None or number in ids for number, _ in sent)
    assert ids.count("last") == 1
    assert len(ids) <= len(sent) + 1
    assert b"A fault in Somna" not in output.getvalue()


@fuzz(20)
@given(st.lists(awkward(TURNS).flatmap(variants), max_size=4))
def test_no_line_of_a_transcript_costs_the_others(lines):
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "transcript")
        file.write_bytes(b"\n".join([*lines, *(json.dumps(turn).encode() for turn in TURNS)]))
        read = (hosts.read(Log(host, "s", file, ""), None) for host in ("claude", "codex"))
        said = [entry.text for batches in read for batch in batches for entry in batch.entries]
    assert {"Always use tabs here.", "Fix the queue", "Never use spaces there.", "a.py"} <= set(
        said
    )
    assert all(len(text.encode().decode()) <= limits.TEXT_CHARACTERS for text in said)


@fuzz(4)
@given(awkward(list(DEADLINES)), variants(HOOK))
def test_a_hook_exits_with_0_and_prints_json_or_nothing(event, content):
    with scratch_brain() as (brain, folder):
        add(brain, "The queue is Redis")
        brain.scan()
        (folder / "project" / "transcript").write_text("\n".join(map(json.dumps, TURNS)))
        done = Cli(folder / "project")("hook", event, stdin=content)
    assert done.stderr.count("\n") <= 1
    if done.stdout:
        assert (
            len(strictly(done.stdout)["hookSpecificOutput"]["additionalContext"]) <= LONGEST_CONTEXT
        )
