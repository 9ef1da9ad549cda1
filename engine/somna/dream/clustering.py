"""REM, many memories at a time: gather those that are near each other into themes.

A theme's members must also share a word, which keeps it to one subject and gives it a name.
"""

from collections import Counter, defaultdict
from collections.abc import Set
from statistics import fmean

from somna.dream.neighbourhood import Near, Neighbourhood
from somna.dream.steps import Step
from somna.store import events, themes
from somna.store.connection import Connection
from somna.store.records import Record

MOST_MEMBERS = 40
FRIENDS_TO_JOIN = 2  # Or to found a theme, which so has at least three members.


def gather(db: Connection, hood: Neighbourhood) -> tuple[list[Step], dict[str, str | None]]:
    """The steps, and the theme that each memory has once they are taken."""
    theme_of = themes.of_memories(db, list(hood.records))
    friends = {
        memory_id: [each for each in near if _can_join(each.record)]
        for memory_id, near in hood.near.items()
        if memory_id not in theme_of and _can_join(hood.records[memory_id])
    }
    known = {theme for theme in theme_of.values() if theme}
    sizes = Counter({theme: len(ids) for theme, ids in themes.members(db, known).items()})
    gained: dict[str, dict[str, float]] = defaultdict(dict)

    def admit(theme: str, members: dict[str, float]) -> None:
        gained[theme] |= members
        sizes[theme] += len(members)
        theme_of.update(dict.fromkeys(members, theme))

    # The best connected go first. A second round lets the others join what the first has founded.
    order = sorted(friends, key=lambda each: -sum(near.likeness for near in friends[each]))
    for memory_id in order + order:
        if memory_id in theme_of:
            continue
        circles: dict[str | None, list[Near]] = defaultdict(list)
        for near in friends[memory_id]:
            theme = theme_of.get(near.record.id)
            if near.record.id not in theme_of or (theme and sizes[theme] < MOST_MEMBERS):
                circles[theme].append(near)
        own = hood.words(hood.records[memory_id])
        for theme, circle in sorted(circles.items(), key=lambda c: (c[0] is None, -len(c[1]))):
            if len(circle := _sharing_a_word(hood, own, circle)) >= FRIENDS_TO_JOIN:
                members = {memory_id: fmean(near.likeness for near in circle)}
                if theme is None:
                    members |= {near.record.id: near.likeness for near in circle}
                admit(theme or events.derived_id("theme", sorted(members)), members)
                break
    steps = [
        Step("theme", ids, {"members": sizes[t], "likeness": round(fmean(new.values()), 2)}, t)
        for t, new in gained.items()
        for private in (False, True)  # Apart, since a step that names a private one is not synced.
        if (ids := tuple(i for i in new if hood.records[i].private == private))
    ]
    return steps, theme_of


def _can_join(record: Record) -> bool:
    """A rule file's lines have its headings for themes."""
    return not (record.dormant or record.is_copy)


def _sharing_a_word(hood: Neighbourhood, own: Set[str], circle: list[Near]) -> list[Near]:
    if len(circle) < FRIENDS_TO_JOIN:
        return []
    counts = Counter(word for near in circle for word in own & hood.words(near.record))
    best = min(counts, key=lambda word: (-counts[word], word), default=None)
    return [near for near in circle if best in hood.words(near.record)]
