"""The identifiers in the code around what a memory describes. Recall finds the memory by them."""

import re

from somna.code.languages import Language
from somna.text.secrets import find_secret
from somna.text.terms import identifiers, terms

MOST_NAMES = 32
MOST_LINES = 20_000
LINE_CHARACTERS = 300
REACH = 6  # How many lines away a shared word still counts.
SHORTEST_STEM = 3


def nearby_names(text: str, code: str, language: Language | None) -> tuple[str, ...]:
    """Those on the lines that share most words with the text come first, comments included."""
    lines = [line[:LINE_CHARACTERS] for line in code.split("\n", MOST_LINES)[:MOST_LINES]]
    lowered = [line.lower() for line in lines]
    stems = {term.key for term in terms(text[:2000]) if len(term.key) >= SHORTEST_STEM}
    closeness = [0.0] * len(lines)
    for stem in sorted(stems):
        holders = [number for number, line in enumerate(lowered) if stem in line]
        for number in holders:
            for near in range(max(number - REACH + 1, 0), min(number + REACH, len(lines))):
                closeness[near] += (REACH - abs(near - number)) / len(holders)
    has_bare_values = language is None or language.is_data or language.name == "bash"
    names: dict[str, None] = {}
    for number in sorted(range(len(lines)), key=lambda number: -closeness[number]):
        # A password is often shaped like an identifier, so no value is read.
        line = lines[number]
        found = identifiers(re.split("[=:]", line)[0] if has_bare_values else line)
        if found and not find_secret(line):
            names |= dict.fromkeys(found)
        if len(names) >= MOST_NAMES:
            break
    return tuple(names)[:MOST_NAMES]
