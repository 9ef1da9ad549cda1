"""Add history to what recall and `about` find."""

from contextlib import suppress

from msgspec.structs import asdict, replace

from somna.anchors import targets
from somna.api.reads import About, Recall
from somna.api.results import MemoriesResult, Passage, RecallResult
from somna.errors import SomnaError
from somna.history import index as history_file
from somna.workspace import Workspace

FALLBACK_HITS, FALLBACK_TOKENS = 2, 900
MOST_OF_A_FILE, TOKENS_EACH = 5, 250
MOST_WEIGHED = 200

_PLAIN = {"query", "limit", "task", "file", "explain"}


def recall(ws: Workspace, request: Recall) -> RecallResult:
    """History is searched when no memory answers, unless there is a filter or a budget."""
    from somna.recall import search

    result = search.recall(ws, request)
    given = {name for name, value in asdict(request).items() if value}
    is_wanted = not result.confident and request.limit and given <= _PLAIN and request.budget != 0
    if is_wanted and history_file.is_on(ws.project):
        from somna.history import reports

        try:
            with history_file.opened(ws.project) as index:
                found = reports.search(
                    ws, index, request.query, ws.model.encoder(), FALLBACK_HITS, FALLBACK_TOKENS
                )
            return replace(result, history=[each for each in found if not each.weak])
        except SomnaError as error:
            ws.notice(error.message)
    return result


def about(ws: Workspace, request: About) -> MemoriesResult:
    from somna.places import reports

    memories = reports.about(ws, request).memories
    found = _of_file(ws, request.target) if request.history else []
    return MemoriesResult(memories=memories, history=found)


def _of_file(ws: Workspace, target: str) -> list[Passage]:
    """Of the latest changes, those that say most and touch fewest other files. Newest first."""
    from somna.history.reports import of_entry

    place = targets.read(ws.view.checkout, target, "target")
    with suppress(SomnaError):
        place = targets.resolve(ws.view.checkout, target, "target")
    where = "kind = 'edit' AND (text = ? OR text > ? AND text < ?)"
    with history_file.opened(ws.project) as index:
        paths: list[object] = [place.path, f"{place.path}/", f"{place.path}0"]
        edits = index.select(where, paths, f"at DESC LIMIT {MOST_WEIGHED}")
        ranked = []
        for source, turn in dict.fromkeys((edit.source, edit.turn) for edit in edits):
            entries = index.in_turns(source, turn, turn)
            files = {said.text for said in entries if said.kind == "edit"}
            for said in [s for s in entries if s.kind in ("commit", "answer")][-1:]:
                names = bool(place.symbol and place.name in said.text)
                ranked.append((names, min(len(said.text), 600) / len(files) ** 0.5, said))
        best = {said.source: said for *_, said in sorted(ranked)[-MOST_OF_A_FILE:]}
        found = [of_entry(ws, index, said, TOKENS_EACH) for said in best.values()]
    return sorted(found, key=lambda passage: passage.at, reverse=True)
