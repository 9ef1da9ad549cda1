"""Score recall on a labelled folder, beside plain FTS5 and the encoder alone.

    python bench/recall.py FOLDER [FOLDER ...]

A set is a folder with `memories.jsonl` and `queries.jsonl`. Each FOLDER is one set, or holds
several, whose questions are then pooled. The engine never sees the sets' ids.
"""

import argparse
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from scratch import rows, scratch_brain
from somna import NewMemory
from somna.encoder import files
from somna.encoder.model import load

DEPTH = 10
SOMNA = "Somna"

Row = dict[str, Any]
# Takes a question. Gives the ids that stand at each rank, and whether it is confident.
Method = Callable[[str], tuple[list[set[str]], bool | None]]


@dataclass
class Answer:
    kind: str
    relevant: set[str]
    ranks: list[set[str]]  # Identical texts are one memory to Somna, so a rank may hold several.
    confident: bool | None

    def recall(self, depth: int) -> float:
        return len(self.relevant & set().union(*self.ranks[:depth])) / len(self.relevant)

    def is_right_first(self) -> bool:
        return self.recall(1) > 0


def somna(memories: list[Row], model: str | None, resources: ExitStack) -> Method:
    brain = resources.enter_context(scratch_brain(model))
    new = [NewMemory(**{k: v for k, v in row.items() if k != "id"}) for row in memories]
    labels: dict[str, set[str]] = {}
    for memory_id, row in zip(brain.remember_many(new).ids, memories, strict=True):
        labels.setdefault(memory_id, set()).add(row["id"])
    brain.dream()  # As one would have by itself.

    def ask(question: str) -> tuple[list[set[str]], bool]:
        result = brain.recall(question, limit=DEPTH)
        return [labels[hit.memory.id] for hit in result.hits][:DEPTH], result.confident

    return ask


def plain_fts5(memories: list[Row], resources: ExitStack) -> Method:
    db = resources.enter_context(closing(sqlite3.connect(":memory:")))
    db.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO t VALUES (:id, :text)", memories)

    def ask(question: str) -> tuple[list[set[str]], None]:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question)) or '""'
        found = db.execute("SELECT id FROM t(?) ORDER BY rank LIMIT ?", [any_word, DEPTH])
        return [{label} for (label,) in found], None

    return ask


def encoder_alone(memories: list[Row], model: str | None) -> Method:
    found = files.find(model or files.DEFAULT_MODEL)
    if found is None:
        raise SystemExit("The encoder is not downloaded.")
    encoder = load(found)
    matrix = np.array([encoder.encode_question(row["text"]) for row in memories])

    def ask(question: str) -> tuple[list[set[str]], None]:
        order = np.argsort(-(matrix @ encoder.encode_question(question)))[:DEPTH]
        return [{memories[index]["id"]} for index in order], None

    return ask


def answer_all(folder: Path, model: str | None = None) -> dict[str, list[Answer]]:
    """Put every question below a folder to every method."""
    answers: dict[str, list[Answer]] = {}
    for file in sorted(folder.rglob("memories.jsonl")):
        memories, queries = rows(file), rows(file.with_name("queries.jsonl"))
        with ExitStack() as resources:
            methods = {
                SOMNA: somna(memories, model or files.DEFAULT_MODEL, resources),
                "Somna, words only": somna(memories, "none", resources),
                "encoder alone": encoder_alone(memories, model),
                "FTS5 (Porter, BM25)": plain_fts5(memories, resources),
            }
            for name, ask in methods.items():
                answers.setdefault(name, []).extend(
                    Answer(query.get("type", "all"), set(query["relevant"]), *ask(query["query"]))
                    for query in queries
                )
    return answers


def report(answers: dict[str, list[Answer]]) -> Iterator[str]:
    yield _line("", "right first", "recall@5", "recall@10", "confident", "declines")
    for name, given in answers.items():
        answerable = [answer for answer in given if answer.relevant]
        judged = [answer for answer in given if answer.confident is not None]
        yield _line(
            name,
            _mean([answer.is_right_first() for answer in answerable]),
            *(_mean([answer.recall(depth) for answer in answerable]) for depth in (5, DEPTH)),
            _mean([bool(answer.confident) for answer in judged if answer.relevant]),
            _mean([not answer.confident for answer in judged if not answer.relevant]),
        )
    yield ""
    yield _line("recall@5 by type", "questions", "Somna", "words only", "encoder", "FTS5")
    for kind in dict.fromkeys(answer.kind for answer in answers[SOMNA] if answer.relevant):
        groups = [[a for a in given if a.kind == kind and a.relevant] for given in answers.values()]
        yield _line(kind, str(len(groups[0])), *(_mean([a.recall(5) for a in g]) for g in groups))


def _mean(values: list[Any]) -> str:
    return f"{fmean(values):.3f}" if values else "-"


def _line(name: str, *cells: str) -> str:
    return f"{name:<22}" + "".join(f"{cell:>13}" for cell in cells)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--model", help="a hub name or folder, in place of the default encoder")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        answers = answer_all(folder, arguments.model)
        if not answers:
            parser.error(f"there is no memories.jsonl in or below {folder}")
        print(f"\n{folder}: {len(answers[SOMNA])} questions", *report(answers), sep="\n")


if __name__ == "__main__":
    main()
