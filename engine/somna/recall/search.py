"""The recall operation. It is a pure read."""

import heapq
from collections.abc import Sequence

from msgspec.structs import replace

from somna import dates
from somna.api.reads import Recall
from somna.api.results import Explanation, Hit, Hop, Memory, RecallResult, Theme
from somna.errors import bad_field
from somna.projects import everywhere
from somna.reading.presenting import checked, present_unchecked
from somna.reading.selection import Selection
from somna.reading.strength import Calendar
from somna.reading.view import Located, View
from somna.recall.confidence import Confidence
from somna.recall.corpus import Corpus
from somna.recall.diversity import Shelf
from somna.recall.passages import best_passage
from somna.recall.relevance import Relevance
from somna.recall.renames import with_old_names
from somna.recall.spreading import Activation
from somna.recall.synonyms import all_tables
from somna.recall.words import WordSignal
from somna.store import themes
from somna.store.notebook import Notebook
from somna.text.thesaurus import Table
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

CANDIDATES = 50
SPARE_FINALISTS = 10  # Beyond the limit, for tie-breakers and thinning to choose from.
# A hit is dropped below either: this share of chance, or this share of the best hit.
CHANCE_FLOOR = 0.6
BEST_FLOOR = 0.2
# The most that each may change a score, as a share of it: enough for a near-tie and no more.
TIE_BREAKERS = {
    "strength": 0.02,
    "context": 0.05,
    "confidence": 0.04,
    "stale": 0.05,
    "useful": 0.04,
}
SUBJECT_GAIN = 0.15  # The question names its title, or what it begins with before a colon.
DORMANT_PENALTY = 0.1
NEAR_COPY_PENALTY = 0.5
HIT_OVERHEAD_TOKENS = 10  # Its id and marks.


def recall(ws: Workspace, request: Recall) -> RecallResult:
    if not request.query.strip():
        raise bad_field("invalid_input", "query", "is empty. To browse, use `somna list`.")
    if not request.all_projects:
        return recall_with(ws, request, all_tables(ws))
    unbudgeted = replace(request, budget=None)
    visits, skipped = everywhere(ws, lambda at: recall_with(at, unbudgeted, all_tables(at)), True)
    found = [replace(hit, memory=v.label(hit.memory)) for v in visits for hit in v.result.hits]
    found.sort(key=lambda hit: -hit.score)
    wanted = {i for hit in found[: request.limit] for i in (hit.memory.id, *hit.memory.conflicts)}
    hits = [hit for hit in found if hit.memory.id in wanted]
    fitting = _within_budget(hits, request.budget)
    return RecallResult(
        hits=fitting,
        confident=any(not hit.weak for hit in fitting),
        omitted=len(hits) - len(fitting),
        skipped=tuple(skipped),
    )


def closest(ws: Workspace, question: str, count: int) -> list[tuple[Located, float]]:
    """The memories that are likely to answer by words and meaning, with no edge's help."""
    corpus = Corpus(ws.stores(), Selection(ws.view))
    if corpus.size == len(corpus.hidden):
        return []
    relevance = Relevance(ws, corpus, with_old_names(ws.view, question), all_tables(ws), CANDIDATES)
    scores, confidence = list(relevance.candidates.items())[:count], Confidence(relevance)
    return [(corpus[doc], score) for doc, score in scores if confidence.is_likely(doc)]


def recall_with(ws: Workspace, request: Recall, tables: Sequence[Table]) -> RecallResult:
    selection = replace(
        Selection.of(ws.view, request),
        at=dates.parse(request.at, "end", "at", ws.now),
        known_at=dates.parse(request.known_at, "end", "known_at", ws.now),
    )
    corpus = Corpus(ws.stores(request.scope), selection)
    if corpus.size == len(corpus.hidden):
        return RecallResult(hits=[], confident=False)
    hits = _Search(ws, corpus, selection, request, tables).hits()
    fitting = _within_budget(hits, request.budget)
    confident = any(not hit.weak for hit in fitting)
    is_plain = (request.at, request.known_at, request.budget) == (None, None, None)
    return RecallResult(
        hits=fitting,
        confident=confident,
        omitted=len(hits) - len(fitting),
        themes=_themes(ws.view, hits) if is_plain else (),
    )


def _themes(view: View, hits: Sequence[Hit]) -> tuple[Theme, ...]:
    ids = [hit.memory.id for hit in hits]
    held = [t for store in view.stores() for t in themes.of_memories(store.db, ids).values() if t]
    if len(held) == len(set(held)):
        return ()
    from somna.graph.themes import behind

    return tuple(behind(view, hits))


