"""Cut a session into threads, one matter each."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import groupby
from math import hypot, log

from somna.history.index import Index, Said
from somna.text.instructions import telling

MOST_TURNS = 8  # On each side of a match.
FEWEST_OPENING_TERMS = 3  # A shorter prompt is a reply.
MOST_WEIGHED = 60  # Terms of a turn.
SAME_MATTER = 0.2  # The cosine of two turns' terms.
LONGEST_PAUSE = 6 * 3600 * 1_000_000

Rarity = Callable[[Collection[str]], dict[str, float]]
Turn = list[Said]


def thread_of(index: Index, said: Said, rarity: Rarity) -> list[Turn]:
    """The turns around an entry that are on its matter."""
    near = index.in_turns(said.source, said.turn - MOST_TURNS, said.turn + MOST_TURNS)
    turns = [list(entries) for _, entries in groupby(near, lambda each: each.turn)]
    first = last = [turn[0].turn for turn in turns].index(said.turn)
    while first and _goes_on(turns[first - 1], turns[first : last + 1], turns[first], rarity):
        first -= 1
    while turns[last + 1 :] and _goes_on(
        turns[last + 1], turns[first : last + 1], turns[last + 1], rarity
    ):
        last += 1
    return turns[first : last + 1]


def is_same_matter(one: Iterable[Turn], other: Iterable[Turn], rarity: Rarity) -> bool:
    first, second = _weights(one, rarity), _weights(other, rarity)
    shared = sum(weight * second.get(key, 0) for key, weight in first.items())
    return shared > SAME_MATTER * hypot(*first.values()) * hypot(*second.values())


def _goes_on(turn: Turn, thread: list[Turn], later: Turn, rarity: Rarity) -> bool:
    """Whether a turn belongs with the thread beside it. `later` is the turn just after the seam."""
    typed = " ".join(said.text for said in later if said.kind == "typed")
    earlier = thread[-1] if later is turn else turn
    is_prompt = later[0].at - earlier[-1].at < LONGEST_PAUSE
    is_reply = is_prompt and len(telling(typed)) < FEWEST_OPENING_TERMS
    return is_reply or is_same_matter([turn], thread, rarity)


def _weights(turns: Iterable[Turn], rarity: Rarity) -> dict[str, float]:
    spoken = (said for turn in turns for said in turn if said.kind in ("typed", "answer", "commit"))
    counts = dict(
        Counter(key for said in spoken for key in said.keys.split()).most_common(MOST_WEIGHED)
    )
    return {key: each * (1 + log(counts[key])) for key, each in rarity(counts).items()}
