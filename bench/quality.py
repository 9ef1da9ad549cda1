"""Score recall on labelled sets, beside its peers, and with each of its signals taken out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from math import inf
from statistics import fmean
from unittest.mock import patch

import numpy as np

import peers
from scratch import line, scratch_brain
from sets import Labelled, Row
from somna import Brain, NewMemory
from somna.encoder import packing
from somna.encoder.profiles import DEFAULT_MODEL
from somna.recall import relevance, search, spelling, spreading, synonyms, words
from somna.store import vectors, word_index

DEPTH = peers.DEPTH
SOMNA, WORDS_ONLY = "Somna", "Somna, words only"

# Takes a question. Gives the ids that stand at each rank, and whether it is confident.
Method = Callable[[str], tuple[list[set[str]], bool | None]]
Change = Callable[[], AbstractContextManager[object]]

# These take effect when a question is asked.
ABLATIONS: dict[str, Change] = {
    "no words": lambda: patch.object(relevance, "WORDS_WEIGHT", 0),
    "no typos or prefixes": lambda: patch.object(spelling, "readings", lambda *a, **k: []),
    "no category table": lambda: patch.object(synonyms, "built_in", tuple),
    "common words count fully": lambda: patch.object(words, "COMMON_SHARE", inf),
    "no script weighting": lambda: patch.object(relevance, "FOREIGN_TRUST", 1),
    "no dates": lambda: patch.object(relevance, "PERIOD_GAIN", 0),
    "no subjects": lambda: patch.object(search, "SUBJECT_GAIN", 0),
    "no entity hops": lambda: patch.object(spreading, "ENTITY_SHARE", 0),
    "no spreading": lambda: patch.object(spreading, "SEEDS", 0),
    "no missing words": lambda: patch.object(words.WordSignal, "missing", lambda *a: []),
    "all postings read": lambda: patch.object(words, "POSTINGS_READ", inf),
}
# These need a store of their own.
REMAKES: dict[str, Change] = {
    "no nearby code": lambda: patch.object(word_index, "MOST_NEARBY", 0),
    "exact vectors": lambda: _exact_vectors(),
}


@dataclass
class Answer:
    query: Row
    ranks: list[set[str]]  # Identical texts are one memory to Somna, so a rank may hold several.
    confident: bool | None

    def recall(self, depth: int) -> float:
        relevant = set(self.query["relevant"])
        return len(relevant & set().union(*self.ranks[:depth])) / len(relevant)


Answers = dict[str, list[Answer]]


def filled(
    labelled: Labelled, model: str, resources: ExitStack
) -> tuple[Brain, dict[str, set[str]]]:
    """A scratch store with a set's memories, and the set's ids for each of the store's."""
    brain = resources.enter_context(scratch_brain(model, labelled.code))
    fields = NewMemory.__struct_fields__
    new = [NewMemory(**{k: v for k, v in row.items() if k in fields}) for row in labelled.memories]
    labels: dict[str, set[str]] = {}
    for memory_id, row in zip(brain.remember_many(new).ids, labelled.memories, strict=True):
        labels.setdefault(memory_id, set()).add(row["id"])
    brain.dream()  # As one would have by itself.
    return brain, labels


def somna(labelled: Labelled, model: str, resources: ExitStack) -> Method:
    brain, labels = filled(labelled, model, resources)

    def ask(question: str) -> tuple[list[set[str]], bool]:
        result = brain.recall(question, limit=DEPTH)
        return [labels[hit.memory.id] for hit in result.hits][:DEPTH], result.confident

    return ask


def answer_all(
    sets: Iterable[Labelled], model: str = DEFAULT_MODEL, *, ablate: bool = False
) -> Answers:
    """Put every question to every method. The answers of several sets are pooled."""
    answers: Answers = {}
    for labelled in sets:

        def put(name: str, ask: Method, queries: list[Row] = labelled.queries) -> None:
            answers.setdefault(name, []).extend(Answer(q, *ask(q["query"])) for q in queries)

        with ExitStack() as resources:
            put(SOMNA, whole := somna(labelled, model, resources))
            put(WORDS_ONLY, somna(labelled, "none", resources))
            for name, peer in peers.index(
                [row["text"] for row in labelled.memories], model
            ).items():
                put(name, _labelled(peer, labelled.memories))
            for name, change in ABLATIONS.items() if ablate else ():
                with change():
                    put(f"- {name}", whole)
            for name, change in REMAKES.items() if ablate and labelled.code else ():
                with change():
                    put(f"- {name}", somna(labelled, model, resources))
    return answers


def figures(given: Sequence[Answer]) -> dict[str, float | None]:
    answerable = [answer for answer in given if answer.query["relevant"]]
    judged = [answer for answer in given if answer.confident is not None]
    shares: dict[str, Sequence[float]] = {
        "right first": [answer.recall(1) > 0 for answer in answerable],
        "recall@5": [answer.recall(5) for answer in answerable],
        "recall@10": [answer.recall(DEPTH) for answer in answerable],
        "confident": [bool(answer.confident) for answer in judged if answer.query["relevant"]],
        "declines": [not answer.confident for answer in judged if not answer.query["relevant"]],
        "of near ones": [not a.confident for a in judged if a.query.get("type") == "near"],
        "silent": [
            not answer.ranks for answer in judged if answer.query.get("type") == "unrelated"
        ],
    }
    return {name: fmean(values) if values else None for name, values in shares.items()}


def report(answers: Answers) -> Iterator[str]:
    yield line("", *figures([]))
    yield from (line(name, *figures(given).values()) for name, given in answers.items())
    methods = {name: given for name, given in answers.items() if not name.startswith("-")}
    for aspect in ("type", "language"):
        kinds = dict.fromkeys(a.query.get(aspect) for a in answers[SOMNA] if a.query["relevant"])
        if len(kinds) > 1:
            yield ""
            yield line(f"recall@5 by {aspect}", "questions", *(n.split(", ")[-1] for n in methods))
            for kind in kinds:
                groups = [
                    [a for a in given if a.query.get(aspect) == kind and a.query["relevant"]]
                    for given in methods.values()
                ]
                yield line(str(kind), len(groups[0]), *(figures(g)["recall@5"] for g in groups))


def _labelled(peer: peers.Peer, memories: list[Row]) -> Method:
    return lambda question: ([{memories[place]["id"]} for place in peer(question)], None)


def _exact_vectors() -> AbstractContextManager[object]:
    changes = ExitStack()
    changes.enter_context(patch.object(packing, "_quantised", lambda r: (np.ones(len(r), "f4"), r)))
    changes.enter_context(patch.object(vectors, "unsealed", lambda db, model: []))
    return changes
