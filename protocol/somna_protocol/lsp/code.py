"""Memories in source files: hovers, counts and diagnostics."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lsprotocol import types

from somna import Memory
from somna.api.lines import doubt_note
from somna.api.results import Note
from somna.text.inert import excerpt
from somna_protocol.lsp import links, rendering
from somna_protocol.lsp.documents import Document
from somna_protocol.lsp.session import Session

SOURCE = "somna"
DIAGNOSED_CHARACTERS = 100


def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    document = session.document(params.text_document.uri)
    memories = links.linked_at(session, document, params.position) or distinct(
        session.notes(document, params.position)
    )
    if not memories:
        return None
    wishes = session.server.client_capabilities.text_document
    markdown = types.MarkupKind.Markdown
    formats = (wishes and wishes.hover and wishes.hover.content_format) or [markdown]
    kind = markdown if markdown in formats else formats[0]
    text = rendering.hover(memories, as_markdown=kind == markdown)
    return types.Hover(types.MarkupContent(kind, text))


def lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = session.document(params.text_document.uri)
    return [
        types.CodeLens(
            _range(document, note),
            types.Command(
                title=rendering.count(memories),
                command="somna.show",
                arguments=[{"uri": document.uri, "ids": [memory.id for memory in memories]}],
            ),
        )
        for note, memories in _by_line(session.notes(document))
    ]


def hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    """The same counts, for an editor that has no lenses."""
    wishes = session.server.client_capabilities.text_document
    if wishes and wishes.code_lens is not None:
        return []
    document = session.document(params.text_document.uri)
    return [
        types.InlayHint(
            _whole_line(document, note).end, rendering.count(memories), padding_left=True
        )
        for note, memories in _by_line(session.notes(document))
        if params.range.start.line <= note.line - 1 <= params.range.end.line
    ]


def diagnostics(session: Session, document: Document) -> Iterator[types.Diagnostic]:
    """Warn of live memories that are stale or in conflict, and mention those in doubt."""
    for note in session.notes(document):
        memory = note.memory
        said = f'"{excerpt(memory.text, DIAGNOSED_CHARACTERS)}"'
        troubles = {}
        if note.anchor.is_stale:
            troubles["stale"] = f"Stale memory: {said} {excerpt(note.anchor.reason or '', 400)}"
        if memory.doubts and not memory.stale:
            troubles["doubted"] = f"Doubted memory: {said} {excerpt(doubt_note(memory), 400)}"
        if memory.conflicts:
            troubles["conflict"] = (
                f"Memory {said} conflicts with {_rivals(session, document, memory)}"
            )
        for code, message in troubles.items() if memory.state == "live" else ():
            yield types.Diagnostic(
                range=_range(document, note),
                message=message,
                severity=types.DiagnosticSeverity.Information
                if code == "doubted"
                else types.DiagnosticSeverity.Warning,
                code=code,
                source=SOURCE,
                data={"id": memory.id},
            )


def distinct(notes: Sequence[Note]) -> list[Memory]:
    return list({note.memory.id: note.memory for note in notes}.values())


def _rivals(session: Session, document: Document, memory: Memory) -> str:
    with session.projects.brain(session.root_for(document)) as brain:
        others = (brain.show(other).memory for other in memory.conflicts)
        return " and ".join(f'"{excerpt(each.text, DIAGNOSED_CHARACTERS)}"' for each in others)


def _by_line(notes: list[Note]) -> Iterator[tuple[Note, list[Memory]]]:
    for _, group in groupby(notes, key=lambda note: note.line):
        together = list(group)
        yield together[0], distinct(together)


def _range(document: Document, note: Note) -> types.Range:
    if not note.length:
        return _whole_line(document, note)
    follows_bom = note.line == 1 and document.text.startswith("\ufeff")
    start = note.column if follows_bom else note.column - 1
    return document.range(note.line - 1, start, start + note.length)


def _whole_line(document: Document, note: Note) -> types.Range:
    return document.range(note.line - 1, 0, len(document.line(note.line - 1)))
