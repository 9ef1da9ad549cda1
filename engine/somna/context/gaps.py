"""Say whether a bundle is any good: what is broken in it, and what no edge brings in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from somna.anchors.mentions import mentions_in
from somna.api.results import Gap, Memory
from somna.context.topics import ITSELF, MOST_MATCHES, Topic
from somna.context.walk import Walk
from somna.graph.wikilinks import Wiki
from somna.reading.view import View
from somna.recall.search import closest
from somna.store import catalog
from somna.text.inert import excerpt
from somna.text.places import Place
from somna.workspace import Workspace

MOST_OF_A_KIND = 5
QUESTION_CHARACTERS = 120
READ_CHARACTERS = 5000


def faults(wiki: Wiki, walked: Walk, shown: Sequence[Memory]) -> Iterator[Gap]:
    """Of the members that fit."""
    records = {member.memory.record.id: member.memory.record for member in walked.members}
    for memory in shown:
        for name in wiki.dangling(records[memory.id])[:MOST_OF_A_KIND]:
            detail = f"It links to [[{excerpt(name)}]], and nothing has that name."
            yield Gap(kind="dangling", ids=[memory.id], detail=detail)
    for member, relation, state in walked.broken[:MOST_OF_A_KIND]:
        detail = f"The other end of its {excerpt(relation)} link is {state}."
        yield Gap(kind="dangling", ids=[member], detail=detail)
    if stale := [memory.id for memory in shown if memory.stale]:
        yield Gap(kind="stale", ids=stale, detail="Their code has changed since they were written.")


def unlinked(ws: Workspace, walked: Walk, topic: Topic, given: str) -> Iterator[Gap]:
    question = None if topic.how == ITSELF else given
    seeds = [member.memory.record for member in walked.members if not member.hops]
    known = {member.memory.record.id for member in (*walked.members, *walked.beyond)}
    words = question or f"{seeds[0].title or ''} {seeds[0].text[:READ_CHARACTERS]}"
    places = [] if question else [place for seed in seeds for place in seed.places]
    for place, ids in list(_of_symbols(ws.view, words, places, known).items())[:MOST_OF_A_KIND]:
        known.update(ids)
        detail = f"The topic names {place}, and no edge leads to its memories."
        yield Gap(kind="symbol", ids=ids[:MOST_OF_A_KIND], detail=detail)
    asked = excerpt(question or seeds[0].title or seeds[0].text, QUESTION_CHARACTERS)
    for (_, record), _ in topic.matches or closest(ws, asked, MOST_MATCHES):
        if record.id not in known:
            detail = f"A close match with no edge: {excerpt(record.title or record.text)}"
            yield Gap(kind="match", ids=[record.id], detail=detail)


def _of_symbols(
    view: View, words: str, places: Sequence[Place], known: set[str]
) -> dict[Place, list[str]]:
    found: dict[Place, list[str]] = defaultdict(list)
    for store in (store for store in view.stores("project") if catalog.has_anchors(store.db)):
        named = (each.name for each in mentions_in(words) if each.is_code or each.quoted)
        names = {name.rpartition(joint)[2] for name in named for joint in "/."}
        for place, key in catalog.anchored_to_names(store.db, names | {p.name for p in places}):
            for _, record in view.shown_among(store, [key]):
                if (place in places or place.name in names) and record.id not in known:
                    found[place].append(record.id)
    return found
