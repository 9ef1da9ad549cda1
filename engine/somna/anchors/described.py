"""Find the lines of a symbol or file that a memory describes."""

from collections import Counter
from functools import cached_property, lru_cache

from somna.anchors import stated
from somna.anchors.edits import line_mark, tokens_of
from somna.code.words import words_in
from somna.store.events import Passage
from somna.text.places import Place
from somna.text.secrets import find_secret
from somna.text.statements import closed_lists
from somna.text.terms import terms

READ_CHARACTERS = 2000
MOST_LINES_READ = 20_000
LONGEST_LINE = 300
MOST_DESCRIBED = 4  # Besides the lines that hold a stated value or a list's member.
MOST_KEPT = 24
FEW_LINES = 6  # In so little code, one shared word is no chance.
BEST_SHARE = 0.6
CONTEXT = 3


class Claim:
    """What a memory says of one place, apart from naming it."""

    def __init__(self, text: str, place: Place) -> None:
        self.text, self._own = text[:READ_CHARACTERS], set(words_in(place.symbol or ""))
        names = stated.names_in(self.text)
        self._place, self._paths = place, [name for name in names if _leads_to(name, place)]
        self._names_symbol = bool(place.symbol) and any(place.name in words_in(n) for n in names)
        others = (n for n in names if n not in self._paths and not self._own >= set(words_in(n)))
        self.stated = [*stated.numbers_in(self.text), *others]

    @property
    def is_named(self) -> bool:
        """Whether the text names the place, and did not only cite it or name a literal in it."""
        return self._names_symbol or bool(self._paths)

    def outdated_name(self, now: Place) -> str | None:
        """The name or path that the text gives for the place, if it no longer has that."""
        if self._names_symbol and now.name != self._place.name:
            return self._place.name
        return next((path for path in self._paths if not _leads_to(path, now)), None)

    @cached_property
    def keys(self) -> frozenset[str]:
        prose = self.text
        for path in self._paths:
            prose = prose.replace(path, " ")
        return self._keys_in(prose)

    @cached_property
    def members(self) -> frozenset[str]:
        """The words of its closed lists."""
        return self._keys_in(" ".join(closed_lists(self.text)))

    def shared_with(self, code: str) -> frozenset[str]:
        return self.keys & self._keys_in(code)

    def stated_in(self, code: str) -> list[str]:
        return [item for item in self.stated if stated.holds(code, item)]

    def _keys_in(self, text: str) -> frozenset[str]:
        return frozenset().union(*(_keys_of(w) for w in words_in(text) if w not in self._own))


def passages_in(claim: Claim, code: str) -> tuple[Passage, ...]:
    """The described lines, each among the hashes of its neighbours."""
    lines = [
        line for line in code.split("\n", MOST_LINES_READ)[:MOST_LINES_READ] if tokens_of(line)
    ]
    described = [at for at in _described(claim, lines) if not find_secret(lines[at])][:MOST_KEPT]
    around = {near for at in described for near in range(at - CONTEXT, at + CONTEXT + 1)}
    passages: list[list[str | int]] = []
    for at in sorted(around.intersection(range(len(lines)))):
        if not passages or at - 1 not in around:
            passages.append([])
        passages[-1].append(lines[at].strip() if at in described else line_mark(lines[at]))
    return tuple(map(tuple, passages))


def _described(claim: Claim, lines: list[str]) -> list[int]:
    """The best first. A word that few lines hold counts for more."""
    short = {at: line for at, line in enumerate(lines) if len(line) <= LONGEST_LINE}
    items = claim.stated_in("\n".join(short.values()))
    held = {at: [item for item in items if stated.holds(line, item)] for at, line in short.items()}
    shared = {
        at: claim.shared_with(line).union(filter(stated.is_number, held[at]))
        for at, line in short.items()
    }
    counts = Counter(key for keys in shared.values() for key in keys)
    scores = {
        at: sum(counts[key] ** -0.5 for key in sorted(keys)) for at, keys in shared.items() if keys
    }
    ranked = sorted(scores, key=lambda at: -scores[at])
    telling = [at for at in ranked if len(shared[at]) > 1 or len(lines) <= FEW_LINES]
    best = [at for at in telling if scores[at] >= BEST_SHARE * scores[telling[0]]]
    stating = [
        at
        for item in items
        for at in [
            at for at in (ranked if _stands_alone(item, lines) else telling) if item in held[at]
        ][:1]
    ]
    listing = [at for at in ranked if any(counts[key] <= 2 for key in shared[at] & claim.members)]
    listing = [
        at for at in listing if any(0 < abs(at - other) <= CONTEXT for other in listing[:MOST_KEPT])
    ]
    return list(dict.fromkeys([*stating, *best[:MOST_DESCRIBED], *listing]))


def _leads_to(path: str, place: Place) -> bool:
    return f"/{place.path}".endswith(f"/{path.removeprefix('./').rstrip('/')}")


def _stands_alone(item: str, lines: list[str]) -> bool:
    is_string = any(f'"{item}"' in line or f"'{item}'" in line for line in lines)
    return is_string or stated.is_distinctive(item)


@lru_cache(maxsize=1 << 14)
def _keys_of(word: str) -> frozenset[str]:
    return frozenset(term.key for term in terms(word) if not term.whole and term.word)
