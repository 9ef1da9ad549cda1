"""Score the finding of contradictions, on labelled pairs and on memories that are consistent.

    python bench/clashes.py PATH [PATH ...]

Each file is loaded into one store, a memory at a time, and a dream follows. A file has either
pairs, `{"a", "b", "label"}`, or memories, `{"text"}`. Of a folder, the rule files are imported, and
the conflicts among them are printed to be read.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

from scratch import RULE_FILES, rows, scratch_brain


def score(file: Path, model: str | None) -> Counter[str]:
    """Count each label, and how many of each were `flagged`, `proposed` to merge or `merged`."""
    data = rows(file)
    with scratch_brain(model) as brain:
        texts = [row[field] for row in data for field in ("a", "b", "text") if field in row]
        ids = {text: brain.remember(text).memory.id for text in texts}
        merged = [action.ids for action in brain.dream().actions if action.action == "merge"]
        questions = brain.review(limit=10**6).questions
    outcomes = dict.fromkeys(map(frozenset, merged), "merged")
    for question in questions:
        pair = frozenset(memory.id for memory in question.memories)
        outcomes[pair] = "flagged" if question.kind == "conflict" else "proposed"
    labels = {frozenset((ids[row["a"]], ids[row["b"]])): row["label"] for row in data if "a" in row}
    tally = Counter(labels.values())
    tally.update(f"{labels.get(pair, 'stray')} {outcome}" for pair, outcome in outcomes.items())
    return tally


def read_rules(folder: Path) -> None:
    with scratch_brain(None) as brain:
        root = Path(brain.revision().root)
        files = [
            file for file in sorted(folder.rglob("*")) if file.is_file() and not file.is_symlink()
        ]
        for path in filter(RULE_FILES.fullmatch, (f.relative_to(folder).as_posix() for f in files)):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / path, root / path)
            brain.import_(path, apply=True)
        brain.dream()
        conflicts = [q for q in brain.review(limit=10**6).questions if q.kind == "conflict"]
        print(f"\n{folder.name}: {len(conflicts)} conflicts among {brain.list().total} memories")
    for question in conflicts:
        print(
            f"  {question.reason}",
            *(f"    {m.title}: {m.text!r}" for m in question.memories),
            sep="\n",
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="+")
    for file in parser.parse_args().files:
        if file.is_dir():
            read_rules(file)
            continue
        for mode, model in (("encoder", None), ("words only", "none")):
            tally = score(file, model)
            print(f"\n{file.name + ', ' + mode:<32}pairs  flagged proposed   merged")
            for label in ("conflict", "duplicate", "compatible", "stray"):
                counts = (tally[f"{label} {each}"] for each in ("flagged", "proposed", "merged"))
                if tally[label] or label == "stray":
                    print(f"{label:<28}{tally[label] or '':>9}", *(f"{n:>8}" for n in counts))


if __name__ == "__main__":
    main()
