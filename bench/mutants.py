"""Break the engine's core in one small way at a time, and count how often a test notices.

    uv run --with mutmut==3.10.0 python bench/mutants.py [SAMPLE] [--seed N] [--also NUMBER ...]

The operators are mutmut's. They are applied here, because its own runner passes over decorated
functions and module constants. They leave the text of f-strings and triple-quoted strings alone.

Each mutant lives in a scratch copy, and meets the tests that run its line in their own process,
likeliest killer first, up to `--budget` seconds of them, as timed under coverage. So the figure is
a floor. Setting TMPDIR to a folder in memory spares the fsyncs.
"""

import argparse
import ast
import compileall
import difflib
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any, NamedTuple

import hypothesis
import pytest

ROOT = Path(__file__).resolve().parent.parent
CORE = {
    "store": "log records edges projection merging selection erasure catalog database migrations "
    "backups soundness repair salvage",
    ".": "snapshots",
    "writing": "remember correct succession attributes confirm links tasks undo gate",
    "memory": "strength",
    "dream": "plan steps fading",
}
FILES = [str(Path(at, f"{name}.py")) for at, names in CORE.items() for name in names.split()]
LEFT_OUT = ("tests/tui", "tests/lsp", "tests/install", "tests/faults/test_encoder.py")
KILLED, TIMED_OUT, SURVIVED, NOT_COVERED = FATES = "killed", "timed out", "survived", "not covered"
WORKERS = 2
FIRST_TRY = 6  # Most mutants die of so many tests, and collecting the rest takes longer.
SLOW = 2.0  # Seconds. Such tests come last, so that one of them does not use up the budget.
GRACE, SLOWDOWN = 30, 10  # A test hangs after so many seconds, plus so many times its usual.

cst: Any = import_module("libcst")
coverage: Any = import_module("coverage")
OPERATORS: Any = import_module("mutmut.mutation.mutators").mutation_operators


class Mutant(NamedTuple):
    file: str
    line: int
    operator: str
    make: Callable[[], Any]  # Its syntax tree.


class Baseline(NamedTuple):
    seconds: dict[str, float]  # By test.
    reach: dict[str, dict[int, set[str]]]  # The tests that run each line of each file.


def original(file: str) -> str:
    return (ROOT / "engine/somna" / file).read_text("utf-8")


def mutants_of(file: str) -> Iterator[Mutant]:
    wrapper = cst.MetadataWrapper(cst.parse_module(original(file)))
    places = wrapper.resolve(cst.metadata.PositionProvider)

    def walk(node: Any) -> Iterator[Mutant]:
        for kind, name, operator in OPERATORS:
            for changed in operator(node) if isinstance(node, kind) else ():
                make = partial(wrapper.module.deep_replace, node, changed)
                yield Mutant(file, places[node].start.line, name, make)
        for child in node.children:
            if not isinstance(child, cst.Annotation):
                yield from walk(child)

    return walk(wrapper.module)


