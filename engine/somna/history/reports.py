"""`history`, and what recall, `about` and the hooks quote of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from somna import clock
from somna.api.past import History
from somna.api.results import HistoryResult, Passage
from somna.errors import SomnaError, bad_field
from somna.history import excluding
from somna.history import index as history_file
from somna.history.index import GIT, Index, Said
from somna.history.outcomes import outcome
from somna.history.searching import Match, Question
from somna.history.threads import Turn, is_same_matter, thread_of
from somna.text.terms import identifier_key
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

if TYPE_CHECKING:
    from somna.encoder.model import Encoder

BEST_FLOOR = 0.5  # A hit is dropped below this share of the best.
NEAR_TIE = 0.85
FIRST_SHARE = 0.3  # Of what is left of the budget, unless it is the last hit.
MOST_FILES = 8
SETTLING = clock.DAY  # A commit this soon after a thread is taken for its own work.


def history(ws: Workspace, request: History) -> HistoryResult:
    if not request.query.strip():
        raise bad_field("invalid_input", "query", "is empty.")
    with history_file.opened(ws.project) as index, index.db.transaction(write=False):
        if ":" in request.query and (ref := excluding.spelled(request.query)):
            return HistoryResult(passages=[at_ref(ws, index, ref, request.budget)])
        found = search(ws, index, request.query, ws.model.encoder(), request.limit, request.budget)
        return HistoryResult(passages=found)


def search(
    ws: Workspace,
    index: Index,
    text: str,
    encoder: Encoder | None,
    limit: int,
    budget: int,
    is_wanted: Callable[[Match], bool] = lambda match: True,
) -> list[Passage]:
    question = Question(index, text)
    matches = [match for match in question.matches(encoder) if is_wanted(match)]
    chosen: list[tuple[Match, list[Turn]]] = []
    seen: set[object] = set()
    for match in matches:
        said = match.said
        if len(chosen) == limit or match.score <= BEST_FLOOR * matches[0].score:
            break
        if seen.isdisjoint([(said.source, said.turn), said.text]):  # A fork repeats a session.
            chosen.append((match, thread := thread_of(index, said, question.rarity)))
            seen.update((each.source, each.turn) for turn in thread for each in turn)
            seen.add(said.text)
    found = []
    for place, (match, thread) in enumerate(chosen):
        tokens = int(budget * max(FIRST_SHARE, 1 / (len(chosen) - place)))
        tokens = budget if match.said.host == GIT and place == 0 else tokens
        found.append(_passage(ws, index, match, thread, question, tokens))
        budget -= sum(estimate_tokens(quote.text) + 2 for quote in found[-1].outcome)
    rivals = [
        place
        for place, (match, thread) in enumerate(chosen)
        if match.score >= NEAR_TIE * chosen[0][0].score
        and (not place or is_same_matter(chosen[0][1], thread, question.rarity))
    ]
    order = sorted(rivals, key=lambda place: found[place].at, reverse=True)
    order += [place for place in range(len(found)) if place not in rivals]
    return [found[place] for place in order if found[place].outcome]


def at_ref(ws: Workspace, index: Index, ref: str, budget: int) -> Passage:
    where, parameters = excluding.condition(ref)
    for said in index.select(f"{where} AND kind != 'edit'", parameters, "entries.id LIMIT 1"):
        return of_entry(ws, index, said, budget)
    raise SomnaError("not_found", f"History has nothing at {ref}.")


def of_entry(ws: Workspace, index: Index, said: Said, budget: int) -> Passage:
    question = Question(index, said.text)
    thread = thread_of(index, said, question.rarity)
    return _passage(ws, index, Match(said), thread, question, budget)


def _passage(
    ws: Workspace, index: Index, match: Match, thread: list[Turn], question: Question, tokens: int
) -> Passage:
    said, end = match.said, thread[-1][-1].at
    text, quotes = outcome(thread, said, question, tokens)
    edited = (each.text for turn in thread for each in turn if each.kind == "edit")
    files = list(dict.fromkeys(edited))[:MOST_FILES]
    return Passage(
        ref=said.ref,
        source=said.host,
        at=clock.to_datetime(end),
        text=text,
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
