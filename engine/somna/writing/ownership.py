"""A person's document is theirs. An agent may add to its end, and propose anything else."""

from somna.api.base import DOCUMENTS
from somna.errors import SomnaError
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.workspace import Workspace


def is_guarded(ws: Workspace, memory: Located) -> bool:
    """It stays the person's through the versions that agents' additions make."""
    if not ws.is_agent or memory.record.kind not in DOCUMENTS:
        return False
    return any(version.record.actor == "person" for version in lookup.lineage(ws, memory))


def require_right(ws: Workspace, memory: Located) -> None:
    if is_guarded(ws, memory):
        raise SomnaError(
            "refused",
            f"{memory.record.id} is a person's document. An agent can append to it, "
            "link to it, or propose a correction.",
        )


def only_adds(old: str, new: str) -> bool:
    return new.startswith(old) and (
        old.endswith("\n") or new[len(old) :].startswith(("\n", "\r\n"))
    )
