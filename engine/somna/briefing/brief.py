"""The brief: an agent's working memory, within a budget."""

from collections import Counter

from somna.api.agents import Brief
from somna.api.lines import memory_line
from somna.api.results import Briefing, Memory
from somna.briefing.choosing import choose
from somna.briefing.procedures import listed
from somna.places.rules import Audience
from somna.reading import current, lookup
from somna.reading.presenting import present_one
from somna.reading.view import Located, View
from somna.store import catalog, themes
from somna.store.notebook import Notebook
from somna.text.markdown import for_agents
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

HEADING = "Somna, the project's long-term memory, holds these notes:"
LAST_SESSION = "Last session:"
THEMES_CHARACTERS = 240
SUMMARY_CHARACTERS = 400
EXTRAS_SHARE = 0.3  # Themes, tasks and the last session get at most this much of the budget.


def brief(ws: Workspace, request: Brief) -> Briefing:
    return compose(ws, request)[0]


def compose(
    ws: Workspace, request: Brief, most_of_symbols: int | None = None
) -> tuple[Briefing, list[Memory]]:
    """With the memories that the agent then has: from the brief, or from AGENTS.md."""
    room = request.budget - estimate_tokens(f"{HEADING}\n{_left_out(10**6)}\n")
    extras: list[str] = []
    spare = int(EXTRAS_SHARE * room)
    view = ws.view
    audience = Audience(ws, request.host)
    needless = {memory_id for store in ws.stores() for memory_id in audience.needless(store)}
    notes = (
        _loss(ws),
        _last_session(view),
        _tasks(view),
        _unvetted(view),
        _parts(view, audience, needless),
        _themes(view),
    )
    for line in filter(None, notes):
        if (cost := estimate_tokens(f"{line}\n")) <= spare:
            extras.insert(0, line)
            spare, room = spare - cost, room - cost
    given: dict[str, Memory] = {}
    loaded: dict[str, Memory] = {}

    def line_of(memory: Memory, length: int | None) -> str | None:
        has_news = memory.pinned or memory.stale or memory.doubts or memory.conflicts
        is_loaded = memory.id in audience.block_facts and not has_news
        (loaded if is_loaded else given)[memory.id] = memory
        return None if is_loaded else _line(memory, length)

    choice = choose(
        ws,
        ws.stores(),
        max(room, 0),
        line_of,
        without=needless,
        most_of_symbols=most_of_symbols,
        first=_stale_among(view, audience.block_facts - needless),  # They were read as true.
    )
    omitted = choice.omitted - len(loaded)
    # What changes most often comes last, so that a prompt cache keeps the start.
    lines = [*choice.lines.values(), *filter(None, [_left_out(omitted)]), *extras]
    markdown = "".join(f"{line}\n" for line in (HEADING, *lines)) if lines and room >= 0 else ""
    found = Briefing(markdown=markdown, ids=list(choice.lines), omitted=omitted)
    return found, [*map(given.__getitem__, choice.lines), *loaded.values()]


def _stale_among(view: View, ids: set[str]) -> list[Located]:
    found = lookup.with_ids(view, ids).values() if ids else ()
    return [m for m in found if view.shows(m.record) and present_one(view, m).stale]


def _line(memory: Memory, length: int | None) -> str:
    shown, note = listed(memory)
    return memory_line(shown, length) + (" (pinned)" if memory.pinned else "") + note


def _parts(view: View, audience: Audience, needless: set[str]) -> str:
    """The parts of the project whose rules the host will not load when work goes there."""
    parts: dict[str, None] = {}
    for store in view.stores("project"):
        samples = {
            scope: i
            for i, scope in catalog.scopes(store.db).items()
            if i in needless and i not in view.served.elsewhere
        }
        for memory in view.shown_among(store, catalog.keys_of(store.db, samples.values())):
            if not audience.has_loaded(memory, at_work=True):
                parts |= dict.fromkeys(memory.record.applies_to or ())
    named = for_agents(", ".join(sorted(parts)), THEMES_CHARACTERS)
    return (
        f"These have rules of their own, which `about` gives for a file: {named}" if parts else ""
    )


def _left_out(count: int) -> str:
    return f"Left out: {count:,} more, which recall finds." if count else ""


def _loss(ws: Workspace) -> str:
    if ws.stores("project"):
        return ""
    from somna import snapshots

    return f"Tell the user: {snapshots.LOST}" if snapshots.is_lost(ws, "project") else ""


def _unvetted(view: View) -> str:
    count = sum(len(current.undecided(view, store)) for store in view.stores())
    return f"Teammates' notes that wait for the user's `somna review`: {count:,}." if count else ""


def _themes(view: View) -> str:
    names: list[str] | None = None
    for store in view.stores()[:1]:
        if (names := themes.noted_names(store.db)) is None:
            from somna.graph.themes import largest_names

            names = largest_names(view, store)
    return f"Themes: {for_agents('; '.join(names), THEMES_CHARACTERS)}" if names else ""


def _tasks(view: View) -> str:
    counts = Counter(t.status for store in view.stores() for t in current.open_tasks(view, store))
    return f"Tasks: {counts['todo']:,} to do, {counts['doing']:,} under way." if counts else ""


def _last_session(view: View) -> str:
    with Notebook.beside(view.stores("project"), create=False) as notebook:
        summaries = [summary for *_, summary in notebook.summaries()]
    return f"{LAST_SESSION} {for_agents(summaries[0], SUMMARY_CHARACTERS)}" if summaries else ""
