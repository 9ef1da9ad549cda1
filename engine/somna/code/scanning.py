"""Read files for the index: here if they are few, and otherwise on all cores.

Workers are plain subprocesses that run this module. `multiprocessing` would either fork a process
that has threads, or import the caller's main module again.
"""

import os
import sys
from array import array
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from zlib import crc32

import msgspec

from somna.code.listing import is_generated
from somna.code.source import Source

BATCH_FILES, BATCH_BYTES = 40, 300_000  # A hook can stop, and keep its work, after each batch.
BYTES_WORTH_A_WORKER = 400_000  # Starting one takes about as long as parsing this much.
MOST_WORKERS = 8


class Scan(msgspec.Struct, array_like=True):
    path: str
    digest: str | None = None  # `None` for a file that is skipped.
    marks: bytes = b""  # The CRC-32 of each of its words.
    symbols: list[str] = []
    is_unfinished: bool = False  # It ran out of time, or its worker died. Try it again later.


def scan(root: Path, sizes: Mapping[str, int]) -> Iterator[list[Scan]]:
    """Scan files of these sizes, and yield the results in batches, in any order."""
    batches, size = list(_batches(sizes)), sum(sizes.values())
    workers = min(_cores(), MOST_WORKERS, len(batches), size // BYTES_WORTH_A_WORKER)
    if workers < 2 or not sys.executable:
        return (_scan_all(root, batch) for batch in batches)
    return _scan_in_parallel(root, batches, workers)


def _batches(sizes: Mapping[str, int]) -> Iterator[Sequence[str]]:
    batch: list[str] = []
    for path, size in sizes.items():
        is_full = len(batch) == BATCH_FILES or size + sum(sizes[p] for p in batch) > BATCH_BYTES
        if batch and is_full:
            yield batch
            batch = []
        batch.append(path)
    yield from filter(None, [batch])


def _scan_all(root: Path, paths: Sequence[str]) -> list[Scan]:
    return [_scan_one(root, path) for path in paths]


def _scan_one(root: Path, path: str) -> Scan:
    try:
        return scan_of(path, Source.read(root, path))
    except OSError:
        return Scan(path)


def scan_of(path: str, source: Source | None) -> Scan:
    if source is None or not source.is_text or is_generated(source):
        return Scan(path)
    marks = array("I", map(crc32, map(str.encode, source.words))).tobytes()
    is_code = source.language and not source.language.is_data
    outline = source.outline if is_code else None
    if is_code and source.is_out_of_time:
        return Scan(path, is_unfinished=True)
    return Scan(path, source.digest, marks, list(outline.definitions) if outline else [])


def _scan_in_parallel(root: Path, batches: list[Sequence[str]], count: int) -> Iterator[list[Scan]]:
    from concurrent.futures import ThreadPoolExecutor
    from queue import SimpleQueue

    workers = [_Worker(root) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def hand_out(batch: Sequence[str]) -> list[Scan]:
        worker = idle.get()
        try:
            return worker.scan(batch)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(count)
    try:
        yield from pool.map(hand_out, batches)
    finally:
        pool.shutdown(cancel_futures=True)
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._start()

    def _start(self) -> None:
        import subprocess

        # -P keeps the current folder, which may be a stranger's project, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def scan(self, paths: Sequence[str]) -> list[Scan]:
        """A file that kills a worker is left out. If no worker runs at all, scan here."""
        if (scans := self._ask(paths)) is not None:
            return scans
        self.stop()
        self._start()
        if self._ask([]) is None:
            return _scan_all(self._root, paths)
        if len(paths) == 1:
            return [Scan(paths[0], is_unfinished=True)]
        return [each for path in paths for each in self.scan([path])]

    def _ask(self, paths: Sequence[str]) -> list[Scan] | None:
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(msgspec.json.encode(paths) + b"\n")
            self._process.stdin.flush()
            return msgspec.json.decode(self._process.stdout.readline(), type=list[Scan])
        except (OSError, msgspec.DecodeError):
            return None

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


if __name__ == "__main__":
    for request in sys.stdin.buffer:
        scans = _scan_all(Path(sys.argv[1]), msgspec.json.decode(request))
        sys.stdout.buffer.write(msgspec.json.encode(scans) + b"\n")
        sys.stdout.buffer.flush()
