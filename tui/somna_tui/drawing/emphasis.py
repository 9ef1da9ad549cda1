"""Make words stand out: those that a question matched, and those in which two texts differ."""

import re
from difflib import SequenceMatcher

from textual.content import Content

from somna import Hit
from somna.text.scripts import UNSPACED
from somna.text.terms import terms
from somna_tui.drawing.lines import text
from somna_tui.drawing.memories import Marker

MATCHED = "bold underline $text-accent"
REMOVED = "bold underline $text-error on $error 20%"
ADDED = "bold underline $text-success on $success 20%"
COMPARED_CHARACTERS = 4000

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|\S")
_PLAIN_PART = r"(?<![a-z]){}(?![a-z])"  # A part of `snake_case` or `camelCase` counts too.


def matched_by(hit: Hit | None) -> Marker:
    matches = hit.explanation.matches if hit and hit.explanation else ()
    keys = {term.key for match in matches for term in terms(match.found)}

    def mark(line: Content) -> Content:
        found = {term.source for term in terms(line.plain) if term.key in keys} if keys else ()
        for word in found:
            pattern = _PLAIN_PART if word[0].islower() else "{}(?![a-z])"
            line = line.highlight_regex(pattern.format(re.escape(word)), style=MATCHED)
        return line

    return mark


def differences(first: str, second: str) -> tuple[Content, Content]:
    old, new = (text(_start(each)) for each in (first, second))
    before, after = (list(_WORD.finditer(each.plain)) for each in (old, new))
    was, now = ([word[0].casefold() for word in side] for side in (before, after))
    for action, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes():
        if action != "equal":
            old, new = _marked(old, before[a:b], REMOVED), _marked(new, after[c:d], ADDED)
    return old, new


def _marked(whole: Content, run: list[re.Match[str]], style: str) -> Content:
    return whole.stylize(style, run[0].start(), run[-1].end()) if run else whole


def _start(whole: str) -> str:
    return whole[:COMPARED_CHARACTERS].strip() + ("…" if len(whole) > COMPARED_CHARACTERS else "")
