"""Recall's quality and speed, beside plain FTS5, bm25s and the encoder alone.

    python bench/recall.py [FOLDER ...] [--only quality|speed]

Each FOLDER is a labelled set, or holds several, whose questions are then pooled. They are scored
after the sets in `bench/data`, two of which are also scored among distractors.
"""

import argparse
from pathlib import Path

import quality
import speed
from scratch import installed_sentences
from somna.encoder.profiles import DEFAULT_MODEL

DATA = Path(__file__).parent / "data"
OWN_SETS = [DATA / name for name in ("devmem", "fleet", "cobra", "gson", "httpx", "fastify")]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("--distractors", type=int, default=10_000, metavar="N")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000], metavar="N"
    )
    given = parser.parse_args()
    texts = installed_sentences()
    runs = [(folder, 0) for folder in (*OWN_SETS, *given.folders)]
    runs += [(folder, given.distractors) for folder in OWN_SETS[:2] if given.distractors]
    for folder, count in runs if given.only != "speed" else ():
        answers = quality.answer_all(folder, given.model, texts[:count], ablate=True)
        if not answers:
            parser.error(f"there is no memories.jsonl in or below {folder}")
        heading = f"{folder.name}: {len(answers[quality.SOMNA])} questions, {count:,} distractors"
        print("", heading, *quality.report(answers), sep="\n", flush=True)
    if given.only != "quality":
        print("", *speed.report(texts, given.sizes, given.model), sep="\n")


if __name__ == "__main__":
    main()
