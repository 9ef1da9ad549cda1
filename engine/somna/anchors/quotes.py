"""The words that a memory repeats from a whole file. They decide the state of its anchor."""

from collections import Counter
from collections.abc import Iterable

from somna.anchors.mentions import mentions_in
from somna.anchors.stated import SHORTEST_LONE_NUMBER, names_in, numbers_in, values_in
from somna.code.listing import is_prose
from somna.code.source import Source
from somna.code.words import words_in
from somna.store.events import Quote
from somna.text.stopwords import STOPWORDS
from somna.text.terms import terms

MOST_QUOTES = 16
REACH = 4  # How many words a value may stand after the name that it belongs to.
TINY_FILE_WORDS = 20
SHORTEST_PLAIN_WORD = 4

_SWITCHES = ("on", "off", "no", "not", "yes")


def quotes_in(text: str, source: Source) -> tuple[Quote, ...]:
    """What a memory's text and a file have in common, values first."""
    own_names = set(words_in(source.path))
    code = values_in(source.code(None))
    counts = Counter(code)
    marked = [word for word in _marked(text) if word in counts and word not in own_names]
    taken = own_names.union(marked)
    plain = [word for word in _plain(text, counts) if word not in taken]
    # In source code and in prose, an ordinary word comes and goes without meaning anything.
    is_settings = source.language.is_data if source.language else not is_prose(source.path)
    topics = {term.key for term in terms(text)}
    positions: dict[str, list[int]] = {word: [] for word in marked}
    for position, word in enumerate(code):
        if word in positions:
            positions[word].append(position)
    found = [Quote(word, beside=_label(code, positions[word], topics)) for word in marked]
    if len(code) > TINY_FILE_WORDS:
        found = [q for q in found if q.beside or not _is_short_number(q.value)]
    if is_settings:
        found = [*_settings_in(text, source.code(None), own_names), *found, *map(Quote, plain)]
    return tuple(found[:MOST_QUOTES])


def lost(quotes: Iterable[Quote], code: str) -> list[Quote]:
    """Numbers first, then the longest words, which say most."""
    values = values_in(code)
    gone = [
        quote
        for quote in quotes
        if not (_lines_with(quote, code) >= quote.times if quote.inline else _is_in(quote, values))
    ]
    return sorted(gone, key=lambda q: (not q.inline, not q.value[0].isdigit(), -len(q.value)))


def _settings_in(text: str, code: str, own_names: set[str]) -> list[Quote]:
    """Where a memory names a line's first word, what else it repeats of that line."""
    said = {*values_in(text.lower()), *_marked(text)} - {name.lower() for name in own_names}
    said -= STOPWORDS.difference(_SWITCHES)
    found = Counter(
        (value, values[0])
        for values in map(values_in, code.split("\n"))
        if values and values[0].lower() in said
        for value in dict.fromkeys(values[1:])
        if value.lower() in said
    )
    return [Quote(value, times, name, inline=True) for (value, name), times in found.items()]


def _lines_with(quote: Quote, code: str) -> int:
    lines = (values_in(line) for line in code.split("\n") if str(quote.beside) in line)
    return sum(quote.beside in values and quote.value in values for values in lines)


def _marked(text: str) -> list[str]:
    """The numbers that a text states, and the words of its names and strings."""
    quoted = (mention.name for mention in mentions_in(text) if mention.quoted)
    words = values_in(" ".join([*names_in(text), *quoted]))
    return [w for w in dict.fromkeys([*numbers_in(text), *words]) if w not in STOPWORDS]


def _plain(text: str, code: Iterable[str]) -> list[str]:
    said = {word for word in words_in(text.lower()) if len(word) >= SHORTEST_PLAIN_WORD}
    return [word for word in code if word.lower() in said and word.lower() not in STOPWORDS]


def _label(code: list[str], positions: list[int], topics: set[str]) -> str | None:
    """The name that a number stands after, if the memory speaks of that too."""
    if not code[positions[0]][0].isdigit():
        return None
    before = (
        code[position - distance]
        for distance in range(1, REACH)
        for position in positions
        if position >= distance
    )
    shared = {w: len(topics & {t.key for t in terms(w)}) for w in before if not w[0].isdigit()}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


def _is_in(quote: Quote, code: list[str]) -> bool:
    positions = [position for position, word in enumerate(code) if word == quote.value]
    if quote.beside in code:
        return any(quote.beside in code[max(at - REACH, 0) : at] for at in positions)
    return len(positions) >= quote.times


def _is_short_number(word: str) -> bool:
    return word.isdigit() and len(word) < SHORTEST_LONE_NUMBER
