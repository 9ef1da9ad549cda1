"""Choose the memories that deserve a few tokens.

Nothing here depends on the day, so the choice stays the same until the memory changes.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from somna.api.limits import TEXT_CHARACTERS
from somna.api.results import Memory
from somna.briefing.repeats import wordings_of
from somna.reading import current
from somna.reading.presenting import present_one
from somna.reading.view import Located
from somna.store import themes
from somna.store.database import Store
from somna.store.events import USUAL_IMPORTANCE
from somna.store.records import Record
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

SHORTEST_LINE_TOKENS = 8
SPARE_CANDIDATES = 40
MOST_MISFITS = 5  # After so many lines that are too long, the budget counts as spent.
ALIKE = 0.6  # Of two texts that share more of their words than this, one goes last.
MOST_OF_A_THEME = 2
MOST_OF_A_HEADING = 4  # Of a rule file.
GENERAL_KINDS = ("convention", "preference", "command", "goal")


class Choice(NamedTuple):
    lines: dict[str, str]  # By id: the pinned, and then the rest from the oldest on.
    omitted: int
    tokens: int


def choose(
    ws: Workspace,
    stores: Sequence[Store],
    budget: int,
    line_of: Callable[[Memory, int | None], str | None],
    *,
    shared: bool = False,
    only_pinned: bool = False,
    without: Collection[str] = (),
    most_of_symbols: int | None = None,
    first: Sequence[Located] = (),
) -> Choice:
    """With `shared`, private memories are left out, as are the ids in `without`.

    `line_of` takes a memory and the length to cut it at, and returns `None` to skip it.
    `most_of_symbols` limits the notes that matter only to someone at work on certain symbols.
    The memories in `first` are tried before all others.
    """
    view, count = ws.view, budget // SHORTEST_LINE_TOKENS + SPARE_CANDIDATES
    ranked = (
        m for s in stores for m in current.worthiest(view, s, count, shared=shared, without=without)
    )
    merged = sorted(ranked, key=lambda memory: memory.record.rank, reverse=True)
    candidates = [memory for memory in merged if memory.record.pinned or not only_pinned]
    left_out = {memory.record.id for memory in first}
    if most_of_symbols is not None:
        narrow = [memory.record.id for memory in candidates if _is_of_symbols(memory.record)]
        left_out.update(narrow[most_of_symbols:])
    candidates = [memory for memory in candidates if memory.record.id not in left_out]
    wordings, told = wordings_of(candidates, ws.model.stored()), set[str | None]()
    taken: list[tuple[Located, str]] = []
    tokens = misfits = 0
    for memory in chain(first, _varied(candidates, stores)):
        if misfits == MOST_MISFITS or budget - tokens < SHORTEST_LINE_TOKENS:
            break
        rule = wordings.get(memory.record.id)
        if rule and rule in told and not memory.record.pinned:
            continue
        if line := _line(present_one(view, memory), line_of, budget - tokens):
            cost = estimate_tokens(f"{line}\n")
            if tokens + cost <= budget:
                taken.append((memory, line))
                told.add(rule)
                tokens += cost
            else:
                misfits += 1
    taken.sort(key=lambda each: (not each[0].record.pinned, each[0].record.place_in_log))
    total = sum(
        current.count(view, s, dormant=d, shared=shared, without=without)
        for s in stores
        for d in (False, True)
    )
    return Choice({m.record.id: line for m, line in taken}, total - len(taken), tokens)


def _is_of_symbols(record: Record) -> bool:
    seen = [tie.sightings[-1] for tie in record.ties.values()]
    is_stressed = record.pinned or record.importance > USUAL_IMPORTANCE
    is_general = is_stressed or record.kind in GENERAL_KINDS
    return bool(seen) and not is_general and all(s.symbol and s.kind != "key" for s in seen)


def _line(
    memory: Memory, line_of: Callable[[Memory, int | None], str | None], room: int
) -> str | None:
    """A pinned memory is cut only if there is no room for all of it."""
    whole = (
        line_of(memory, TEXT_CHARACTERS) if memory.pinned and len(memory.text) < 4 * room else None
    )
    return whole if whole and estimate_tokens(f"{whole}\n") <= room else line_of(memory, None)


def _varied(candidates: Sequence[Located], stores: Sequence[Store]) -> Iterator[Located]:
    """Best first, except that those which add little to what came before go last."""
    ids = [memory.record.id for memory in candidates]
    theme_of = {i: t for store in stores for i, t in themes.of_memories(store.db, ids).items()}
    seen: list[set[str]] = []
    of_theme: Counter[str | None] = Counter()
    later = []
    for memory in candidates:
        words = set(re.findall(r"\w+", memory.record.text[:400].casefold()))
        is_rule = memory.record.rule_file is not None
        theme = memory.record.title if is_rule else theme_of.get(memory.record.id)
        most = MOST_OF_A_HEADING if is_rule else MOST_OF_A_THEME
        is_more_of_the_same = (theme and of_theme[theme] >= most) or any(
            len(words & other) > ALIKE * len(words | other) for other in seen
        )
        if is_more_of_the_same and not memory.record.pinned:
            later.append(memory)
        else:
            seen.append(words)
            of_theme[theme] += 1
            yield memory
    yield from later
