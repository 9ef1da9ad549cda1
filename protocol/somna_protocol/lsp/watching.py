"""Keep the client up to date: diagnostics as it types, and news of any process's writes."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from lsprotocol import types

from somna import SomnaError
from somna_protocol.lsp import auditing, code
from somna_protocol.lsp.jobs import CancelledError, Job
from somna_protocol.lsp.schema import DID_CHANGE, DidChange
from somna_protocol.lsp.session import Session

POLL_SECONDS = 0.25
AUDIT_PAUSE_SECONDS = (
    0.3  # An audit reads the whole project, so it waits for a pause in the typing.
)

logger = logging.getLogger(__name__)


class Watcher:
    """Two threads, so that slow diagnostics, as in a first indexing, delay no notification."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._due: dict[str, None] = {}
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._job: Job | None = None
        self._threads = [
            threading.Thread(target=loop, daemon=True) for loop in (self._diagnose, self._poll)
        ]
        for thread in self._threads:
            thread.start()

    def check(self, uri: str) -> None:
        """Queue a document for diagnostics, unless it is queued already."""
        with self._changed:
            self._due[uri] = None
            self._changed.notify()

    def stop(self, seconds: float) -> None:
        self._stopping.set()
        if job := self._job:
            job.is_cancelled = True
        self.check("")
        for thread in self._threads:
            thread.join(seconds)

    def _diagnose(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._due)
                uri = next(iter(self._due))
                del self._due[uri]
            if self._stopping.is_set():
                return
            self._job = Job(self._session.server, "glance")
            with _surviving():
                self._job.run(self._session.documents.as_they_are(partial(self._publish, uri)), "")

    def _publish(self, uri: str) -> None:
        document = self._session.documents.seen.get(uri)
        found = list(code.diagnostics(self._session, document)) if document else []
        if document and auditing.may_be_rules(document):
            self._stopping.wait(AUDIT_PAUSE_SECONDS)
            is_latest = document is self._session.documents.latest.get(uri)
            found += auditing.diagnostics(self._session, document) if is_latest else ()
        if document is self._session.documents.latest.get(uri):  # A newer edit is queued.
            params = types.PublishDiagnosticsParams(
                uri, found, document.version if document else None
            )
            self._session.server.text_document_publish_diagnostics(params)

    def _poll(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._stopping.wait(POLL_SECONDS)
            with _surviving():
                self._take_drafts()
                for root, revision in self._session.projects.changed():
                    self._announce(root, revision)

    def _take_drafts(self) -> None:
        session = self._session
        for file, draft in session.pages.saved_drafts():
            try:
                with session.projects.brain(draft.root) as brain:
                    if memory := session.pages.correct(brain, file, draft):
                        session.tell(f"Corrected, as {memory.id}.")
            except SomnaError as error:
                session.tell(f"{error.message} Nothing was corrected.", types.MessageType.Error)

    def _announce(self, root: Path, revision: str) -> None:
        session, server = self._session, self._session.server
        server.protocol.notify(DID_CHANGE, DidChange(root.as_uri(), revision))
        for uri in session.documents.latest:
            self.check(uri)
        wishes = server.client_capabilities.workspace
        if wishes and wishes.code_lens and wishes.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)
        if wishes and wishes.inlay_hint and wishes.inlay_hint.refresh_support:
            server.workspace_inlay_hint_refresh(None)
        with session.projects.brain(root) as brain:
            session.pages.refresh(root, brain)


@contextmanager
def _surviving() -> Iterator[None]:
    try:
        yield
    except CancelledError:
        pass
    except Exception:
        logger.exception("A fault in Somna")
