"""Download an encoder into the Hugging Face cache, and give up once nothing arrives.

The hub's client runs in a process of its own, `hub.py`. It retries a stalled transfer for minutes
and prints as it does so, and only a process can be stopped while it waits on the network.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

import msgspec

from somna.encoder import files
from somna.errors import SomnaError

_GLANCE_SECONDS = 0.1


class Report(msgspec.Struct):
    """A line from the client's process. The first says only that it has started."""

    done: int = 0
    total: int = 0
    failure: str | None = None


def download(
    name: str, advance: Callable[[int, int], None], *, again: bool, patience: float
) -> None:
    """Fetch a model's weights and tokenizer; with `again`, even if the cache has them.

    `patience` is the seconds for which the hub may be silent.
    """
    blobs = files.cache_folder(name) / "blobs"
    others = _partial_files(blobs)
    # -P keeps the current folder, which may be a stranger's project, off the import path.
    command = [sys.executable, "-P", "-m", "somna.encoder.hub", name, "again" if again else "once"]
    quiet = subprocess.DEVNULL
    try:
        client = subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
    except OSError as error:
        raise _failure(name, f"Python did not start ({error.strerror})") from error
    reports: SimpleQueue[Report | None] = SimpleQueue()
    reader = Thread(target=_read, args=(client.stdout, reports), daemon=True)
    reader.start()
    try:
        cause = _follow(reports, blobs, advance, patience)
        if cause is None and (status := client.wait()):
            cause = f"the hub's client ended with status {status}"
    finally:
        if client.poll() is None:
            client.kill()
            client.wait()
            for file in _partial_files(blobs).keys() - others.keys():
                with suppress(OSError):
                    file.unlink()
        reader.join()
    if cause:
        raise _failure(name, cause)


def _read(stream: IO[bytes], reports: SimpleQueue[Report | None]) -> None:
    with stream:
        for line in stream:
            with suppress(msgspec.DecodeError):
                reports.put(msgspec.json.decode(line, type=Report))
    reports.put(None)


def _follow(
    reports: SimpleQueue[Report | None],
    blobs: Path,
    advance: Callable[[int, int], None],
    patience: float,
) -> str | None:
    """Wait for the last report, and return what went wrong, if anything did."""
    report, partial = reports.get(), _partial_files(blobs)
    heard = time.monotonic()
    while report and not report.failure:
        try:
            report = reports.get(timeout=_GLANCE_SECONDS)
        except Empty:
            # The client says nothing while it waits for another that is fetching the same file.
            before, partial = partial, _partial_files(blobs)
            if partial != before:
                heard = time.monotonic()
            elif time.monotonic() - heard > patience:
                return f"the hub sent nothing for {patience:g} seconds"
        else:
            heard = time.monotonic()
            if report and report.total:
                advance(report.done, report.total)
    return report.failure if report else None


def _partial_files(blobs: Path) -> dict[Path, int]:
    """Those that are being downloaded, by any process, with their sizes."""
    sizes = {}
    with suppress(OSError):
        for file in blobs.glob("*.incomplete"):
            sizes[file] = file.stat().st_size
    return sizes


def _failure(name: str, cause: str) -> SomnaError:
    return SomnaError("model_unavailable", f"Cannot download {name}: {cause}.")
