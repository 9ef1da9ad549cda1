"""Sixteen processes use one store at once. Is every acknowledged write there afterwards?

    python bench/crowd.py [ROUNDS] [--seed N] [--model NAME]

Four command lines, four stdio servers and four MCP servers each write, correct and recall ROUNDS
times, with automatic dreams on. Until they are done, two more dream and two sync, over and over,
while a teammate writes and syncs too. Any error counts as a fault.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Barrier, Event
from typing import Any

from scratch import git, line
from somna import Brain
from states import all_texts, faults_of
from wire import Client

SOMNA = Path(sys.executable).with_name("somna")
THINGS = ("queue", "cache", "mailer", "gateway", "ledger", "indexer")
OF_EACH_WRITER, OF_EACH_CHORE = 4, 2
TEAMMATES_PAUSE = 10  # Seconds. A sync gives up, and says so, after losing twelve races to push.

Call = Callable[..., str]  # Runs an operation, and returns the id of its memory if it has one.


def _command(root: Path, *arguments: str) -> Any:
    done = subprocess.run([SOMNA, "--json", *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode or re.search("locked|failed|No snapshot", done.stderr):
        raise RuntimeError(f"somna {arguments[0]}: {done.stderr}")
    return json.loads(done.stdout)


@contextmanager
def command_line(root: Path) -> Iterator[Call]:
    def call(name: str, **params: str) -> str:
        return str(_command(root, name, *params.values()).get("memory", {}).get("id"))

    yield call


@contextmanager
def stdio_server(root: Path) -> Iterator[Call]:
    def call(name: str, **params: str) -> str:
        return str(client.call(f"memory/{name}", **params).get("memory", {}).get("id"))

    client = Client(root)
    try:
        client.call("initialize", rootUri=root.as_uri(), capabilities={})
        yield call
    finally:
        client.close()


@contextmanager
def mcp_server(root: Path) -> Iterator[Call]:
    def ask(method: str, **params: object) -> Any:
        assert server.stdin
        assert server.stdout
        request = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
        answer = json.loads(server.stdout.readline())
        if "error" in answer or answer["result"].get("isError"):
            raise RuntimeError(f"mcp: {answer}")
        return answer["result"]

    def call(name: str, **params: str) -> str:
        said = ask("tools/call", name=name, arguments=params)["content"][0]["text"]
        return next(iter(re.findall(r"\b\d[0-9a-z]{9}\b", said)), "")

    ids, pipe = count(1), subprocess.PIPE
    with subprocess.Popen([SOMNA, "mcp"], cwd=root, stdin=pipe, stdout=pipe, text=True) as server:
        me = {"name": "bench", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=me)
        yield call


class Crowd:
    def __init__(self, folder: Path, rounds: int, seed: int) -> None:
        self.root, self.teammate = folder / "repo", folder / "teammate"
        self.rounds, self.seed = rounds, seed
        self.acknowledged: set[str] = set()
        self.chores = {"dream": 0, "sync": 0}
        self.longest = 0.0
        self._start = Barrier(3 * OF_EACH_WRITER + 2 * OF_EACH_CHORE + 1, timeout=120)
        self._done = Event()
        git(folder, "init", "-q", "--bare", "--template=", "remote")
        for clone in (self.root, self.teammate):
            git(folder, "clone", "-q", "--template=", "remote", clone.name)
        _command(self.root, "init")

    def run(self) -> list[str]:
        surfaces = (command_line, stdio_server, mcp_server) * OF_EACH_WRITER
        with ThreadPoolExecutor(self._start.parties) as pool:
            writers = [pool.submit(self._write, n, each) for n, each in enumerate(surfaces)]
            others = [pool.submit(self._repeat, name) for name in [*self.chores] * OF_EACH_CHORE]
            others.append(pool.submit(self._work_elsewhere))
            errors = [job.exception() for job in writers]
            self._done.set()
            errors += [job.exception() for job in others]
        with Brain(self.root) as ours, Brain(self.teammate) as theirs:
            for brain in (theirs, ours, theirs):
                brain.sync()
            faults = faults_of(ours, self.acknowledged)
            if sorted(all_texts(ours)) != sorted(all_texts(theirs)):
                faults.append("The teammate's copy differs.")
        return [*(repr(error) for error in errors if error), *faults]

    def _write(self, number: int, surface: Callable[[Path], Any]) -> None:
        choose = random.Random(f"{self.seed} {number}").choice
        with surface(self.root) as call:
            self._start.wait()
            for turn in range(self.rounds):
                subject, began = f"The {choose(THINGS)} of w{number}t{turn}", time.monotonic()
                memory_id = call("remember", text=(text := f"{subject} retries twice"))
                self.longest = max(self.longest, time.monotonic() - began)
                self.acknowledged.add(text)
                if choose([True, False]):
                    call("correct", id=memory_id, text=(text := f"{subject} never retries"))
                    self.acknowledged.add(text)
                else:
                    call("recall", query=subject)

    def _repeat(self, chore: str) -> None:
        self._start.wait()
        while not self._done.is_set():
            _command(self.root, chore)
            self.chores[chore] += 1

    def _work_elsewhere(self) -> None:
        self._start.wait()
        with Brain(self.teammate, by="teammate") as brain:
            for number in count():
                self.acknowledged.add(brain.remember(f"A teammate noted item {number}").memory.text)
                brain.sync()
                if self._done.wait(TEAMMATES_PAUSE):
                    break


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("rounds", nargs="?", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", default="none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SOMNA_HOME=f"{scratch}/home", SOMNA_MODEL=options.model)
        os.environ.update(SOMNA_AUTO_DREAM="1", SOMNA_BY="bench")
        crowd = Crowd(Path(scratch).resolve(), options.rounds, options.seed)
        faults = crowd.run()
    print(line("acknowledged writes", len(crowd.acknowledged)))
    print(*(line(f"{name}s", times) for name, times in crowd.chores.items()), sep="\n")
    print(line("slowest remember, s", f"{crowd.longest:.1f}"))
    print(line("faults", len(faults)), *faults, sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
