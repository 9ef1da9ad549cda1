"""List and add the user's own synonyms, and measure what they gain."""

from collections.abc import Sequence
from statistics import fmean

from somna.api.reads import Recall
from somna.api.results import RankChange, SynonymCheckResult, SynonymFile, SynonymsResult
from somna.api.synonyms import AddSynonyms, CheckSynonyms
from somna.api.writes import Nothing
from somna.documents import Document, newline_of
from somna.errors import bad_field
from somna.reading.versions import latest_version
from somna.reading.view import View
from somna.recall import synonyms
from somna.recall.search import recall_with
from somna.store import catalog, events, location, log
from somna.store.records import Record
from somna.text.labels import distinct
from somna.text.thesaurus import Table, built_in, keys_of
from somna.workspace import Workspace

DEPTH = 50
MOST_QUESTIONS = 200


def list_synonyms(ws: Workspace, request: Nothing) -> SynonymsResult:
    tables = synonyms.own_tables(ws)
    return SynonymsResult(
        files=[
            SynonymFile(
                scope=scope, path=str(file), lines=tables[scope].lines if scope in tables else []
            )
            for scope, file in synonyms.files(ws).items()
        ]
    )


def add_synonyms(ws: Workspace, request: AddSynonyms) -> SynonymsResult:
    line = _line(request.words)
    if not request.user:
        ws.store_for_writing("project")
    file = synonyms.files(ws)["user" if request.user else "project"]
    location.prepare(file.parent)
    document = Document.read(file)
    if line not in document.text.splitlines():
        newline = newline_of(document.text)
        gap = newline if document.text and not document.text.endswith("\n") else ""
        document.write(f"{document.text}{gap}{line}{newline}", 0o600)
    return list_synonyms(ws, Nothing())


def check_synonyms(ws: Workspace, request: CheckSynonyms) -> SynonymCheckResult:
    """A group that is being tried out is measured against all the others."""
    whole = synonyms.all_tables(ws)
    without = whole if request.words else built_in()
    tried = [Table(_line(request.words), "yours"), *whole] if request.words else whole

    def rank(question: str, memory_id: str, tables: Sequence[Table]) -> int | None:
        ids = [hit.memory.id for hit in recall_with(ws, Recall(question, DEPTH), tables).hits]
        return ids.index(memory_id) + 1 if memory_id in ids else None

    changes = [
        RankChange(question=q, id=r.id, before=rank(q, r.id, without), after=rank(q, r.id, tried))
        for q, r in confirmed_questions(ws.view)
    ]
    return SynonymCheckResult(
        questions=changes,
        before=_mean_reciprocal([change.before for change in changes]),
        after=_mean_reciprocal([change.after for change in changes]),
    )


def confirmed_questions(view: View) -> list[tuple[str, Record]]:
    """The latest, each with the current version of the memory that answered it."""
    found: dict[tuple[str, str], Record] = {}
    for store in view.stores():
        undone = log.undone(store.db)
        for event in log.questions(store.db, MOST_QUESTIONS):
            question = getattr(events.read_payload(event), "question", None)
            for record in catalog.by_ids(store.db, [event.subject]).values():
                latest = latest_version(view, store, record)
                if question and event.change not in undone and view.shows(latest):
                    found[question, latest.id] = latest
    return [(question, record) for (question, _), record in found.items()]


def _line(words: Sequence[str]) -> str:
    group = distinct(part for word in words for part in word.split(","))
    if len({keys_of(word) for word in group} - {()}) < 2:
        raise bad_field(
            "invalid_params", "words", "needs two that differ, other than words like 'the'."
        )
    if any(":" in word or word.startswith("#") for word in group):
        raise bad_field("invalid_params", "words", "cannot hold a colon, or start with #.")
    return ", ".join(group)


def _mean_reciprocal(ranks: Sequence[int | None]) -> float:
    return round(fmean(1 / rank if rank else 0 for rank in ranks), 3) if ranks else 0.0
