"""An agent may append to a person's document, but only propose any other change to it."""

from somna.api.base import DOCUMENTS
from somna.errors import SomnaError
from somna.reading.versions import lineage
from somna.store.records import Record
from somna.workspace import Workspace


def is_guarded(ws: Workspace, record: Record) -> bool:
    """Whether an agent is at a person's document. Agents' additions leave it the person's."""
    if not ws.is_agent or record.kind not in DOCUMENTS:
        return False
    return any(version.record.actor != "agent" for version in lineage(ws.view, record))


def require_right(ws: Workspace, record: Record) -> None:
    if is_guarded(ws, record):
        raise SomnaError(
            "refused",
            f"{record.id} is a person's document. An agent can append to it, "
            "link to it, or propose a correction.",
        )


def only_adds(old: str, new: str) -> bool:
    return new.startswith(old) and (
        old.endswith("\n") or new[len(old) :].startswith(("\n", "\r\n"))
    )
