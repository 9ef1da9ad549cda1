"""The identifiers in the code around what a memory describes. Recall finds the memory by them."""

from somna.code.source import Source
from somna.text.places import leaf
from somna.text.secrets import find_secret
from somna.text.terms import identifiers, terms

MOST_NAMES = 32
MOST_LINES = 20_000
LINE_CHARACTERS = 300
REACH = 6  # How many lines away a shared word still counts.
SHORTEST_STEM = 3


def nearby_names(text: str, source: Source, symbol: str | None) -> tuple[str, ...]:
    """Those on the lines that share most words with the text come first.

    A password is often shaped like an identifier, so only what parses as a name or a key is kept.
    """
    if not (source.language and (outline := source.outline)):
        return ()
    if source.language.is_data:
        known = set(map(leaf, outline.definitions))
    else:
        known = outline.shape(symbol).names if symbol else outline.names
    code = source.code(symbol) if symbol else source.text
    lines = [line[:LINE_CHARACTERS] for line in code.split("\n", MOST_LINES)[:MOST_LINES]]
    lowered = [line.lower() for line in lines]
    stems = {term.key for term in terms(text[:2000]) if len(term.key) >= SHORTEST_STEM}
    closeness = [0.0] * len(lines)
    for stem in sorted(stems):
        holders = [number for number, line in enumerate(lowered) if stem in line]
        for number in holders:
            for near in range(max(number - REACH + 1, 0), min(number + REACH, len(lines))):
                closeness[near] += (REACH - abs(near - number)) / len(holders)
    names: dict[str, None] = {}
    for number in sorted(range(len(lines)), key=lambda number: -closeness[number]):
        found = [name for name in identifiers(lines[number]) if name in known]
        if found and not find_secret(lines[number]):
            names |= dict.fromkeys(found)
        if len(names) >= MOST_NAMES:
            break
    return tuple(names)[:MOST_NAMES]
