"""Recall's quality and speed, beside plain FTS5, bm25s and the encoder alone.

    python bench/recall.py [FOLDER ...] [--clones DIR] [--only quality|speed] [--sets NAME ...]

Each FOLDER is a labelled set, or holds several, whose questions are then pooled. They are scored
after the sets in `bench/data`, two of which are also scored among distractors.

DIR holds git clones, each under its repository's name. The sets that need one are scored if it is
there: those of bench/data/repositories, CoSQA (Jun-jie-Huang/CoCLR) and XQuAD
(google-deepmind/xquad).
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import prompts
import quality
import sets
import speed
from scratch import installed_sentences
from sets import Labelled

DATA = Path(__file__).parent / "data"
OWN_SETS = ("devmem", "fleet", "cobra", "gson", "httpx", "fastify")
OTHER_LANGUAGES = ("zh", "ar", "de")

Run = tuple[str, Callable[[], Iterable[Labelled]]]


def runs(given: argparse.Namespace) -> Iterator[Run]:
    clones = given.clones
    real = [path for path in sorted((DATA / "repositories").iterdir()) if _has(clones, path.name)]
    for folder in (*(DATA / name for name in OWN_SETS), *real, *given.folders):
        yield folder.name, partial(sets.in_folder, folder, clones)
    for name in OWN_SETS[:2] if given.distractors else ():
        yield f"{name}+distractors", partial(_among_distractors, DATA / name, given.distractors)
    if _has(clones, "CoCLR"):
        yield "cosqa", lambda: [sets.cosqa(clones / "CoCLR", "test")]
    if _has(clones, "xquad"):
        yield "xquad-to-en", lambda: [sets.xquad(clones / "xquad", "en", OTHER_LANGUAGES)]
        for each in OTHER_LANGUAGES:
            yield f"xquad-to-{each}", partial(_english_questions, clones / "xquad", each)


def _has(clones: Path | None, name: str) -> bool:
    return clones is not None and (clones / name).is_dir()


def _among_distractors(folder: Path, count: int) -> list[Labelled]:
    extra = [{"id": "", "text": text} for text in installed_sentences()[:count]]
    return [replace(each, memories=extra + each.memories) for each in sets.in_folder(folder)]


def _english_questions(clone: Path, stored: str) -> list[Labelled]:
    return [sets.xquad(clone, stored, ["en"])]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--clones", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="score only these")
    parser.add_argument("--ablate", action="store_true", help="also take out each signal in turn")
    parser.add_argument("--model", default="default", help="as for SOMNA_MODEL")
    parser.add_argument("--distractors", type=int, default=10_000, metavar="N")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000], metavar="N"
    )
    given = parser.parse_args()
    known = dict(runs(given))
    if unknown := set(given.sets or ()) - known.keys():
        parser.error(f"no such set: {', '.join(unknown)}. There are: {', '.join(known)}")
    for name in (given.sets or known) if given.only != "speed" else ():
        if not (found := list(known[name]())):
            parser.error(f"there is no memories.jsonl in or below {name}")
        answers = quality.answer_all(found, given.model, ablate=given.ablate)
        heading = f"{name}: {len(answers[quality.SOMNA])} questions"
        print("", heading, *quality.report(answers), sep="\n", flush=True)
        if any(each.prompts for each in found):
            print("", *prompts.report(prompts.tell_all(found, given.model)), sep="\n", flush=True)
    if given.only != "quality":
        print("", *speed.report(installed_sentences(), given.sizes, given.model), sep="\n")


if __name__ == "__main__":
    main()
