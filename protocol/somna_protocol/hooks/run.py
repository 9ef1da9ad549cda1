"""Run one hook. Whatever happens, it ends soon and with status 0, so that the agent goes on."""

import os
import sys
import time
from _thread import start_new_thread
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

import msgspec

from somna import Brain, SomnaError
from somna.text.inert import excerpt
from somna_protocol import projects
from somna_protocol.hooks.payload import Payload
from somna_protocol.stdio import Output

# The seconds that each event may take.
DEADLINES = {
    "SessionStart": 4.0,
    "UserPromptSubmit": 4.0,
    "PreToolUse": 3.0,
    "PostToolUse": 3.0,
    "PostToolUseFailure": 3.0,
    "Stop": 3.0,
    "SessionEnd": 4.0,
}
DREAM_SECONDS = 1.2  # Unless it is configured otherwise, Claude Code allows 1.5 at the end.
DREAM_SHARE = 0.8
LARGEST_INPUT = 32 << 20
LONGEST_CONTEXT = 8000  # Characters. Claude Code takes 10,000, and Codex about 2,500 tokens.


class Options(NamedTuple):
    event: str
    folder: str | None
    agent: str | None
    deadline: float | None


def run(arguments: Sequence[str]) -> NoReturn:
    started = time.monotonic()
    try:
        if os.environ.get("SOMNA_NO_HOOKS"):  # A host that Somna itself started.
            _leave()
        options = _read_options(arguments)
        if options.event not in DEADLINES:
            raise ValueError(f"it has nothing to do for {options.event!r}")
        output = Output()
        start_new_thread(_give_up_after, (options.deadline or DEADLINES[options.event],))
        content = b"" if os.isatty(0) else sys.stdin.buffer.read(LARGEST_INPUT + 1)
        if len(content) > LARGEST_INPUT:
            raise ValueError(f"the input is past the limit of {LARGEST_INPUT >> 20} MiB")
        payload = Payload.read(content)
        if context := _context(options, payload, started):
            output.write(_answer(options.event, payload, context))
    except BaseException as error:
        _leave(error.message if isinstance(error, SomnaError) else f"{str(error) or repr(error)}.")
    _leave()


def _read_options(arguments: Sequence[str]) -> Options:
    """Avoid argparse: it loads slowly, and its exit status 2 would block the agent."""
    values: dict[str, str] = {}
    words, rest = [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if name in ("-C", "--agent", "--deadline"):
            values[name] = value if equals else next(rest, "")
        elif not argument.startswith("-"):
            words.append(argument)
    deadline = float(values["--deadline"]) if "--deadline" in values else None
    if deadline is not None and not 0 < deadline < 3600:
        raise ValueError("--deadline takes a number of seconds")
    return Options("".join(words[1:2]), values.get("-C"), values.get("--agent"), deadline)


def _context(options: Options, payload: Payload, started: float) -> str:
    current = payload.text("cwd")
    folder = projects.given(options.folder) or projects.find(payload.roots, current)
    # Without a session id, repeated advice cannot be detected.
    session = payload.session or os.environ.get("SOMNA_SESSION") or os.urandom(6).hex()
    author = options.agent or os.environ.get("SOMNA_AGENT") or "agent"
    brain = Brain(folder, by=author, agent=True, session=session, surface="hook")
    # Cursor runs Claude Code's hooks as well as its own.
    who: dict[str, Any] = {"session": session, "reader": payload.text("agent_id")[:100]}
    who["host"] = "cursor" if payload.is_cursor else None
    transcript = payload.text("transcript_path", "transcriptPath")
    match options.event:
        case "SessionStart":
            source = payload.text("source")
            resumed = source == "resume" or payload.is_cursor
            return brain.begin_session(resumed, source == "compact", transcript, **who).markdown
        case "UserPromptSubmit":
            return brain.advise(payload.text("prompt"), **who).markdown
        case "Stop":
            answer = payload.text("last_assistant_message", "prompt_response")
            brain.end_turn(session, answer, transcript)
            return ""
        case "SessionEnd":
            allowed = DREAM_SHARE * options.deadline if options.deadline else DREAM_SECONDS
            seconds = started + allowed - time.monotonic()
            brain.end_session(session, seconds=seconds, transcript=transcript)
            return ""
    if command := payload.command:
        return brain.advise(command=command, error=payload.error, **who).markdown
    paths = [os.path.join(current or folder, path) for path in payload.paths]
    if not paths:
        return ""
    has_edited = options.event == "PostToolUse" and payload.is_edit
    return brain.advise(None, paths, has_edited, **who).markdown


def _answer(event: str, payload: Payload, context: str) -> bytes:
    if len(context) > LONGEST_CONTEXT:
        context = context[:LONGEST_CONTEXT].rpartition("\n")[0]
    name = payload.text("hook_event_name", "hookEventName") or event
    answer = (
        {"additional_context": context}
        if payload.is_cursor
        else {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
    )
    return msgspec.json.encode(answer) + b"\n"


def _give_up_after(seconds: float) -> None:
    time.sleep(seconds)
    _leave(f"it gave up after {seconds:g} s.")


def _leave(trouble: str | None = None) -> NoReturn:
    """Exit without cleanup, which is safe because writes are atomic."""
    with suppress(OSError):
        os.write(2, f"somna hook: {excerpt(trouble, 500)}\n".encode() if trouble else b"")
    os._exit(0)
