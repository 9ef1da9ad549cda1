"""What the status of a decision record says: whether it holds, and what it replaces."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from somna.exchange.formats.item import Link
from somna.store.edges import RELATES_TO, SUPERSEDES
from somna.text.spaces import plain_spaces

Standing = Literal["accepted", "proposed", "superseded", "ended"]

LONGEST_LINE = 500

_WORDS: dict[Standing, str] = {
    "superseded": r"super[sc]eded|replaced|obsoleted by",
    "ended": r"deprecated|rejected|obsolete|withdrawn|abandoned|declined|retired|reverted"
    r"|cancell?ed|dead|archived|not accepted",
    "proposed": r"proposed|proposal|draft|pending|(?:in |under )?(?:review|discussion)|open|wip|rfc"
    r"|deferred|postponed|on hold|not yet|tbd",
    "accepted": r"accepted|approved|adopted|decided|implemented|active|final|agreed|done",
}
_STANDING = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _WORDS.items()))
_ANY_LINK = re.compile(r"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\([^()]*\)")
_SUCCESSION = re.compile(
    r"(?i)\b(?:(?P<by>(?:super[sc]eded|replaced|obsoleted)\b[^\[;]{0,30}?\b(?:by|with))"
    r"|super[sc]edes|replaces)\b"
)
_LEAD = re.compile(
    r"[^a-z]*+(?:(?:and|then|now|later|this (?:adr|decision) (?:is|was|has been)) )*"
)
_ASIDE = re.compile(r"(?i)\b(?:see|amend\w+|relate\w+)\b(?![^\[(]*[\])])")
_IN_PART = re.compile(r"(?i)\bpart(?:ial|ially|ly|s)?\b")
_TARGET = re.compile(
    r"(?i)\[\[([^\[\]]+)\]\]|\[([^\[\]]*)\]\(([^()]*)\)|(?<![\w-])([\w-]+\.md)"
    r"|(?:\bADR[ _#-]*|^[\s:*_#]*|, |\band )(\d{1,5})\b(?!-\d)"
)
_STATUS_LINE = re.compile(r"(?im)^[ >*_+-]*+status[*_ ]*+:(.*)")


def standing(status: str) -> Standing | None:
    """A status may be a log, so its last word counts. Commentary in it does not."""
    found: list[Standing] = []
    for line in _lines(status):
        words = re.sub(r"~~[^~]*~~", "", _ANY_LINK.sub("", line)).lower().replace("_", " ")
        for clause in re.split(r"[,;:(]|\. |->|→| [-—] ", words):
            word = _STANDING.search(clause)
            if word is None or (found and not _LEAD.fullmatch(clause[: word.start()])):
                continue
            said = next(name for name in _WORDS if word[name])
            if said in ("superseded", "ended") and _IN_PART.search(clause):
                said = "accepted"
            if said != "proposed" or not found:
                found.append(said)
    return "superseded" if "superseded" in found else found[-1] if found else None


def has_ended(text: str) -> bool:
    """Whether a section's `Status:` line starts by saying that it no longer holds."""
    line = _STATUS_LINE.search(text)
    start = line[1].lstrip(" *_").lower() if line else ""
    return bool(_STANDING.match(start)) and standing(start) in ("superseded", "ended")


def successions(status: str) -> Iterator[Link]:
    for line in _lines(status):
        verbs = list(_SUCCESSION.finditer(line))
        relation = RELATES_TO if _IN_PART.search(_ANY_LINK.sub("", line)) else SUPERSEDES
        for verb, end in zip(verbs, [*(v.start() for v in verbs[1:]), None], strict=False):
            clause = _ASIDE.split(line[verb.end() : end])[0]
            yield from (Link(relation, name, bool(verb["by"])) for name in targets(clause))


def targets(words: str) -> list[str]:
    """The records that some words name: each by its file's name, or as `ADR 7`."""
    found = []
    for wiki, label, address, file, number in _TARGET.findall(words):
        name = re.split("[#?]", unquote(address))[0].rstrip("/").rpartition("/")[2]
        name = re.sub(r"\.(?:mdx?|markdown|html)$", "", name or file) or label
        found.append(f"ADR {int(number)}" if number else wiki.partition("|")[0] or name)
    return list(filter(None, found))


def _lines(status: str) -> list[str]:
    return [line[:LONGEST_LINE] for line in plain_spaces(status).split("\n")]