class _Search:
    def __init__(
        self,
        ws: Workspace,
        corpus: Corpus,
        selection: Selection,
        request: Recall,
        tables: Sequence[Table],
    ) -> None:
        self._ws, self._corpus, self._request = ws, corpus, request
        self._known_at = selection.known_at
        count = max(CANDIDATES, request.limit + SPARE_FINALISTS)
        self._relevance = Relevance(
            ws, corpus, with_old_names(ws.view, request.query), tables, count
        )
        self._calendars = {s: Calendar(s.db, self._known_at or ws.now) for s, _ in corpus.parts}
        with Notebook.beside(ws.stores(), create=False) as notebook:
            self._usefulness = notebook.usefulness()
        self._confidence = Confidence(self._relevance)
        candidates = self._relevance.candidates if self._confidence.is_on_topic() else {}
        self._best = max(candidates.values(), default=0.0)
        self._activation = Activation(corpus, self._relevance, candidates)
        situation = f"{request.task or ''} {request.file or ''}".strip()
        self._context = WordSignal(corpus, situation, lambda word: True) if situation else None

    def hits(self) -> list[Hit]:
        levels = self._activation.levels
        floor = max(CHANCE_FLOOR * self._confidence.chance, BEST_FLOOR * self._best)
        finalists = heapq.nlargest(
            self._request.limit + SPARE_FINALISTS,
            (doc for doc, level in levels.items() if level >= floor),
            key=lambda doc: (levels[doc] + self._by_subject(doc), doc),
        )
        self._corpus.load(finalists)
        signals = {doc: self._signals(doc) for doc in finalists}

        def ranked() -> list[int]:  # Of two equal scores, the later memory is first.
            return sorted(signals, key=lambda doc: (-sum(signals[doc].values()), -doc))

        shelf, wanted = Shelf(self._request.query), self._request.limit
        for doc in ranked():
            if not wanted:
                break
            if shelf.add(self._corpus[doc].record.text) and not self._present([doc])[doc].conflicts:
                signals[doc]["near_copy"] = -NEAR_COPY_PENALTY * sum(signals[doc].values())
            else:
                wanted -= 1
        chosen = self._present(ranked()[: self._request.limit])
        return self._with_other_sides(
            [self._hit(d, each, signals[d]) for d, each in chosen.items()]
        )

    def _with_other_sides(self, hits: list[Hit]) -> list[Hit]:
        """Never show one side of a conflict alone, even if that takes more than the limit."""
        missing = {other for hit in hits for other in hit.memory.conflicts}
        missing -= {hit.memory.id for hit in hits}
        others = self._present(list(self._corpus.docs_of(missing).values()))
        added = [self._hit(doc, memory, self._signals(doc)) for doc, memory in others.items()]
        return sorted(hits + added, key=lambda hit: -hit.score)

    def _present(self, docs: list[int]) -> dict[int, Memory]:
        if not docs:
            return {}
        self._corpus.load(docs)
        located = [self._corpus[doc] for doc in docs]
        return dict(
            zip(docs, present_unchecked(self._ws.view, located, self._known_at), strict=True)
        )

    def _level(self, doc: int) -> float:
        return self._activation.levels.get(doc) or self._relevance.of(doc)

    def _by_subject(self, doc: int) -> float:
        return (
            SUBJECT_GAIN * self._level(doc)
            if self._relevance.whole.words.names_subject_of(doc)
            else 0
        )

    def _signals(self, doc: int) -> dict[str, float]:
        level, (store, record) = self._level(doc), self._corpus[doc]
        leanings = {
            "strength": round(self._calendars[store].strength(record), 4),
            "context": min(self._context.coverage(doc), 1.0) ** 0.5 if self._context else 0,
            "confidence": record.trust - 1,
            "useful": self._usefulness.get(record.id, 0),
        }
        is_dormant = self._ws.view.at(self._known_at).state(record) == "dormant"
        return {
            **self._relevance.signals(doc),
            "subject": self._by_subject(doc),
            "graph": level - self._relevance.of(doc),
            **{name: level * TIE_BREAKERS[name] * leaning for name, leaning in leanings.items()},
            "dormant": -DORMANT_PENALTY * level if is_dormant else 0,
        }

    def _hit(self, doc: int, memory: Memory, signals: dict[str, float]) -> Hit:
        """Code is read only for the chosen hits, so staleness affects only their order."""
        memory = checked(self._ws.view, memory, self._corpus[doc].record)
        if memory.stale:
            signals["stale"] = -TIE_BREAKERS["stale"] * self._level(doc)
        return Hit(
            memory=memory,
            score=round(sum(signals.values()), 4),
            weak=not self._confidence.is_likely(doc),
            passage=best_passage(self._relevance, doc),
            explanation=self._explain(doc, signals) if self._request.explain else None,
        )

    def _explain(self, doc: int, signals: dict[str, float]) -> Explanation:
        return Explanation(
            signals={name: round(part, 4) for name, part in signals.items() if round(part, 4)},
            matches=self._relevance.whole.words.matches(doc),
            path=[
                Hop(
                    source=self._corpus[step.source].record.id,
                    target=self._corpus[step.target].record.id,
                    via=step.via,
                    entity=step.entity,
                )
                for step in self._activation.paths.get(doc, ())
            ],
        )


def _within_budget(hits: list[Hit], budget: int | None) -> list[Hit]:
    """Keep whole hits, best first, while they fit. The sides of a conflict go in together."""
    if budget is None:
        return hits
    kept: set[str] = set()
    for hit in hits:
        ids = {hit.memory.id, *hit.memory.conflicts} - kept
        cost = sum(_cost(other.memory) for other in hits if other.memory.id in ids)
        if cost <= budget:
            budget -= cost
            kept |= ids
    return [hit for hit in hits if hit.memory.id in kept]


def _cost(memory: Memory) -> int:
    anchors = "".join(f"{a.path}{a.symbol or ''}{a.reason or ''}" for a in memory.anchors)
    return estimate_tokens(f"{memory.title or ''}{memory.text}{anchors}") + HIT_OVERHEAD_TOKENS
