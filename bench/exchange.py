"""How an import grows with its files, and a sync with its store.

python bench/exchange.py [--model NAME]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median

from scratch import git, installed_sentences, scratch_brain
from somna import Brain, NewMemory

FILES = (1_000, 3_000, 10_000)
EVENTS = (1_000, 100_000)
NEW_EVENTS = 10
ROUNDS = 11


def importing(texts: Sequence[str], model: str | None) -> None:
    print("   files    import   per file  ratio    rerun    vault    again")
    first = 0.0
    for count in FILES:
        with scratch_brain(model) as brain, tempfile.TemporaryDirectory() as scratch:
            notes = Path(scratch, "notes")
            for number, text in enumerate(texts[:count]):
                file = notes / f"area {number % 40}" / f"Note {number}.md"
                file.parent.mkdir(parents=True, exist_ok=True)
                front = f"tags: [t{number % 50}]\ncreated: 2026-03-14\nrelated: Note {number // 2}"
                file.write_text(f"---\n{front}\n---\n{text} See [[Note {number // 3}]].\n", "utf-8")
            marks = [time.perf_counter()]
            for _ in range(2):
                assert len(brain.import_(str(notes), apply=True).items) == count
                marks.append(time.perf_counter())
            for _ in range(2):
                assert brain.vault(str(Path(scratch, "vault"))).files == count
                marks.append(time.perf_counter())
        whole, *others = (end - start for start, end in pairwise(marks))
        first = first or whole / count
        each = whole / count
        line = f"{count:>8,} {whole:>8.1f}s {1000 * each:>8.2f}ms {each / first:>6.2f}"
        print(line, *(f"{seconds:>7.1f}s" for seconds in others))


def syncing(texts: Sequence[str], model: str | None) -> None:
    """The sizes take turns. Each round, one clone sends ten events and another receives them."""
    fresh = iter(texts[::-1])
    times: dict[tuple[int, str], list[float]] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pairs = {size: _pair(stack, folder / str(size), texts, size, model) for size in EVENTS}
        for _ in range(ROUNDS):
            for size, (sender, receiver) in pairs.items():
                sender.remember_many([NewMemory(text) for text in islice(fresh, NEW_EVENTS)])
                for role, brain in (("send", sender), ("receive", receiver)):
                    start = time.perf_counter()
                    result = brain.sync()
                    times.setdefault((size, role), []).append(time.perf_counter() - start)
                    assert result.sent + result.received >= NEW_EVENTS
    for role in ("send", "receive"):
        small, large = (1000 * median(times[size, role]) for size in EVENTS)
        print(f"{role} {NEW_EVENTS} events: {small:.0f} ms, {large:.0f} ms, {large / small:.2f}x")


def _pair(
    stack: ExitStack, folder: Path, texts: Sequence[str], size: int, model: str | None
) -> tuple[Brain, Brain]:
    folder.mkdir()
    git(folder, "init", "-q", "--bare", "remote")
    for name in "ab":
        git(folder, "clone", "-q", "remote", name)
    first, second = (
        stack.enter_context(Brain(folder / name, home=folder / "home", model=model, by=name))
        for name in "ab"
    )
    numbered = (f"{text} ({number})" for number, text in enumerate(cycle(texts)))
    first.remember_many([NewMemory(text) for text in islice(numbered, size)])
    for label, brain in (("sent", first), ("received", second)):
        start = time.perf_counter()
        brain.sync(trust=True)
        print(f"all {size:,} events {label} in {time.perf_counter() - start:.1f} s")
    return first, second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="none", help="By default, words alone.")
    model = parser.parse_args().model
    os.environ["SOMNA_AUTO_DREAM"] = "0"
    texts = installed_sentences()
    importing(texts, model)
    syncing(texts, model)


if __name__ == "__main__":
    main()
