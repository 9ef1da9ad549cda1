"""What every host's reader yields."""

from pathlib import Path
from typing import NamedTuple

import msgspec

BATCH_ENTRIES = 2_000
BATCH_BYTES = 32 << 20
LONGEST_RECORD = 16 << 20


class Entry(msgspec.Struct, gc=False):
    """One step of a session.

    `kind` is "typed" (by a person), "answer" (the agent's visible text), "summary" (of a
    compaction), "command" (a shell command, once its result is known), "edit" or "read" (a file).
    """

    kind: str
    text: str  # The words, the command line, or the file's path as the host gave it.
    at: int | None = None  # Microseconds since 1970, in UTC.
    output: str = ""  # Of a command. Of a long one: its start, its error lines and its end.
    failed: bool = False  # Of a command. A denied or interrupted call is no entry at all.


class Log(NamedTuple):
    host: str
    session: str  # The host's own id for it.
    path: Path  # Its file, or the database that holds it.
    stamp: str  # Changes whenever the session does.
    folder: str = ""  # Its working directory, if known.


class Batch(NamedTuple):
    entries: list[Entry]
    cursor: bytes  # Give it back to read on. Its only text is commands that await their result.
    restarts: bool = False  # These entries replace all that was read of the session before.
