"""Choose what to quote of a thread: what was asked, what the user ruled, and how it ended."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from somna.api.results import Quote
from somna.history.index import Said
from somna.history.meaning import SHORTEST_ANSWER
from somna.history.searching import Question
from somna.history.threads import Turn
from somna.history.wording import passages
from somna.text.inert import excerpt
from somna.text.instructions import telling
from somna.text.terms import terms
from somna.text.tokens import estimate_tokens

WHO = {"typed": "user", "answer": "agent"}
# What a passage gains, beside the share of the question that it holds.
GAINS = {
    "entry": 0.5,  # Times the share that its whole entry holds.
    "before": 0.3,  # Times the share of the passage before it, which may be its lead-in.
    "typed": 0.25,
    "last word": 0.2,
    "start": 0.1,
    "cause": 0.15,
    "earlier": -0.15,
    "aside": -0.3,
}
MOST_RULINGS = 1
MOST_PASSAGES = 600

_SUBJECT = r"\A[^\n]*[^\n.!?:](?=\n\n)"
_CAUSE = (
    r"(?i)\b(?:because|root cause|the (?:cause|fix|bug|issue|problem|reason)|instead|rather than"
    r"|decided|no longer|reverted|so that|now (?:uses?|returns?)|removed)\b"
)


class _Part(NamedTuple):
    said: Said
    number: int  # Within its entry.
    text: str
    coverage: float


def outcome(
    thread: list[Turn], match: Said, question: Question, tokens: int
) -> tuple[str, list[Quote]]:
    """The passage that matches best, and the quotations that fit a budget, in their order."""
    parts = list(_parts(thread, match, question))[:MOST_PASSAGES]
    own = [part for part in parts if part.said.id == match.id] or parts
    if not own:
        return "", []
    best = max(own, key=lambda part: part.coverage)
    is_commit = match.kind == "commit"
    wanted = parts if is_commit else _ranked(thread, parts, best, question)
    chosen = set()
    for part in dict.fromkeys(wanted):
        if (cost := estimate_tokens(part.text) + 2) <= tokens:
            tokens -= cost
            chosen.add(part)
    entries = groupby(parts, lambda part: part.said)
    quotes = [
        (said, _joined([p.text if p in chosen else "" for p in its])) for said, its in entries
    ]
    return best.text, [Quote(who=WHO.get(s.kind, s.kind), text=text) for s, text in quotes if text]


def _parts(thread: list[Turn], match: Said, question: Question) -> Iterator[_Part]:
    for said in (said for turn in thread for said in turn):
        texts: list[str] = []
        if said.kind == "command" and said.id == match.id:
            ending = "passed." if said.error is None else f"failed: {said.error}"
            texts = [excerpt(f"`{excerpt(said.text, 200)}` {ending}", 500)]
        elif said.kind in WHO or said.kind == "commit" or said.id == match.id:
            text = re.sub(_SUBJECT, r"\g<0>.", said.text) if said.kind == "commit" else said.text
            texts = list(passages(text, is_agents=said.kind == "answer"))
        if said.kind == "answer" and said.id != match.id and len(telling(" ".join(texts))) < 2:
            continue  # Such as "Good idea."
        for number, text in enumerate(texts):
            yield _Part(said, number, text, question.coverage(term.key for term in terms(text)))


def _ranked(thread: list[Turn], parts: list[_Part], best: _Part, question: Question) -> list[_Part]:
    """The last word and the user's ruling come early, so that no rejected idea stands alone."""
    answers = [
        [s.id for s in turn if s.kind == "answer" and len(s.text) >= SHORTEST_ANSWER]
        for turn in thread
    ]
    last_words = [ids[-1] for ids in answers if ids]
    entries = {p.said.id: question.coverage(p.said.keys.split()) for p in parts if not p.number}
    scores = {}
    for before, part in zip([best, *parts], parts, strict=False):
        said = part.said
        signs = {
            "entry": entries[said.id],
            "before": before.coverage if part.number or before.said.kind == "typed" else 0,
            "typed": _is_ruling(part),
            "last word": said.id in last_words,
            "start": not part.number,
            "cause": bool(re.search(_CAUSE, part.text)),
            "earlier": said.turn < best.said.turn,
            "aside": said.kind == "answer"
            and len(said.text) < SHORTEST_ANSWER
            and len(last_words) > 0,
        }
        scores[part] = part.coverage + sum(GAINS[name] * sign for name, sign in signs.items())
    ending = [part for part in parts if part.said.id in last_words[-1:] and not part.number]
    ranked = sorted(parts, key=lambda part: -scores[part])
    rulings = [part for part in ranked if _is_ruling(part) and part.said.turn >= best.said.turn]
    return [ranked[0], *ending, *rulings[:MOST_RULINGS], best, *ranked]


def _is_ruling(part: _Part) -> bool:
    """The user says something of substance, and does not just ask."""
    is_typed = part.said.kind == "typed" and not part.number
    return is_typed and len(telling(re.sub(r"[^.!?]*\?", "", part.text))) > 1


def _joined(texts: list[str]) -> str:
    """An empty text is one that was left out."""
    runs = [" ".join(run) if is_kept else "…" for is_kept, run in groupby(texts, bool)]
    return " ".join(runs) if any(texts) else ""
