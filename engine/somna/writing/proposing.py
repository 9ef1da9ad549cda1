"""Store what Somna itself has picked out. It waits for a person's approval."""

from collections.abc import Sequence
from typing import NamedTuple

from somna.store import catalog, events
from somna.store.database import Store
from somna.text.secrets import BLANK, find_secret, is_like_a_secret
from somna.workspace import Workspace
from somna.writing.admission import Draft, admitting


class Offer(NamedTuple):
    text: str
    kind: str
    passage: str | None = None  # The ref of what it was distilled from.
    reason: str | None = None


def propose(
    ws: Workspace,
    store: Store,
    offers: Sequence[Offer],
    session: str | None = None,
    most: int | None = None,
) -> list[str]:
    """What any memory says already, even a rejected one, is not proposed again."""
    ids: list[str] = []
    offers = [
        each
        for each in offers
        if not (BLANK in each.text or find_secret(each.text) or is_like_a_secret(each.text))
    ]
    drafts = [Draft(each.text, None, "project") for each in offers]
    if drafts and store.writable:
        with admitting(ws, drafts, store, quick=True) as admission:
            for offer, draft in zip(offers, drafts, strict=True):
                if len(ids) != most and not is_known(ws, offer.text):
                    fields = {"passage": offer.passage, "reason": offer.reason}
                    event = events.MemoryRecorded(
                        text=offer.text,
                        kind=offer.kind,
                        valid_from=ws.now,
                        pending=True,
                        fields={name: value for name, value in fields.items() if value},
                    )
                    ids.append(admission.admit(store, draft, event, session=session)[0].id)
    return ids


def is_known(ws: Workspace, text: str) -> bool:
    return any(catalog.spelled_like(store.db, text) for store in ws.stores())
