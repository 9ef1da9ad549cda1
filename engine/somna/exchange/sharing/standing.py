"""How a project's store stands with the remote that it syncs with. Nothing is contacted."""

from somna import clock
from somna.api.results import Sharing
from somna.errors import SomnaError
from somna.exchange.sharing import addresses
from somna.store import remotes
from somna.workspace import Workspace


def standing(ws: Workspace) -> Sharing | None:
    """`None` if there is no telling which remote that would be."""
    try:
        target = addresses.resolve(ws, "project", None)
    except SomnaError:
        return None
    db = next((store.db for store in ws.stores("project")), None)
    remote = remotes.at(db, target.address) if db else None
    authors = remotes.trusted_authors(db, remote.key) if db and remote else ()
    return Sharing(
        remote=target.name,
        has_synced=bool(remote and (remote.synced_at or remote.commit)),
        synced_at=clock.to_datetime(remote.synced_at) if remote else None,
        unsent=remotes.count_unsent(db, remote) if db else 0,
        automatic=bool(ws.settings.auto_sync and remote and remote.synced_at),
        sends=bool(remote and remote.sends),
        failure=remote.failure if remote else None,
        trusted=bool(remote and remote.trusted),
        trusted_authors=sorted(authors),
    )
