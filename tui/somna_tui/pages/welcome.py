"""What the Recall screen offers in a project that has no memories yet."""

from collections.abc import Iterator
from typing import NamedTuple

from somna import Brain
from somna_tui.drawing.lines import BLANK, KEY, MUTED, Drawing, joined, text, wrapped
from somna_tui.drawing.rows import Row, caption
from somna_tui.phrases import counted


class Offer(NamedTuple):
    action: str
    name: str
    about: str

    def row(self) -> Row["Offer"]:
        lead, about = joined(text("→ ", KEY), text(self.name, "bold")), text(self.about, MUTED)
        lines = Drawing(lambda width: [lead, *wrapped(about, width, text("  "))])
        return Row(self.action, self, lines)


class Welcome(NamedTuple):
    headline: str
    offers: list[Offer]

    def rows(self) -> Iterator[Row[Offer]]:
        yield caption(
            lambda width: [*wrapped(text(self.headline, "bold $foreground"), width), BLANK]
        )
        yield from (offer.row() for offer in self.offers)


def welcome(brain: Brain) -> Welcome | None:
    status = brain.status()
    if any(store.scope == "project" and store.memories for store in status.stores):
        return None
    offers = [Offer("app.new", "Write the first memory", "One fact that an agent should know.")]
    if count := len(brain.ingest().proposals):
        about = f"{counted(count, 'fact')} from the project's manifests. You see them first."
        offers.append(Offer("ingest", "Start from what the project says", about))
    if status.sharing and not status.sharing.has_synced:
        about = f"If teammates share theirs on {status.sharing.remote}. Nothing is sent."
        offers.insert(0, Offer("receive", "Get the team's memory", about))
    if status.store is None:
        about = "Makes the store, and downloads the 99 MB encoder if it is missing."
        offers.insert(0, Offer("init", "Set up Somna here", about))
        return Welcome(f"{status.root} has no memory yet.", offers)
    return Welcome("This project's memory is empty.", offers)
