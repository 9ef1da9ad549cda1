"""Pick the stretches of history that are worth reading, and word the plainest as proposals."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from somna.history import failures
from somna.history.index import Index, Said
from somna.history.wording import prose
from somna.text.instructions import instructions_in, kind_of, own_words, telling
from somna.text.markdown import code_span
from somna.text.shell import is_everyday, only_looks, programs

FEWEST_TERMS = 4
FEWEST_EXPLAINING = 20  # In terms. A shorter reason for a revert says only that something broke.
LONGEST_PROMPT = 1200  # A longer one was pasted, or is a plan.
LONGEST_PROPOSAL = 900
SPAN_CHARACTERS = 150
ENTRIES_AT_ONCE = 2000

_CORRECTS = (
    r"(?i)\A\W*(?:no|nope|wrong|stop)\b[,.! ]|(?:\A|[.!,] +|\n)(?:please )?(?:don['’]?t|do not) "
    r"|\bthat['’]?s (?:not|wrong)|\byou (?:should not|shouldn['’]t|forgot|missed)\b"
    r"|\bI (?:told you|said)\b"
)
_DECIDES = (
    r"(?i)\b(?:let['’]?s|we (?:should|will|want|decided|chose)|I (?:want|prefer)|go with|keep)\b"
)
_REASON = r"(?i)\b(?:because|since|so that|otherwise|instead|rather than|the reason)\b"
_REVERTS = r"(?i)\b(?:revert|roll back|undo) (?:that|this|it|the)\b"
_CAUSE = r"(?i)\broot cause\b(?:\W{1,6}| is | was )\S"
_OF_A_REVERT = r'(?im)^\W*(?:this reverts (?:commit|pr)\b|reverts? (?:"|\S*#\d)).*'
_FOR_NOW = r"(?i)\b(?:until|temporar|for now)"
_WENT_WRONG = (
    r"(?i)\b(?:because|caus|br[oe]a?k|fail|regress|insufficient|leak|crash|hang|panic|side.effect)"
)


class Proposal(NamedTuple):
    text: str
    kind: str


class Stretch(NamedTuple):
    said: Said
    reason: str
    proposals: tuple[Proposal, ...] = ()  # What can be said of it with no model.
    is_users: bool = False  # The user's own words made it worth reading.


def stretches(index: Index, after: int, source: int | None = None) -> Iterator[Stretch]:
    """One for each turn or commit that has one, in the order read, from after an entry."""
    where = "entries.id > ? AND (kind IN ('typed', 'answer', 'commit') OR sign IS NOT NULL)"
    where += "" if source is None else f" AND source = {source:d}"
    while entries := index.select(where, [after], f"entries.id LIMIT {ENTRIES_AT_ONCE}"):
        for _, turn in groupby(entries, lambda said: (said.source, said.turn)):
            if found := list(filter(None, (_stretch(index, said) for said in turn))):
                proposals = tuple(proposal for each in found for proposal in each.proposals)
                yield Stretch(
                    found[-1].said, found[0].reason, proposals, found[0].said.kind == "typed"
                )
        after = entries[-1].id


def is_correction(typed: str) -> bool:
    words = own_words(typed)
    return len(words) <= LONGEST_PROMPT and bool(re.search(_CORRECTS, words))


def _stretch(index: Index, said: Said) -> Stretch | None:
    match said.kind:
        case "typed":
            return _of_prompt(said)
        case "command":
            return _of_failure(index, said)
        case "commit" if said.text.lower().startswith("revert"):
            return _of_revert(said)
        case "answer" if re.search(_CAUSE, said.text):
            return Stretch(said, "a cause was found")
    return None


def _of_revert(said: Said) -> Stretch | None:
    """Most say nothing beyond what they revert. One that says what went wrong marks a dead end."""
    subject, _, body = said.text.partition("\n")
    reason = " ".join(re.sub(_OF_A_REVERT, "", prose(body)).split())
    if len(telling(reason)) < FEWEST_TERMS:
        return None
    text = f"{subject.rstrip('.')}. {reason}"
    is_lasting = len(telling(reason)) >= FEWEST_EXPLAINING and not re.search(_FOR_NOW, reason)
    is_plain = is_lasting and re.search(_WENT_WRONG, reason) and len(text) <= LONGEST_PROPOSAL
    return Stretch(said, "a revert", (Proposal(text, "decision"),) if is_plain else ())


def _of_prompt(said: Said) -> Stretch | None:
    words = own_words(said.text)
    if found := instructions_in(words):
        proposals = tuple(Proposal(text, kind_of(text)) for text in found)
        return Stretch(said, "a standing instruction", proposals)
    fewest = 1 if is_correction(words) else FEWEST_TERMS
    if len(words) > LONGEST_PROMPT or len(telling(words)) < fewest:
        return None
    statements = re.sub(r"[^.!?\n]*\?", "", words)
    reasons = {
        "the user corrected the agent": is_correction(statements),
        "a decision with its reason": re.search(_DECIDES, statements)
        and re.search(_REASON, statements),
        "a revert": re.search(_REVERTS, words),
    }
    return next((Stretch(said, reason) for reason, holds in reasons.items() if holds), None)


def _of_failure(index: Index, said: Said) -> Stretch | None:
    """A slip of the agent's is worth keeping only once another session has made it too."""
    if only_looks(said.text) or not (steps := failures.steps_after(index, said)):
        return None
    same = failures.fixes(index, said.text, said.error or "")
    cured = {fix.failure.source: fix.failure.id for fix in same}
    is_one_off = is_everyday(said.text) or not programs(steps[-1]) <= programs(said.text)
    if len(cured) < 2 or said.id != max(cured.values()) or is_one_off:
        return Stretch(said, "a failure and its fix")
    parts = said.text, (said.error or "").partition("\n")[0], *steps
    failed, error, *cure = (code_span(part, SPAN_CHARACTERS) for part in parts)
    text = f"When {failed} fails with {error}, this works: {', then '.join(cure)}."
    return Stretch(said, "a failure that recurs", (Proposal(text, "gotcha"),))
