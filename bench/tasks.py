"""Time `ready` and `context` on 10,000 memories with 30,000 edges, against encoding a question.

    OPENBLAS_NUM_THREADS=1 python bench/tasks.py FOLDER [FOLDER ...]

The memories are sentences from the folders' Python files, and the edges are random. In the first
graph 3,000 are tasks, of which a third are finished, and a third of the edges are dependencies.
In the second all are open tasks, and every edge is a dependency. Times are medians,
and a ready task is finished before each turn.
"""

import argparse
import os
import random
from pathlib import Path
from statistics import median

import peers
from scratch import race, rows, scratch_brain, sentences
from somna import Brain, NewMemory
from somna.api.base import Status
from somna.encoder.profiles import DEFAULT_MODEL
from somna.text.secrets import find_secret

NODES = 10_000
EDGES = 30_000
TURNS = 60


def build(brain: Brain, texts: list[str], tasks: int, dependencies: int) -> list[str]:
    chance = random.Random(1)
    fates: list[Status] = ["todo"] if tasks == NODES else ["todo", "todo", "done"]
    new = [
        NewMemory(text, status=chance.choice(fates) if number < tasks else None)
        for number, text in enumerate(chance.sample(texts, NODES))
    ]
    ids = brain.remember_many(new).ids
    edges: dict[tuple[int, int], str] = {}
    while len(edges) < EDGES:
        is_dependency = len(edges) < dependencies
        earlier, later = sorted(chance.sample(range(tasks if is_dependency else NODES), 2))
        relation = "depends_on" if is_dependency else chance.choice(["context_for", "relates_to"])
        edges.setdefault((later, earlier), relation)
    # From the last task back, so that the search for a cycle ends at once.
    for (source, target), relation in sorted(edges.items(), reverse=True):
        brain.link(ids[source], ids[target], relation)
    return ids[:tasks]


def time_graph(brain: Brain, tasks: list[str]) -> None:
    encoder = peers.encoder_of(os.environ.get("SOMNA_MODEL") or DEFAULT_MODEL)
    asked = [row["query"] for row in rows(Path(__file__).parent / "data/devmem/queries.jsonl")]
    chosen = random.Random(2).sample(tasks[len(tasks) // 2 :], TURNS)
    best = [memory.id for memory in brain.ready(TURNS).memories]
    questions = [brain.show(task).memory.text[:60] for task in chosen]
    took = race(
        TURNS,
        **{
            "encoding": lambda turn: encoder.encode_question(asked[turn]),
            "finishing a task": lambda turn: brain.task(best[turn], "done"),
            "ready, the best 20": lambda turn: brain.ready(20),
            f"ready, all {len(brain.ready().memories):,}": lambda turn: brain.ready(),
            "a new link": lambda turn: brain.link(chosen[turn], best[turn], "reminds of"),
            "ready, the best 20, after it": lambda turn: brain.ready(20),
            "context of a task": lambda turn: brain.context(chosen[turn]),
            "context of a question": lambda turn: brain.context(questions[turn]),
        },
    )
    for name, times in took.items():
        print(f"  {name}: {median(times):.1f} ms, {median(times) / median(took['encoding']):.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    texts = [text for text in sentences(parser.parse_args().folders) if not find_secret(text)]
    for tasks, dependencies in ((3000, EDGES // 3), (NODES, EDGES)):
        print(f"{tasks:,} tasks, {dependencies:,} dependencies")
        with scratch_brain(None) as brain:
            time_graph(brain, build(brain, texts, tasks, dependencies))


if __name__ == "__main__":
    main()
