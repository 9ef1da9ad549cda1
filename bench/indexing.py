"""Time the code index against parsing and querying the same files with nothing else.

    python bench/indexing.py FOLDER

The folder is copied into a scratch repository, so it is left as it is.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tree_sitter import QueryCursor

from somna import Brain
from somna.code import listing
from somna.code.grammar import grammar_for
from somna.code.limits import Budget
from somna.code.listing import SETTLED_SECONDS
from somna.code.source import Source

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float, float]:
    """The result, the time on the clock, and the processor time, children's included."""
    clock, processor = time.perf_counter(), sum(os.times()[:4])
    return work(), time.perf_counter() - clock, sum(os.times()[:4]) - processor


def indexed_sources(project: Path) -> list[Source]:
    paths = (path for path in listing.list_files(project, True) if not listing.is_foreign(path))
    return [
        source
        for path in paths
        if (source := Source.read(project, path)) and source.language
        if not source.language.is_data and not listing.is_generated(source)
        if len(source.text) <= listing.LARGEST_INDEXED_BYTES
    ]


def parse_and_query(project: Path, sources: list[Source]) -> None:
    for source in sources:
        assert source.language
        grammar = grammar_for(source.language)
        tree = grammar.parse((project / source.path).read_bytes(), Budget())
        QueryCursor(grammar.definitions).matches(tree.root_node)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project").resolve()
        shutil.copytree(folder, project, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        for command in (["init", "-q"], ["add", "."]):
            subprocess.run(["git", *command], cwd=project, check=True, capture_output=True)
        time.sleep(SETTLED_SECONDS)
        sources = indexed_sources(project)
        _, bare, _ = timed(lambda: parse_and_query(project, sources))
        print(f"{len(sources):,} source files; bare parse and query, on one core: {bare:.2f} s")
        with Brain(project, home=Path(scratch, "home"), model="none") as brain:
            brain.init()
            for name in ("first index", "unchanged tree"):
                result, clock, processor = timed(brain.index)
                print(
                    f"{name}: {clock:.2f} s, {clock / bare:.3f}x bare; "
                    f"{processor / bare:.2f}x in processor time, on {processor / clock:.1f} cores; "
                    f"read {result.parsed:,} files, holds {result.symbols:,} symbols"
                )


if __name__ == "__main__":
    main()
