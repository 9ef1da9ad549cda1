"""`history`, and what recall, `about` and the hooks quote of it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from somna import clock
from somna.api.past import History
from somna.api.quoting import GIT
from somna.api.results import HistoryHit, HistoryResult, Passage
from somna.errors import SomnaError, bad_field
from somna.history import excluding
from somna.history import index as history_file
from somna.history.index import Index, Said, whole_ref
from somna.history.outcomes import outcome
from somna.history.searching import Match, Question
from somna.history.threads import Turn, is_same_matter, thread_of
from somna.text.instructions import telling
from somna.text.terms import identifier_key
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

if TYPE_CHECKING:
    from somna.encoder.model import Encoder

BEST_FLOOR = 0.5  # A hit is dropped below this share of the best.
NEAR_TIE = 0.85
FIRST_SHARE = 0.3  # Of what is left of the budget, unless it is the last hit.
MOST_FILES = 8
FEWEST_EXPLAINING = 5  # In terms.
SETTLING = clock.DAY  # A commit this soon after a thread is taken for its own work.


class _Hit(NamedTuple):
    match: Match
    thread: list[Turn]

    @property
    def ended(self) -> int:
        return self.thread[-1][-1].at


def history(ws: Workspace, request: History) -> HistoryResult:
    if not request.query.strip():
        raise bad_field("invalid_input", "query", "is empty.")
    with history_file.opened(ws.project) as index, index.db.transaction(write=False):
        if ":" in request.query and (ref := excluding.spelled(request.query)):
            found = [at_ref(ws, index, ref, request.budget)]
        else:
            encoder = ws.model.encoder()
            found = search(ws, index, request.query, encoder, request.limit, request.budget)
    hits = [HistoryHit(passage=each, score=each.score) for each in found]
    return HistoryResult(hits=hits, confident=any(not each.weak for each in found), passages=found)


def search(
    ws: Workspace, index: Index, text: str, encoder: Encoder | None, limit: int, budget: int
) -> list[Passage]:
    question = Question(index, text)
    hits = _threads(index, question, question.matches(encoder), limit)
    return _quoted(ws, index, question, hits, budget)


def surest(ws: Workspace, index: Index, text: str, session: str, budget: int) -> list[Passage]:
    """Two hits of other sessions: in the same budget, they hold the answer more often than one."""
    question = Question(index, text)
    sure = [
        match
        for match in question.matches(ws.model.encoder())
        if match.is_sure and match.said.name != session
        if match.said.kind != "commit" or _explains(match.said.text)
    ]
    return _quoted(ws, index, question, _threads(index, question, sure, 2), budget)


def _explains(message: str) -> bool:
    """A subject, or a list of subjects, says only what the code shows."""
    body = re.sub(r"(?m)^[*-] .*|\w+://\S+", "", message.partition("\n")[2])
    return len(telling(body)) >= FEWEST_EXPLAINING


def _threads(index: Index, question: Question, matches: list[Match], limit: int) -> list[_Hit]:
    hits: list[_Hit] = []
    seen: set[object] = set()
    for match in matches:
        said = match.said
        if len(hits) == limit or match.score <= BEST_FLOOR * matches[0].score:
            break
        if seen.isdisjoint([(said.source, said.turn), said.text]):  # A fork repeats a session.
            hits.append(_Hit(match, thread := thread_of(index, said, question.rarity)))
            seen.update((each.source, each.turn) for turn in thread for each in turn)
            seen.add(said.text)
    return hits


def _rivals(hits: list[_Hit], question: Question) -> list[_Hit]:
    """The first, and those on its matter that score alike."""
    return hits[:1] + [
        hit
        for hit in hits[1:]
        if hit.match.score >= NEAR_TIE * hits[0].match.score
        and is_same_matter(hits[0].thread, hit.thread, question.rarity)
    ]


def _quoted(
    ws: Workspace, index: Index, question: Question, hits: list[_Hit], budget: int
) -> list[Passage]:
    """The better hits get more of the budget, but among rivals the later one leads."""
    found = []
    for place, hit in enumerate(hits):
        tokens = int(budget * max(FIRST_SHARE, 1 / (len(hits) - place)))
        tokens = budget if hit.match.said.host == GIT and place == 0 else tokens
        found.append(_passage(ws, index, hit, question, tokens))
        budget -= sum(estimate_tokens(quote.text) + 2 for quote in found[-1].outcome)
    rivals = sorted(_rivals(hits, question), key=lambda hit: hit.ended, reverse=True)
    order = dict.fromkeys(map(hits.index, rivals + hits))
    return [found[place] for place in order if found[place].outcome]


def at_ref(ws: Workspace, index: Index, ref: str, budget: int) -> Passage:
    where, parameters = excluding.condition(ref)
    for said in index.select(f"{where} AND kind != 'edit'", parameters, "entries.id LIMIT 1"):
        return of_entry(ws, index, said, budget)
    raise SomnaError("not_found", f"History has nothing at {ref}.")


def of_entry(ws: Workspace, index: Index, said: Said, budget: int) -> Passage:
    question = Question(index, said.text)
    thread = thread_of(index, said, question.rarity)
    return _passage(ws, index, _Hit(Match(said), thread), question, budget)


def _passage(ws: Workspace, index: Index, hit: _Hit, question: Question, tokens: int) -> Passage:
    match, thread = hit
    said, end = match.said, hit.ended
    best, quotes = outcome(thread, said, question, tokens)
    edited = (each.text for turn in thread for each in turn if each.kind == "edit")
    files = list(dict.fromkeys(edited))[:MOST_FILES]
    return Passage(
        ref=whole_ref(said.host, said.name, said.turn),
        source=said.host,
        at=clock.to_datetime(end),
        text="\n".join(f"{quote.who}: {quote.text}" for quote in quotes),
        match=best,
        outcome=quotes,
        files=files,
        changed=_changed(index, files, end + (0 if said.host == GIT else SETTLING)),
        undone=_undone(ws, index, said) if said.host == GIT else None,
        score=round(match.score, 4),
        weak=match.is_weak,
    )


def _changed(index: Index, files: Iterable[str], since: int) -> list[str]:
    sql = """SELECT 1 FROM entries JOIN sources ON sources.id = source
        WHERE kind = 'edit' AND text = ? AND at > ? AND host = ? LIMIT 1"""
    return [file for file in files if index.db.value(sql, [file, since, GIT])]


def _undone(ws: Workspace, index: Index, commit: Said) -> str | None:
    checkout = ws.view.checkout
    if not checkout.reached([commit.name]):
        return "not in this checkout's history"
    for said in index.with_ids(index.matching([identifier_key(commit.name)], MOST_FILES)):
        is_revert = said.host == GIT and f"reverts commit {commit.name}" in said.text
        if is_revert and not _undone(ws, index, said):
            return f"reverted by {said.ref}"
    return None
