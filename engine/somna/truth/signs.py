"""Commits that say outright that they end what a memory says, however little their diff shows."""

import re

from somna.code.commits import FileChange
from somna.code.words import words_in
from somna.text.statements import absent_in, counted_in, is_absolute
from somna.text.terms import part_keys
from somna.text.tools import jobs_of

_ADDS = re.compile(r"(?i)^(?:feat\b|(?:\S+: )?(?:add|support|implement|introduce|allow|enable))")
_SWAPS = re.compile(r"(?i)\b(?:replac|switch|migrat|mov(?:e|ing) .*\bto\b|drop)")


def is_announced(text: str, subject: str, changes: list[FileChange], rare: frozenset[str]) -> bool:
    """`rare` are the keys of those words of the text that few other memories have."""
    absent, adds = _keys(" ".join(absent_in(text))) & rare, _ADDS.match(subject)
    new_files = " ".join(
        c.path.rpartition("/")[2] for c in changes if c.blobs[1] and not c.blobs[0]
    )
    if absent & _keys(new_files) or (
        adds and (absent | _keys(counted_in(text)) & rare) & _keys(subject)
    ):
        return True
    own, named = (
        {w.lower(): jobs for w in words_in(each) if (jobs := jobs_of(w))}
        for each in (text, subject)
    )
    has_rival = any(
        jobs & named[tool] for jobs in own.values() for tool in named.keys() - own.keys()
    )
    return has_rival and bool(_SWAPS.search(subject) or (adds and is_absolute(text)))


def _keys(text: str) -> frozenset[str]:
    return frozenset().union(*map(part_keys, words_in(text)))
