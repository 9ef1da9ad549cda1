"""Damage a store at random, recover it, and count what comes back. Also time a snapshot.

    python bench/damage.py [TRIALS] [--seed N] [--sizes N ...]

Each trial takes a store of 600 memories whose last snapshot has the first 300. A fault is a
memory of the snapshot that is lost, any text that comes back changed, a store that is unsound
afterwards, or a loss that `doctor` did not notice.
"""

import argparse
import os
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from scratch import installed_sentences, line, scratch_brain
from somna import Brain, NewMemory
from states import all_texts, faults_of

HALF = 300
PAGE = 4096


def _overwritten(content: bytes, pages: int) -> bytes:
    start = random.randrange(len(content) // PAGE) * PAGE
    return content[:start] + random.randbytes(pages * PAGE) + content[start + pages * PAGE :]


def _flipped(content: bytes, bits: int) -> bytes:
    changed = bytearray(content)
    for _ in range(bits):
        changed[random.randrange(len(content))] ^= 1 << random.randrange(8)
    return bytes(changed)


DAMAGE: dict[str, Callable[[bytes], bytes]] = {
    "truncated anywhere": lambda content: content[: random.randrange(len(content))],
    "first 64 KB zeroed": lambda content: bytes(16 * PAGE) + content[16 * PAGE :],
    "one page overwritten": lambda content: _overwritten(content, 1),
    "20 pages overwritten": lambda content: _overwritten(content, 20),
    "20 bits flipped": lambda content: _flipped(content, 20),
    "all overwritten": lambda content: random.randbytes(len(content)),
}


def recoveries(texts: Sequence[str], trials: int) -> Iterator[tuple[str, float, list[str]]]:
    """For each kind of damage, the share of the later memories that came back, and the faults."""
    safe, later = set(texts[:HALF]), set(texts[HALF:])
    with scratch_brain("none") as brain:
        for part in (safe, later):
            brain.remember_many([NewMemory(text) for text in sorted(part)])
            if part is safe:
                brain.dream()
        file = Path(str(brain.status().store), "project.db")
        brain.close()
        sound = file.read_bytes()
        for name, damage in DAMAGE.items():
            shares, faults = [], []
            for _ in range(trials):
                shutil.rmtree(file.with_name("damaged"), ignore_errors=True)
                file.write_bytes(damage(sound))
                is_noticed = any(check.state == "failure" for check in brain.doctor().checks)
                brain.recover()
                found = set(all_texts(brain))
                faults += faults_of(brain, safe) + [f"Changed: {t}" for t in found - safe - later]
                faults += ["A loss went unnoticed."] * (found != safe | later and not is_noticed)
                shares.append(len(found & later) / len(later))
                brain.close()
            yield name, fmean(shares), faults


def costs(brain: Brain) -> list[str]:
    """Against a rebuild, which reads the whole log once."""
    times = []
    for work in (brain.rebuild, brain.backup, brain.doctor):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    share = os.path.getsize(brain.backup().snapshots[0].path) / brain.status().stores[0].bytes
    return [f"{times[0]:.1f}", *(f"{each / times[0]:.2f}x" for each in times[1:]), f"{share:.2f}x"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("trials", nargs="?", type=int, default=50, help="of each kind of damage")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000], metavar="N")
    options = parser.parse_args()
    random.seed(options.seed)
    texts, is_sound = installed_sentences(), True
    print(line("", "later, back", "faults"))
    for name, share, faults in recoveries(texts[: 2 * HALF], options.trials):
        print(line(name, share, len(faults)), *faults[:3], sep="\n", flush=True)
        is_sound &= not faults
    print(line("\nmemories", "rebuild, s", "snapshot", "doctor", "its size"))
    for size in options.sizes:
        with scratch_brain("none") as brain:
            numbered = (f"{texts[n % len(texts)]} ({n})" for n in range(size))
            brain.remember_many([NewMemory(text) for text in numbered])
            print(line(f"{size:,}", *costs(brain)), flush=True)
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main())
