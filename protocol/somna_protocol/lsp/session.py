"""What the server knows of one client: its folders, its open documents, and who it writes as."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from somna import Brain, SomnaError
from somna.api.results import Note
from somna_protocol.lsp import rendering
from somna_protocol.lsp.documents import Document, Documents, path_of
from somna_protocol.lsp.jobs import report_progress
from somna_protocol.lsp.pages import Pages
from somna_protocol.lsp.projects import Projects


class Options(msgspec.Struct, frozen=True):
    """A client's `initializationOptions`."""

    agent: str | None = None  # Write as this agent, and not as a person.
    session: str | None = None


class Session:
    def __init__(
        self, server: LanguageServer, params: types.InitializeParams, start: Path, agent: str | None
    ) -> None:
        self.server = server
        self.documents = Documents()
        self.pages = Pages()
        self.client = params.client_info.name if params.client_info else ""
        self.encoding = str(getattr(e := server.workspace.position_encoding, "value", e))
        self._complaints: set[str] = set()
        try:
            options = msgspec.convert(params.initialization_options or {}, Options)
        except msgspec.ValidationError as error:
            raise SomnaError("invalid_params", f"`initializationOptions`: {error}.") from None
        self._agent, self._session_id = options.agent or agent, options.session
        uris = [params.root_uri] if params.root_uri else []
        uris += [folder.uri for folder in params.workspace_folders or ()]
        fallback = Path(params.root_path or start).resolve()
        self._root_uri = params.root_uri
        self.projects = Projects(self._open_brain)
        self.projects.rearrange(list(filter(None, map(path_of, uris))) if uris else [fallback])

    def document(self, uri: str) -> Document:
        """The open document, or else the file on disk."""
        return self.documents.seen.get(uri) or Document.read(uri, self.encoding)

    def root(self, uri: str | None = None) -> Path:
        """The project of a file or folder; by default the root's, or the first folder's."""
        meant = uri or self._root_uri
        path = path_of(meant) if meant else next(iter(self.projects.folders), None)
        if root := path and self.projects.root_of(path):
            return root
        message = f"{uri or 'The workspace'} is not in a local project or workspace folder."
        raise SomnaError("invalid_params", message, uri and "uri")

    def root_for(self, document: Document) -> Path:
        """A document that is in no project, such as a new one, goes with the workspace's first."""
        return (document.path and self.projects.root_of(document.path)) or self.root()

    def notes(self, document: Document, at: types.Position | None = None) -> list[Note]:
        root = document.path and self.projects.root_of(document.path)
        if not root:
            return []
        with self.quietly(), self.projects.brain(root) as brain:
            if at is None:
                return brain.annotate(str(document.path)).notes
            return brain.hover(str(document.path), at.line + 1, document.column(at) + 1).notes
        return []

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Report each distinct error once, instead of failing at every keystroke."""
        try:
            yield
        except SomnaError as error:
            if error.message not in self._complaints:
                self._complaints.add(error.message)
                if error.code.startswith("store_") or error.code == "invalid_settings":
                    self.tell(error.message, types.MessageType.Error)
                else:
                    self._log(error.message)

    def tell(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(
            types.ShowMessageParams(kind, rendering.message(f"Somna: {text}"))
        )

    def close(self) -> None:
        self.pages.close()
        self.projects.close()

    def _log(self, text: str) -> None:
        self.server.window_log_message(types.LogMessageParams(types.MessageType.Info, text))

    def _open_brain(self, root: Path) -> Brain:
        return Brain(
            root,
            by=self._agent,
            agent=bool(self._agent),
            session=self._session_id,
            surface="lsp",
            unsaved=self.documents,
            on_progress=report_progress,
            on_notice=self._log,
        )
