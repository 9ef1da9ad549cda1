"""The hosts whose sessions Somna reads: where each keeps them, and which reader takes a file.

A reader is the module with the host's key. It has `find(home, project)` and `read(log, cursor)`,
and `folder_of(path)` if a session is a file. It is imported only when it is needed.
"""

import os
from collections.abc import Collection, Iterator, MutableMapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from somna.errors import SomnaError
from somna.transcripts.finding import Project, stamp_of
from somna.transcripts.records import Batch, Log

HOSTS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
    "copilot": "Copilot CLI",
    "pi": "pi",
    "dsh": "DSH",
    "zcode": "ZCode",
}


def logs(
    roots: Sequence[Path], hosts: Collection[str], folders: MutableMapping[str, str]
) -> Iterator[Log]:
    """The sessions that ran in one of `roots`. `folders` is a cache for the caller to keep."""
    project = Project(roots, folders)
    for host, home in _homes():
        if host in hosts and os.path.exists(home):
            yield from _reader(host).find(Path(home), project)


def log_at(path: Path, session: str) -> Log | None:
    """The session in a file that a hook names, or None if it is no transcript."""
    stamp = stamp_of(path)
    try:
        return Log("claude", session, path, stamp, _reader("claude").folder_of(path))
    except (OSError, SomnaError):
        return None


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    """What the session holds after `cursor`. The last batch may be empty."""
    yield from _reader(log.host).read(log, cursor)


def _reader(host: str) -> ModuleType:
    return import_module(f"somna.transcripts.{host}")


def _homes() -> Iterator[tuple[str, str]]:
    yield "claude", _place("CLAUDE_CONFIG_DIR", "~/.claude", "projects")


def _place(variable: str, default: str, *inside: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get(variable) or default), *inside)
