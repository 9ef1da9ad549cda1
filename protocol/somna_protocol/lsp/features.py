"""What the server does for each method."""

from collections.abc import Callable, Iterable
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from somna import SomnaError, operations
from somna_protocol.lsp import code, commands, links, schema
from somna_protocol.lsp.documents import Document, path_of
from somna_protocol.lsp.jobs import Kind, Token
from somna_protocol.lsp.session import Session

_LONG = (
    operations.DREAM,
    operations.INDEX,
    operations.REBUILD,
    operations.PULL_MODEL,
)


def operate(
    session: Session, method: str, given: object
) -> tuple[Kind, Token | None, Callable[[], object]]:
    """A `memory/*` request: its kind, its progress token, and its work."""
    operation = schema.METHODS[method]
    if given not in (None, []) and not isinstance(given, dict):  # Lua writes `{}` as `[]`.
        raise SomnaError("invalid_params", "`params` must be an object.", "params")
    params = dict(given) if isinstance(given, dict) else {}
    uri, token = params.pop("uri", None), params.pop("workDoneToken", None)
    if not isinstance(uri, str | None) or not isinstance(token, int | str | None):
        raise SomnaError(
            "invalid_params", "`uri` is a string, and `workDoneToken` a string or number."
        )

    def work() -> object:
        with session.projects.brain(session.root(uri)) as brain:
            return brain.call(operation.name, params)

    return "long" if operation in _LONG else "write" if operation.writes else "read", token, work


def _opened(session: Session, params: types.DidOpenTextDocumentParams) -> Iterable[str]:
    item = params.text_document
    session.documents.keep(
        Document(item.uri, item.text, session.encoding, item.version, item.language_id)
    )
    return [item.uri]


def _changed(session: Session, params: types.DidChangeTextDocumentParams) -> Iterable[str]:
    document = session.document(params.text_document.uri)
    for change in params.content_changes:
        document = document.edited(change, params.text_document.version)
    session.documents.keep(document)
    return [document.uri]


def _saved(session: Session, params: types.DidSaveTextDocumentParams) -> Iterable[str]:
    """Recheck every open document, since code may have moved between them."""
    return list(session.documents.latest)


def _closed(session: Session, params: types.DidCloseTextDocumentParams) -> Iterable[str]:
    session.documents.drop(params.text_document.uri)
    return [params.text_document.uri]


def _rearranged(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> Iterable[str]:
    added, removed = (
        [path_of(f.uri) for f in side] for side in (params.event.added, params.event.removed)
    )
    kept = [folder for folder in session.projects.folders if folder not in removed]
    session.projects.rearrange([*kept, *filter(None, added)])
    return list(session.documents.latest)


REQUESTS: dict[str, Callable[[Session, Any], object]] = {
    types.TEXT_DOCUMENT_HOVER: code.hover,
    types.TEXT_DOCUMENT_CODE_LENS: code.lenses,
    types.TEXT_DOCUMENT_INLAY_HINT: code.hints,
    types.TEXT_DOCUMENT_CODE_ACTION: commands.offer,
    types.WORKSPACE_EXECUTE_COMMAND: commands.execute,
    types.TEXT_DOCUMENT_COMPLETION: links.complete,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: links.find_links,
    types.WORKSPACE_SYMBOL: links.symbols,
}
# Each returns the documents whose diagnostics may have changed.
NOTIFICATIONS: dict[str, Callable[[Session, Any], Iterable[str]]] = {
    types.TEXT_DOCUMENT_DID_OPEN: _opened,
    types.TEXT_DOCUMENT_DID_CHANGE: _changed,
    types.TEXT_DOCUMENT_DID_SAVE: _saved,
    types.TEXT_DOCUMENT_DID_CLOSE: _closed,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: _rearranged,
}
_OPTIONS = {types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=["["])}


def declare(server: LanguageServer) -> None:
    """Register the handlers, from which pygls derives the capabilities."""
    for method, handler in (REQUESTS | NOTIFICATIONS).items():
        server.feature(method, _OPTIONS.get(method))(handler)
    for name in commands.COMMANDS:
        server.command(name)(commands.execute)
