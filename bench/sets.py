"""The labelled sets that recall is scored on. The engine never sees a set's ids or labels."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scratch import rows
from somna.text.secrets import find_secret

Row = dict[str, Any]


@dataclass
class Labelled:
    """One store's memories, and what to ask of it."""

    memories: list[Row]
    queries: list[Row]
    prompts: list[Row] = field(default_factory=list)
    code: tuple[Path, str] | None = None  # A clone, and the commit that the memories are about.


def in_folder(folder: Path, clones: Path | None = None) -> Iterator[Labelled]:
    """Each set below a folder. One with a `commit.txt` needs a clone of its name in `clones`."""
    for file in sorted(folder.rglob("memories.jsonl")):
        prompts, commit = file.with_name("prompts.jsonl"), file.with_name("commit.txt")
        found = Labelled(rows(file), rows(file.with_name("queries.jsonl")))
        found.prompts = rows(prompts) if prompts.exists() else []
        if commit.exists():
            if clones is None or not (clones / file.parent.name).is_dir():
                raise SystemExit(f"{file.parent.name} needs a clone of that name: see --clones.")
            found.code = clones / file.parent.name, commit.read_text().strip()
        yield found


def cosqa(clone: Path, split: str) -> Labelled:
    """Web searches, each against the docstrings of all 6,267 functions. `split` is dev or test."""
    folder = clone / "data" / "search"
    functions = json.loads((folder / "code_idx_map.txt").read_text("utf-8"))
    docstrings = {
        str(n): re.search(r"(?s)(\"{3}|'{3})(.*?)\1", code) for code, n in functions.items()
    }
    texts = {n: " ".join(found[2].split()) for n, found in docstrings.items() if found}
    texts = {n: text for n, text in texts.items() if text and not find_secret(text)}
    asked = json.loads((folder / f"cosqa-retrieval-{split}-500.json").read_text("utf-8"))
    queries = [{"query": each["doc"], "relevant": [str(each["retrieval_idx"])]} for each in asked]
    return Labelled([{"id": n, "text": text} for n, text in texts.items()], queries)


def xquad(clone: Path, stored: str, asked: Sequence[str]) -> Labelled:
    """240 paragraphs in one language, and their 1,190 questions in each of some others."""

    def paragraphs(language: str) -> Iterator[tuple[str, Row]]:
        articles = json.loads((clone / f"xquad.{language}.json").read_text("utf-8"))["data"]
        found = (each for article in articles for each in article["paragraphs"])
        return ((str(number), each) for number, each in enumerate(found))

    queries = [
        {"query": each["question"], "relevant": [number], "language": language}
        for language in asked
        for number, paragraph in paragraphs(language)
        for each in paragraph["qas"]
    ]
    return Labelled([{"id": n, "text": each["context"]} for n, each in paragraphs(stored)], queries)
