"""Ways to a memory: `[[links]]` in Markdown, and the search for workspace symbols."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lsprotocol import types

from somna import Brain, Memory, SomnaError
from somna.api import limits
from somna.text.inert import excerpt
from somna.text.wikilinks import links_in
from somna_protocol.lsp import rendering
from somna_protocol.lsp.documents import Document
from somna_protocol.lsp.session import Session

MOST_COMPLETIONS = 100
MOST_LINKS = 500
MOST_SYMBOLS = 10
SHORTEST_QUERY = 2
SYMBOL_CHARACTERS = 120

_OPEN_LINK = re.compile(r"\[\[([^\[\]|#]{0,300})$")


def complete(session: Session, params: types.CompletionParams) -> types.CompletionList | None:
    document, row = session.document(params.text_document.uri), params.position.line
    line, column = document.line(row), document.column(params.position)
    typed = _OPEN_LINK.search(line[:column]) if document.is_markdown else None
    if typed is None:
        return None
    with session.quietly(), session.projects.brain(session.root_for(document)) as brain:
        titles = brain.titles(typed[1], limit=MOST_COMPLETIONS).titles
        span = document.range(row, typed.start(1), column)
        closing = "" if line[column:].startswith("]]") else "]]"
        items = [
            types.CompletionItem(
                label=excerpt(each.title, limits.LABEL_CHARACTERS),
                kind=types.CompletionItemKind.Reference,
                detail=each.excerpt,
                text_edit=types.TextEdit(span, _spelled(each.title, each.id) + closing),
            )
            for each in titles
        ]
        return types.CompletionList(is_incomplete=len(items) == MOST_COMPLETIONS, items=items)
    return None


def find_links(session: Session, params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    document = session.document(params.text_document.uri)
    written = list(islice(_links_in(document), MOST_LINKS))
    if not written:
        return []
    with session.quietly():
        root = session.root_for(document)
        with session.projects.brain(root) as brain:
            named = {name: _named(brain, name) for name in {link[2] for _, link in written}}
        return [
            types.DocumentLink(document.range(row, *link.span()), session.pages.show(root, found))
            for row, link in written
            if (found := named[link[2]])
        ]
    return []


def linked_at(session: Session, document: Document, position: types.Position) -> list[Memory]:
    column = document.column(position)
    for row, link in _links_in(document):
        if row == position.line and link.start() <= column < link.end():
            with session.quietly(), session.projects.brain(session.root_for(document)) as brain:
                return _named(brain, link[2])
    return []


def symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    """Only confident hits, since they are mixed with the language's own symbols."""
    query = params.query.strip()
    roots = dict.fromkeys(filter(None, map(session.projects.root_of, session.projects.folders)))
    found: dict[str, tuple[Path, Memory]] = {}
    for root in roots if len(query) >= SHORTEST_QUERY else ():
        with session.quietly(), session.projects.brain(root) as brain:
            hits = brain.recall(query, limit=MOST_SYMBOLS).hits
            found |= {hit.memory.id: (root, hit.memory) for hit in hits if not hit.weak}
    return [
        types.SymbolInformation(
            name=rendering.label(memory, SYMBOL_CHARACTERS),
            kind=types.SymbolKind.String,
            location=_location(session, root, memory),
            container_name="stale memory" if memory.stale else "memory",
        )
        for root, memory in found.values()
    ]


def _location(session: Session, root: Path, memory: Memory) -> types.Location:
    """A memory's anchored symbol, or else its page."""
    anchor = next((each for each in memory.anchors if each.line), None)
    uri = (root / anchor.path).as_uri() if anchor else session.pages.show(root, [memory])
    start = types.Position(anchor.line - 1 if anchor and anchor.line else 0, 0)
    return types.Location(uri, types.Range(start, start))


def _links_in(document: Document) -> Iterator[tuple[int, re.Match[str]]]:
    return links_in(document.lines if document.is_markdown else ())


def _named(brain: Brain, name: str) -> list[Memory]:
    """The memory that a link leads to, then any others of that name."""
    try:
        return [brain.show(each.id).memory for each in brain.titles(name, exact=True).titles]
    except SomnaError:
        return []


def _spelled(title: str, memory_id: str) -> str:
    """The title, or the id if a link cannot hold the title."""
    return memory_id if re.search(r"[\[\]|#`]", title) or not title.isprintable() else title
