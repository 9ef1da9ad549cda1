"""Time a first dream against one all-pairs product of the same vectors, on one thread.

    python bench/dreaming.py FOLDER [FOLDER ...] [--sizes 10000 100000]

The memories are sentences from the docstrings and comments of the folders' Python files. Each
measurement has a process of its own. No memory has an anchor.
"""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

from scratch import scratch_brain, sentences
from somna import NewMemory
from somna.text.secrets import find_secret

LARGEST_PRODUCT = 20_000

PRODUCT = """
import sqlite3, sys, time, numpy
data = sqlite3.connect(sys.argv[1] + "/.git/somna/project.db").execute("SELECT data FROM vectors")
matrix = numpy.array([numpy.frombuffer(row, "<f4")[:384] for (row,) in data])
for other in (matrix.T, matrix.T.copy()):  # numpy has two ways, and the faster counts.
    start = time.perf_counter()
    matrix @ other
    print(time.perf_counter() - start)
"""
DREAM = """
import collections, re, sys, time
from somna import Brain
with Brain(sys.argv[1], home=sys.argv[1] + "/home") as brain:
    start = time.perf_counter()
    actions = brain.dream().actions
    seconds = time.perf_counter() - start
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024
print(seconds, peak, dict(collections.Counter(action.action for action in actions)))
"""


def run(script: str, root: str, **variables: str) -> list[str]:
    command = [sys.executable, "-c", script, root]
    printed = subprocess.check_output(command, env=os.environ | variables, text=True)
    return printed.strip().split(maxsplit=2)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    given = parser.parse_args()
    texts = [text for text in sentences(given.folders) if not find_secret(text)]
    random.Random(1).shuffle(texts)
    if len(texts) < max(given.sizes) + 10:
        raise SystemExit(f"The folders hold only {len(texts):,} sentences.")
    for size in given.sizes:
        with scratch_brain(None) as brain:
            brain.remember_many([NewMemory(text) for text in texts[:size]])
            root = brain.status().root
            seconds, peak, actions = run(DREAM, root)
            print(f"{size:,} memories: {float(seconds):.2f} s, at most {peak} MB; {actions}")
            if size <= LARGEST_PRODUCT:
                product = min(map(float, run(PRODUCT, root, OPENBLAS_NUM_THREADS="1")))
                print(
                    f"  the product: {product:.2f} s; the dream is {float(seconds) / product:.1f}x"
                )
            brain.remember_many([NewMemory(text) for text in texts[-10:]])
            print(f"  the next dream, after ten more: {float(run(DREAM, root)[0]):.2f} s")


if __name__ == "__main__":
    main()
