"""Run one hook. Whatever happens, it ends soon and with status 0, so that the agent goes on."""

import os
import sys
import time
from _thread import start_new_thread
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import msgspec

from somna import Brain, SomnaError, lateness, settings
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
    "PreCompact": 3.0,
    "Stop": 3.0,
    "SessionEnd": 4.0,
}
DREAM_SECONDS = 1.2  # Unless it is configured otherwise, Claude Code allows 1.5 at the end.
DREAM_SHARE = 0.8
CHECKING_SHARE = 0.5  # Of a hook's time. The rest is for finishing a step, and for answering.
LARGEST_INPUT = 32 << 20
LONGEST_CONTEXT = 8000  # Characters. Claude Code takes 10,000, and Codex about 2,500 tokens.


class Options(NamedTuple):
    event: str
    folder: str | None
    agent: str | None
    deadline: float | None
    plugin: bool  # A plugin's hook, which may run beside the same one in the settings.

    @property
    def seconds(self) -> float:
        return self.deadline or DEADLINES[self.event]


def run(arguments: Sequence[str]) -> NoReturn:
    started = time.monotonic()
    try:
        if os.environ.get("SOMNA_NO_HOOKS"):  # A host that Somna itself started.
            _leave()
        options = _read_options(arguments)
        if options.event not in DEADLINES:
            raise ValueError(f"it has nothing to do for {options.event!r}")
        output = Output()
        folders = [Path()]  # Until the input names them.
        start_new_thread(_give_up_after, (options.seconds, folders))
        content = b"" if os.isatty(0) else sys.stdin.buffer.read(LARGEST_INPUT + 1)
        if len(content) > LARGEST_INPUT:
            raise ValueError(f"the input is past the limit of {LARGEST_INPUT >> 20} MiB")
        payload = Payload.read(content)
        folders[:] = _folders(options, payload)
        if context := _context(options, payload, folders, started):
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
    event, is_plugins = "".join(words[1:2]), "--plugin" in arguments
    return Options(event, values.get("-C"), values.get("--agent"), deadline, is_plugins)


def _context(options: Options, payload: Payload, folders: list[Path], started: float) -> str:
    # Without a session id, repeated advice cannot be detected.
    session = payload.session or os.environ.get("SOMNA_SESSION") or os.urandom(6).hex()
    author = options.agent or os.environ.get("SOMNA_AGENT") or "agent"
    first, *others = folders
    # Cursor and Copilot CLI run Claude Code's hooks as well as their own.
    host = "cursor" if payload.is_cursor else "copilot" if payload.is_copilot else None
    who = {"session": session, "reader": payload.text("agent_id")[:100], "host": host}

    def ask(folder: Path, heard: bool) -> str:
        brain = Brain(folder, by=author, agent=True, session=session, surface="hook")
        seconds = max(started + CHECKING_SHARE * options.seconds - time.monotonic(), 0)
        given = {**who, "heard": heard, "seconds": seconds}
        return _ask(brain, folder, options, payload, given, started)

    context = ask(first, _is_heard(options.event, payload))
    for folder in others:
        with suppress(SomnaError):
            ask(folder, heard=False)  # Its brief comes when work goes there.
    return context


def _folders(options: Options, payload: Payload) -> list[Path]:
    """The project of an event. A session's start and end concern each root of a workspace."""
    if given := projects.given(options.folder):
        return [given]
    folder = projects.find(payload.roots, payload.text("cwd"))
    roots = [Path(os.path.realpath(root)) for root in payload.roots if os.path.isdir(root)]
    others = [root for root in roots if not folder.is_relative_to(root)]
    if options.event in ("SessionStart", "PreCompact", "SessionEnd"):
        return [folder, *others]
    files = [Path(os.path.realpath(path)) for path in _paths(payload, folder)[:1] if others]
    return [next((root for root in others for file in files if file.is_relative_to(root)), folder)]


def _is_heard(event: str, payload: Payload) -> bool:
    """Whether the host's documentation says that the answer reaches the model."""
    if payload.is_cursor:
        return event in ("SessionStart", "PostToolUse")
    if payload.is_copilot and event == "UserPromptSubmit":
        return bool(payload.text("transformedPrompt"))
    return event != "PreCompact"


def _ask(
    brain: Brain,
    folder: Path,
    options: Options,
    payload: Payload,
    who: dict[str, Any],
    started: float,
) -> str:
    session, transcript = who["session"], payload.text("transcript_path", "transcriptPath")
    match options.event:
        case "SessionStart":
            source, wiring = payload.text("source"), f"{payload.event} {options.plugin}"[-100:]
            # Gemini CLI resumes a session without what its hooks had added.
            resumed = payload.is_cursor or (source == "resume" and options.agent != "gemini-cli")
            compacted = source == "compact"
            return brain.begin_session(resumed, compacted, transcript, wiring, **who).markdown
        case "PreCompact":
            return brain.begin_session(compacted=True, **who).markdown
        case "Stop":
            answer = payload.text("last_assistant_message", "prompt_response")
            brain.end_turn(session, answer, transcript)
            return ""
        case "SessionEnd":
            allowed = DREAM_SHARE * options.deadline if options.deadline else DREAM_SECONDS
            seconds = started + allowed - time.monotonic()
            brain.end_session(session, seconds=seconds, transcript=transcript)
            return ""
    if payload.is_gemini:  # Only its transcript tells of a compaction.
        who["transcript"] = transcript
    if options.event == "UserPromptSubmit":
        return brain.advise(payload.text("prompt"), **who).markdown
    if command := payload.command:
        error, call = payload.error, payload.text("tool_use_id")[:100]
        if payload.is_codex and call and error is None and payload.printed:
            error, who = payload.printed, {**who, "call": call, "transcript": transcript}
        return brain.advise(command=command, error=error, **who).markdown
    has_edited = options.event == "PostToolUse" and payload.has_edited
    paths = _paths(payload, folder)
    lines = payload.lines_in(paths[0]) if paths else []
    return brain.advise(None, paths, has_edited, lines=lines, **who).markdown


def _paths(payload: Payload, folder: Path) -> list[str]:
    return [os.path.join(payload.text("cwd") or folder, path) for path in payload.paths]


def _answer(event: str, payload: Payload, context: str) -> bytes:
    if len(context) > LONGEST_CONTEXT:  # The engine keeps its memories within this.
        context = context[:LONGEST_CONTEXT].rpartition("\n")[0]
    answer: dict[str, object]
    if payload.is_cursor:
        answer = {"additional_context": context}
    elif payload.is_copilot and payload.text("transformedPrompt"):
        prompt = payload.fields["transformedPrompt"].encode(errors="replace").decode()
        whole = f"{prompt}\n\n<system_reminder>\n{context}</system_reminder>"
        answer = {"modifiedTransformedPrompt": whole}
    elif payload.is_copilot:
        answer = {"additionalContext": context}
    else:
        named = {"hookEventName": payload.event or event, "additionalContext": context}
        answer = {"hookSpecificOutput": named}
    return msgspec.json.encode(answer) + b"\n"


def _give_up_after(seconds: float, folders: list[Path]) -> None:
    time.sleep(seconds)
    with suppress(OSError):
        lateness.note(settings.user_folder(), folders[0], gave_up=True)
    _leave(f"it gave up after {seconds:g} s.")


def _leave(trouble: str | None = None) -> NoReturn:
    """Exit without cleanup, which is safe because writes are atomic."""
    with suppress(OSError):
        os.write(2, f"somna hook: {excerpt(trouble, 500)}\n".encode() if trouble else b"")
    os._exit(0)
