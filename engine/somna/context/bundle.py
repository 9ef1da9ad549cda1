"""Gather a topic's memories, and fit them into a budget."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from somna.api.results import ContextResult, Gap, Memory
from somna.api.work import Context
from somna.context import gaps, page, topics
from somna.context.walk import walk
from somna.errors import bad_field
from somna.graph.wikilinks import Wiki
from somna.projects import everywhere
from somna.reading.presenting import present
from somna.text.inert import excerpt
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

NOTES_SHARE = 0.15  # Of the budget, kept for the gaps and for what did not fit, if there are any.
MOST_NOTES_TOKENS = 400
MOST_NAMED = 100  # Of what did not fit. The rest are counted.
SECTION_TOKENS = 10  # What even the shortest section takes besides its text.


class _Entry(NamedTuple):
    id: str
    name: str
    hops: int
    why: str
    memory: Memory | None  # `None` if it cannot fit, so that its code is not read.


class _Gathered(NamedTuple):
    score: float
    entries: list[_Entry]
    gaps: list[Gap]


def context(ws: Workspace, request: Context) -> ContextResult:
    topic = request.topic.strip()
    if not topic:
        raise bad_field("invalid_input", "topic", "is empty. Give an id, title, path or question.")
    gather = partial(_gather, given=topic, budget=request.budget)
    visits, skipped = everywhere(ws, gather, request.all_projects)
    best = max(visit.result.score for visit in visits)
    chosen = [visit for visit in visits if visit.result.score >= topics.BEST_SHARE * best]
    chosen.sort(key=lambda visit: -visit.result.score)
    entries = [
        entry._replace(memory=entry.memory and visit.label(entry.memory))
        for visit in chosen
        for entry in visit.result.entries
    ]
    entries.sort(key=lambda entry: entry.hops)
    found = [gap for visit in chosen for gap in visit.result.gaps]
    return _fit(topic, entries, found, request.budget, tuple(skipped))


def _gather(ws: Workspace, given: str, budget: int) -> _Gathered:
    wiki = Wiki(ws.view)
    topic = topics.find(ws, wiki, given)
    if not topic.seeds:
        return _Gathered(0, [], [])
    walked = walk(ws.view, wiki, topic.seeds, topic.how)
    hopeful, room = [], budget
    for place, (memory, _, _) in enumerate(walked.members):
        cost = SECTION_TOKENS + estimate_tokens(memory.record.text)
        if cost <= room or not place:
            hopeful.append(memory)
            room -= cost
    shown = {memory.id: memory for memory in present(ws.view, hopeful)}
    entries = [
        _Entry(record.id, record.title or record.text, hops, why, shown.get(record.id))
        for (_, record), hops, why in (*walked.members, *walked.beyond)
    ]
    found = [
        *gaps.faults(wiki, walked, list(shown.values())),
        *gaps.unlinked(ws, walked, topic, given),
    ]
    return _Gathered(topic.score, entries, found)


def _fit(
    topic: str, entries: Sequence[_Entry], found: list[Gap], budget: int, skipped: tuple[str, ...]
) -> ContextResult:
    """Tokens are counted part by part, which never gives less than counting the whole."""
    is_named = entries and entries[0].why == topics.ITSELF
    top = page.heading(excerpt(entries[0].name) if is_named else topic)
    end = "" if entries else "\nNothing is known about that.\n"
    room = budget - estimate_tokens(top) - estimate_tokens(end)
    whole = {entry.id: page.section(entry.memory, entry.why) for entry in entries if entry.memory}
    sections, omitted = _sections(entries, whole, room - estimate_tokens(page.doubts(found, 0)))
    if omitted:
        for_notes = min(int(NOTES_SHARE * budget), MOST_NOTES_TOKENS)
        sections, omitted = _sections(entries, whole, room - for_notes)
    room -= sum(map(estimate_tokens, sections.values()))
    found = [gap for gap in found if gap.kind in ("symbol", "match") or sections.keys() & gap.ids]
    names = [(entry.id, entry.name) for entry in omitted[:MOST_NAMED]]
    doubts = _longest(
        lambda n: page.doubts(found[:n], len(found) - n), len(found), room // (2 if omitted else 1)
    )
    room -= estimate_tokens(doubts)
    rest = _longest(lambda n: page.left_out(names[:n], len(omitted) - n), len(names), room)
    markdown = "".join([top, *sections.values(), rest, doubts, end]) if room >= 0 else ""
    return ContextResult(
        markdown=markdown,
        omitted=[entry.id for entry in omitted],
        ids=list(sections),
        tokens=estimate_tokens(markdown),
        gaps=found,
        skipped=skipped,
    )


def _sections(
    entries: Sequence[_Entry], whole: dict[str, str], room: int
) -> tuple[dict[str, str], list[_Entry]]:
    """Whole bodies, apart from the first, of which as much as fits is better than nothing."""
    sections, omitted = {}, []
    for entry in entries:
        text = whole.get(entry.id, "")
        if not text or estimate_tokens(text) > room:
            omitted.append(entry)
            text = ""
            if entry is entries[0] and entry.memory:
                cut_to = partial(page.section, entry.memory, entry.why)
                text = _longest(cut_to, len(entry.memory.text), room)
        if text:
            sections[entry.id] = text
            room -= estimate_tokens(text)
    return sections, omitted


def _longest(write: Callable[[int], str], most: int, room: int) -> str:
    """What `write` gives for the largest count that fits; nothing, if not even none does."""
    if estimate_tokens(whole := write(most)) <= room:
        return whole
    count = bisect_right(range(most), room, key=lambda n: estimate_tokens(write(n))) - 1
    text = write(count) if count >= 0 else ""
    return text if estimate_tokens(text) <= room else ""
