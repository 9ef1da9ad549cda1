"""A record of the hooks that ran out of time, for `doctor`."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

FILE_NAME = "missed-deadlines.jsonl"
LARGEST_BYTES = 64 << 10  # Past that, it starts again.
KEPT_SECONDS = 7 * 86_400


class Miss(msgspec.Struct, array_like=True):
    at: float
    folder: bytes
    gave_up: bool  # It said nothing at all, as against leaving some memories unchecked.


def note(home: Path, folder: Path, *, gave_up: bool) -> None:
    line = msgspec.json.encode(Miss(time.time(), os.fsencode(folder.resolve()), gave_up))
    with suppress(OSError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        (file := home / FILE_NAME).touch(0o600)
        with file.open("ab" if file.stat().st_size < LARGEST_BYTES else "wb") as stream:
            stream.write(line + b"\n")


def recent(home: Path, root: Path) -> list[Miss]:
    """In one checkout, oldest first."""
    found = []
    with suppress(OSError):
        for line in (home / FILE_NAME).read_bytes().splitlines():
            with suppress(ValueError):
                found.append(msgspec.json.decode(line, type=Miss))
    here = (miss for miss in found if Path(os.fsdecode(miss.folder)).is_relative_to(root))
    return [miss for miss in here if time.time() - miss.at < KEPT_SECONDS]