class Session:
    """A pytest plugin that runs these tests in this order, or else all that are in-process."""

    def __init__(self, tests: dict[str, float] | None, tracer: Any = None) -> None:
        self.tests, self.tracer = tests, tracer
        self.seconds: dict[str, float] = defaultdict(float)
        self.failed: list[str] = []

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        by_id = {item.nodeid: item for item in items}
        wanted = self.tests or [name for name, item in by_id.items() if is_in_process(item)]
        items[:] = [by_id[name] for name in wanted if name in by_id]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self.tests:
            signal.alarm(int(GRACE + SLOWDOWN * self.tests[nodeid]))
        if self.tracer:
            self.tracer.switch_context(nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.seconds[report.nodeid] += report.duration
        if report.failed:
            self.failed.append(report.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failed.append(report.nodeid)

    def run(self, folder: Path, paths: Sequence[str]) -> None:
        flags = ["-xq", "-oaddopts=", "--import-mode=importlib", "--assert=plain", "--tb=short"]
        status = pytest.main([*flags, f"--basetemp={folder / 'tmp'}", *paths], [self])
        assert self.failed or (status == 0 and len(self.seconds) == len(self.tests or self.seconds))


def is_in_process(test: Any) -> bool:
    needs = {*test.fixturenames}
    mode = test.callspec.params.get("either_mode") if "either_mode" in needs else None
    return not (mode == "encoder" or "encoder" in needs or needs & {"somna", "brain"} == {"somna"})


def in_copies(work: Sequence[Callable[[Path], Any]]) -> Iterator[tuple[int, Any]]:
    """Do each piece in a process with an engine of its own. One that hangs gives `None`."""
    waiting = list(enumerate(work))[::-1]
    running: dict[int, tuple[int, Path]] = {}
    while waiting or running:
        if waiting and len(running) < WORKERS:
            index, piece = waiting.pop()
            folder = Path(tempfile.mkdtemp(dir=Path.cwd().parent))
            shutil.copytree("engine", folder / "engine")
            running[os.fork() or become(piece, folder)] = index, folder
            continue
        process, status = os.wait()
        index, folder = running.pop(process)
        with suppress(ProcessLookupError):
            os.killpg(process, signal.SIGKILL)
        if (code := os.waitstatus_to_exitcode(status)) not in (0, -signal.SIGALRM):
            sys.exit(f"A run ended with {code}:\n{(folder / 'output').read_text()[-4000:]}")
        yield index, None if code else json.loads((folder / "result").read_text())
        shutil.rmtree(folder, ignore_errors=True)


def become(piece: Callable[[Path], Any], folder: Path) -> int:
    try:
        os.setpgid(0, 0)
        output = os.open(folder / "output", os.O_WRONLY | os.O_CREAT)
        os.dup2(output, 1)
        os.dup2(output, 2)
        paths = [str(folder / "engine"), os.path.abspath("protocol"), os.path.abspath("tui")]
        sys.path[:0], os.environ["PYTHONPATH"] = paths, os.pathsep.join(paths)
        (folder / "result").write_text(json.dumps(piece(folder)))
        loaded = [module for name, module in sys.modules.items() if name.split(".")[0] == "somna"]
        assert all(Path(module.__file__ or "").is_relative_to(folder) for module in loaded)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        sys.stdout.flush()
        os._exit(1)


def trace(paths: list[str], folder: Path) -> object:
    files = {name: str(folder / "engine/somna" / name) for name in FILES}
    tracer = coverage.Coverage(data_file=None, config_file=False, include=[*files.values()])
    tracer.set_option("run:core", "ctrace")
    tracer.start()
    (session := Session(None, tracer)).run(folder, paths)
    tracer.stop()
    assert not session.failed, "The tests fail without any mutant."
    data = tracer.get_data()
    return session.seconds, {name: data.contexts_by_lineno(file) for name, file in files.items()}


def measure() -> Baseline:
    paths = [str(p) for p in sorted(Path("tests").rglob("test_*.py"))]
    paths = [path for path in paths if not path.startswith(LEFT_OUT)]
    found = Baseline({}, {file: defaultdict(set) for file in FILES})
    for _, (seconds, reach) in in_copies([partial(trace, paths[n::8]) for n in range(8)]):
        found.seconds.update(seconds)
        for file, lines in reach.items():
            for number, tests in lines.items():
                found.reach[file][int(number)].update(filter(None, tests))
    return found


def covering(mutant: Mutant, baseline: Baseline) -> list[str]:
    """First come quick tests that run what few others do, near where the mutant takes effect."""
    reach = baseline.reach[mutant.file]
    nodes = list(ast.walk(ast.parse(original(mutant.file))))
    *outer, statement = (
        node
        for node in nodes
        if isinstance(node, ast.stmt) and node.lineno <= mutant.line <= (node.end_lineno or 0)
    )
    lines: Iterable[int] = range(statement.lineno, mutant.line + 1)
    near = [mutant.line]
    if not any(isinstance(node, ast.FunctionDef) for node in outer):  # It runs on import.
        lines = reach
        names = {ast.unparse(target) for target in getattr(statement, "targets", ())}
        near += [node.lineno for node in nodes if isinstance(node, ast.Name) and node.id in names]
    promise = dict.fromkeys(sorted({test for n in lines for test in reach.get(n, ())}), 0.0)
    for number, tests in reach.items():
        share = 1 / (len(tests) or 1) / (1 + min(abs(number - line) for line in near))
        for test in tests & promise.keys():
            promise[test] += share / (0.1 + baseline.seconds[test])
    return sorted(promise, key=lambda test: (baseline.seconds[test] > SLOW, -promise[test]))


def attempt(file: str, make: Callable[[], Any], tests: dict[str, float], folder: Path) -> list[str]:
    """The test that fails, if one does."""
    target = folder / "engine/somna" / file
    target.write_text(source := make().code, "utf-8")
    compile(source, file, "exec")
    Path(cache_from_source(str(target))).unlink()
    signal.alarm(4 * GRACE)
    try:
        import_module(f"somna.{file.removesuffix('.py').replace('/', '.')}")
    except Exception:
        return ["on import"]
    (session := Session(tests)).run(folder, sorted({test.split("::")[0] for test in tests}))
    return session.failed


def judge(sample: dict[int, Mutant], baseline: Baseline, budget: float) -> dict[int, str]:
    chosen: dict[int, list[str]] = {}
    is_cut = {}
    for number, mutant in sample.items():
        chosen[number], spent = [], 0.0
        for test in (tests := covering(mutant, baseline)):
            if spent < budget:
                chosen[number].append(test)
                spent += baseline.seconds[test]
        is_cut[number] = chosen[number] != tests
    fates = {number: SURVIVED if chosen[number] else NOT_COVERED for number in sample}
    killers: dict[str, float] = {}
    for turn in (slice(FIRST_TRY), slice(FIRST_TRY, None)):
        alive = [n for n in sample if fates[n] == SURVIVED and chosen[n][turn]]
        print(f"Trying {len(alive)} mutants.", file=sys.stderr)
        timed = [{test: baseline.seconds[test] for test in chosen[n][turn]} for n in alive]
        work = [
            partial(attempt, sample[n].file, sample[n].make, tests)
            for n, tests in zip(alive, timed, strict=True)
        ]
        for index, failed in in_copies(work):
            fates[alive[index]] = TIMED_OUT if failed is None else KILLED if failed else SURVIVED
            killers |= {test: timed[index][test] for test in failed or () if test in timed[index]}
    if killers:
        unchanged = partial(cst.parse_module, original(FILES[0]))
        [(_, failed)] = in_copies([partial(attempt, FILES[0], unchanged, killers)])
        print(f"Of {len(killers)} killers, these fail again without a mutant: {failed}")
    for number, mutant in sample.items():
        if fates[number] != KILLED:
            met = f"{len(chosen[number])} tests" + ", cut short" * is_cut[number]
            print(f"\n#{number} {fates[number]}: {mutant.file}:{mutant.line}", end=" ")
            print(f"({mutant.operator}; {met})")
            sides = original(mutant.file).splitlines(), mutant.make().code.splitlines()
            print(*list(difflib.unified_diff(*sides, n=0, lineterm=""))[3:], sep="\n")
    return fates


def tabulate(title: str, fates: list[tuple[str, str]]) -> None:
    print(f"\n{title:<24}", *(f"{fate:>12}" for fate in FATES))
    for name in (*FILES, "all"):
        counts = Counter(fate for file, fate in fates if name in (file, "all"))
        print(f"{name:<24}", *(f"{counts[fate]:>12}" for fate in FATES))
    print(f"Killed: {counts[KILLED] / len(fates):.1%}, not counting those that timed out.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sample", type=int, nargs="?", default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--also", type=int, nargs="+", default=[], help="mutants to count apart")
    parser.add_argument("--budget", type=float, default=20, help="seconds of tests to a mutant")
    options, start = parser.parse_args(), time.monotonic()
    everyone = [mutant for file in FILES for mutant in mutants_of(file)]
    drawn = random.Random(options.seed).sample(range(len(everyone)), len(everyone))
    groups = {"The sample": drawn[: options.sample], "Those named": options.also}
    sample = {n: everyone[n] for group in groups.values() for n in sorted(group)}
    print(f"{len(sample)} of {len(everyone)} mutants.", flush=True)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]  # Shrinking looks like a hang.
    hypothesis.settings.register_profile("mutants", derandomize=True, phases=phases)
    hypothesis.settings.load_profile("mutants")
    with tempfile.TemporaryDirectory() as scratch:
        unwanted = shutil.ignore_patterns(".*_cache", ".git", ".venv", "node_modules")
        os.chdir(shutil.copytree(ROOT, Path(scratch, "repository"), ignore=unwanted))
        compileall.compile_dir("engine", quiet=1)
        baseline = measure()
        unreached = [file for file in FILES if not any(baseline.reach[file].values())]
        assert not unreached, f"No test runs the copy of {unreached}."
        print(f"{len(baseline.seconds)} tests pass on the copy, and run each of its", end=" ")
        print(f"{len(FILES)} files ({time.monotonic() - start:.0f} s).", flush=True)
        fates = judge(sample, baseline, options.budget)
    for title, group in groups.items():
        if group:
            tabulate(title, [(sample[number].file, fates[number]) for number in group])
    print(f"It took {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main()
