"""Code actions, and the commands that they run. Each command takes one object."""

import re
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from lsprotocol import types

from somna import Brain, Memory, SomnaError
from somna.api.base import Count
from somna.api.parsing import parse
from somna_protocol.lsp import code, links, rendering
from somna_protocol.lsp.documents import Document, path_of
from somna_protocol.lsp.session import Session

MOST_OFFERED = 4  # The most memories on a line that get actions.

_COMMENT = re.compile(r"\s*(?:#+|//[/!]?|/\*+|\*(?!/)|--|;+)(?: |$)")


class Position(msgspec.Struct):
    line: Count
    character: Count


class Span(msgspec.Struct):
    start: Position
    end: Position


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    uri: str | None = None
    range: Span | None = None
    ids: list[str] = []
    text: str | None = None


def offer(session: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    only = params.context.only
    actions = _actions(session, session.document(params.text_document.uri), params.range)
    return [action for action in actions if not only or action.kind in only]


def _actions(session: Session, document: Document, span: types.Range) -> Iterator[types.CodeAction]:
    def action(title: str, command: str, fixes: bool = False, **more: object) -> types.CodeAction:
        arguments = [{"uri": document.uri, **more}]
        call = types.Command(title=title, command=f"somna.{command}", arguments=arguments)
        kind = types.CodeActionKind.QuickFix if fixes else types.CodeActionKind.Empty
        return types.CodeAction(title=title, kind=kind, command=call)

    for linked in links.linked_at(session, document, span.start):
        yield action(f"Open memory: {rendering.label(linked)}", "show", ids=[linked.id])
    notes = [n for n in session.notes(document) if span.start.line < n.line <= span.end.line + 1]
    for memory in code.distinct(notes or session.notes(document, span.start))[:MOST_OFFERED]:
        label, ids = rendering.label(memory), [memory.id]
        is_troubled = memory.stale or bool(memory.conflicts or memory.doubts)
        if not (memory.stale or memory.doubts):
            yield action(f"Confirm memory: {label}", "confirm", ids=ids)
        elif all(anchor.state != "missing" or anchor.drift for anchor in memory.anchors):
            yield action(f"Verify memory, as still true: {label}", "verify", True, ids=ids)
        yield action(f"Correct memory: {label}", "correct", is_troubled, ids=ids)
        yield action(f"Forget memory: {label}", "forget", is_troubled, ids=ids)
    if document.slice(span).strip() and len(document.slice(span)) > 1:  # Helix always selects 1.
        yield action("Remember the selection", "remember", range=span)


def execute(session: Session, params: types.ExecuteCommandParams) -> object:
    command = COMMANDS.get(params.command)
    given, *more = params.arguments or [{}]
    if command is None or more or not isinstance(given, dict):
        message = f"The commands are {', '.join(COMMANDS)}, and each takes one object."
        raise SomnaError("invalid_params", message)
    arguments = parse(given, Arguments)
    root = session.root_for(session.document(arguments.uri)) if arguments.uri else session.root()
    with session.projects.brain(root) as brain:
        return command(session, brain, root, arguments)


def _remember(session: Session, brain: Brain, root: Path, arguments: Arguments) -> object:
    """Store the text, or else the selection, anchored to the selected code."""
    text, anchors = arguments.text, []
    if arguments.uri and (given := arguments.range):
        document = session.document(arguments.uri)
        ends = (types.Position(end.line, end.character) for end in (given.start, given.end))
        span = types.Range(*ends)
        selected = document.slice(span)
        remark = None if document.is_markdown else _uncommented(selected)
        text = text or remark or textwrap.dedent(selected).strip()
        if document.path and document.path.is_relative_to(root) and not document.is_markdown:
            row = _row_of_remark(document, span) if remark else span.start.line
            anchors = [f"{document.path}:{row + 1}"]
    result = brain.remember(text or "", anchors=anchors)
    _acknowledge(session, "Remembered" if result.created else "Reinforced", [result.memory])
    return result


def _row_of_remark(document: Document, span: types.Range) -> int:
    """The row that a comment describes: its own, the next, or at a block's end the last."""
    first = document.line(span.start.line)
    if first[: document.column(span.start)].strip():
        return span.start.line
    filled = [row for row, line in enumerate(document.lines) if line.strip()]
    after = span.end.line + 1 if span.end.character else span.end.line
    below = next((row for row in filled if row >= after), None)
    if below is not None and _depth(document.line(below)) >= _depth(first):
        return below
    return max((row for row in filled if row < span.start.line), default=span.start.line)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _uncommented(selected: str) -> str | None:
    """The words of a selection that is all comment."""
    lines = selected.strip().removesuffix("*/").splitlines()
    markers = [_COMMENT.match(line) for line in lines if line.strip()]
    if not markers or not all(markers):
        return None
    return "\n".join(_COMMENT.sub("", line, count=1) for line in lines).strip()


def _confirm(session: Session, brain: Brain, root: Path, arguments: Arguments) -> object:
    result = brain.confirm(arguments.ids)
    _acknowledge(session, "Confirmed", result.memories)
    return result


def _verify(session: Session, brain: Brain, root: Path, arguments: Arguments) -> object:
    result = brain.verify(arguments.ids)
    _acknowledge(session, "Verified", result.memories)
    return result


def _forget(session: Session, brain: Brain, root: Path, arguments: Arguments) -> object:
    result = brain.forget(_only(arguments))
    session.tell(f"Forgot {result.memory.id}. `somna restore {result.memory.id}` brings it back.")
    return result


def _correct(session: Session, brain: Brain, root: Path, arguments: Arguments) -> object:
    """LSP has no prompt, so without a text the memory opens as a file."""
    memory = brain.show(_only(arguments)).memory
    if arguments.text is not None:
        result = brain.correct(memory.id, arguments.text)
        _acknowledge(session, "Corrected, as", [result.memory])
        return result
    uri = session.pages.draft(root, memory)
    how = "Edit the text" if _open(session, uri) else f"Edit {path_of(uri)}"
    session.tell(f"{how} and save it, to correct {memory.id}.")
    return {"uri": uri}


def _show(session: Session, brain: Brain, root: Path, arguments: Arguments) -> object:
    memories = [brain.show(memory_id).memory for memory_id in arguments.ids or [_only(arguments)]]
    uri = session.pages.show(root, memories)
    if not _open(session, uri):
        session.tell(rendering.hover(memories, as_markdown=False))
    return {"uri": uri}


def _open(session: Session, uri: str) -> bool:
    window = session.server.client_capabilities.window
    is_declared = window and window.show_document and window.show_document.support
    if not is_declared and session.client != "helix":  # Helix can, but does not declare it.
        return False
    session.server.window_show_document(types.ShowDocumentParams(uri, take_focus=True))
    return True


def _only(arguments: Arguments) -> str:
    if len(arguments.ids) != 1:
        raise SomnaError("invalid_params", "`ids` must hold one id.", "ids")
    return arguments.ids[0]


def _acknowledge(session: Session, verb: str, memories: list[Memory]) -> None:
    rivals = ", ".join(other for memory in memories for other in memory.conflicts)
    warning = f" It conflicts with {rivals}: see `somna review`." if rivals else ""
    places = ", ".join(each.symbol or each.path for memory in memories for each in memory.anchors)
    where = f" (at {places})" if places else ""
    session.tell(f"{verb} {', '.join(memory.id for memory in memories)}{where}.{warning}")


COMMANDS: dict[str, Callable[[Session, Brain, Path, Arguments], object]] = {
    "somna.remember": _remember,
    "somna.confirm": _confirm,
    "somna.verify": _verify,
    "somna.correct": _correct,
    "somna.forget": _forget,
    "somna.show": _show,
}
