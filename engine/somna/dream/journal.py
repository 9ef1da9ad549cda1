"""Say what a dream did and why. The log holds only ids and numbers; the words are added here."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import convert
from msgspec.structs import asdict, replace

from somna import clock
from somna.api.reads import Journal
from somna.api.results import Action, JournalResult, PastDream, Tally
from somna.dream.steps import DEEP_ACTIONS, Step
from somna.errors import SomnaError
from somna.reading.view import View
from somna.store import catalog, dreams, events, log
from somna.store.database import Store
from somna.store.events import Event
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.text.markdown import inline
from somna.writing import clashes

EXCERPT_CHARACTERS = 120
MOST_LISTED = 8  # Of one action's memories.

_PHASES = {"deep": "Deep sleep", "rem": "REM"}


def journal(view: View, request: Journal) -> JournalResult:
    prefix = (request.id or "").strip().lower()
    eventful = not (request.all or prefix)
    begun = _beginnings(view, max(request.limit, 2), prefix, eventful=eventful)
    if prefix and len(begun) != 1:
        if begun:
            raise SomnaError("ambiguous", f"Several ids start with {prefix!r}; give more of one.")
        raise SomnaError("not_found", f"No dream has the id {excerpt(prefix, 40)!r}.")
    begun = begun or _beginnings(view, 1, prefix, eventful=False)
    return JournalResult(dreams=[_dream(view, event) for event in begun[: request.limit]])


def describe(store: Store, steps: Sequence[Step]) -> list[Action]:
    ids = {memory_id for step in steps for memory_id in step.ids}
    found = {record.id: record for record in catalog.by_ids(store.db, ids).values()}
    return [
        Action(
            action=step.action,
            ids=list(step.ids),
            reason=_reason(step, [found[each] for each in step.ids if each in found]),
            key=step.key,
            phase="deep" if step.action in DEEP_ACTIONS else "rem",
            figures=step.figures,
            excerpts=[
                excerpt(found[each].text, EXCERPT_CHARACTERS) if each in found else ""
                for each in step.ids
            ],
            scope=store.scope,
        )
        for step in steps
    ]


def _reason(step: Step, records: Sequence[Record]) -> str:
    figures = defaultdict(float, step.figures)  # Another version's dream may have other figures.
    likeness = f" Likeness {figures['likeness']:.2f}." if "likeness" in figures else ""
    match step.action, records:
        case "fade" | "prune", _:
            what = "Dormant" if step.action == "fade" else "Link dropped"
            return (
                f"{what} after {figures['idle_days']:.0f} working days without a confirmation: "
                f"retention {figures['retention']:.2f}, stability {figures['stability']:.0f} days."
            )
        case "expire", [record] if record.expires_at is not None:
            return f"It expired on {clock.to_datetime(record.expires_at).astimezone():%Y-%m-%d}."
        case "merge", _:
            return "They differ only in case, spacing or end punctuation. The first was kept."
        case "propose_merge", _:
            return f"They seem to say the same.{likeness}"
        case "conflict", [first, second]:
            return f"{clashes.explain(first, second)}{likeness}"
        case "link", _:
            return f"They are close, and nothing joined them.{likeness}"
        case "theme", _:
            size = int(figures["members"])
            how = "form a theme" if size == len(step.ids) else f"joined a theme, now of {size}"
            return f"{len(step.ids)} {how}.{likeness}"
        case "stale", _:
            counts = ", ".join(f"{count:.0f} {state}" for state, count in figures.items())
            return f"Its code is not as it was (anchors: {counts})."
    return "What it was about has changed since."


def _beginnings(view: View, limit: int, prefix: str, *, eventful: bool) -> list[Event]:
    by_store = (dreams.beginnings(s.db, limit, prefix, eventful=eventful) for s in view.stores())
    found = heapq.merge(*by_store, key=lambda e: clock.recency(e.time, view.now), reverse=True)
    return list({event.subject: event for event in found}.values())


def _dream(view: View, began: Event) -> PastDream:
    actions, stock = [], asdict(Tally())
    for store in view.stores():
        for event in log.history(store.db, began.subject):
            if isinstance(payload := events.read_payload(event), events.DreamBegan):
                stock = {name: count + payload.stock.get(name, 0) for name, count in stock.items()}
        entries = [
            (e.change, events.read_payload(e)) for e in dreams.actions_of(store.db, began.subject)
        ]
        steps = {
            key: Step(entry.action, entry.ids, entry.figures)
            for key, entry in entries
            if isinstance(entry, events.DreamActed)
        }
        undone = log.undone(store.db)
        for key, action in zip(steps, describe(store, list(steps.values())), strict=True):
            actions.append(replace(action, key=key, undone=key in undone))
    time, tally = clock.to_datetime(began.time), convert(stock, Tally)
    page = "\n".join(_page(began.subject, time, tally, actions))
    return PastDream(
        id=began.subject, time=time, stock=tally, actions=actions, markdown=f"{page}\n"
    )


def _page(dream_id: str, time: datetime, stock: Tally, actions: list[Action]) -> Iterator[str]:
    news = ", ".join(f"{count:,} {name}" for name, count in asdict(stock).items() if count)
    yield f"# Dream `{dream_id}`, {time.astimezone():%Y-%m-%d %H:%M}"
    yield f"\n## Light sleep\n\nSince the dream before: {news or 'nothing new'}."
    for phase, title in _PHASES.items():
        entries = [line for action in actions if action.phase == phase for line in _entry(action)]
        yield f"\n## {title}\n"
        yield from entries or ["Nothing to do."]


def _entry(action: Action) -> Iterator[str]:
    marks = " *(undone)*" if action.undone else ""
    marks += " *(your store)*" if action.scope == "user" else ""
    yield f"- **{action.action}** `{action.key}`{marks}: {inline(action.reason, 400)}"
    for memory_id, text in list(zip(action.ids, action.excerpts, strict=True))[:MOST_LISTED]:
        yield f"  - `{memory_id}` {inline(text, EXCERPT_CHARACTERS) or '*(not in this store)*'}"
    if len(action.ids) > MOST_LISTED:
        yield f"  - and {len(action.ids) - MOST_LISTED} more"
