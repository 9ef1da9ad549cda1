"""The hosts whose sessions Somna reads: where each keeps them, and which reader takes a file.

A reader is the module with the host's key. It has `find(home, project)` and `read(log, cursor)`,
and `folder_of(path)` if a session is a file. It is imported only when it is needed.
"""

import os
import sys
from collections.abc import Collection, Iterator, MutableMapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from somna.errors import SomnaError
from somna.homes import home_of, place
from somna.transcripts.finding import SUBAGENT, Project, stamp_of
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
    given = set()
    for host, home in _homes():
        if host in hosts and os.path.exists(home):
            for log in _newest_first(_reader(host).find(Path(home), project)):
                if (host, log.session) not in given:
                    given.add((host, log.session))
                    yield log


def log_at(path: Path, session: str) -> Log | None:
    """The session in a file that a hook names, or None if it is no transcript, or a subagent's."""
    from somna.transcripts.sniffing import host_of

    try:
        stamp = stamp_of(path)
        host = host_of(path)
        if host in ("opencode", "zcode"):
            from somna.transcripts.opencode import log_in

            return log_in(host, path, session)
        if not host or (folder := _reader(host).folder_of(path)) == SUBAGENT:
            return None
    except (OSError, ValueError, SomnaError):
        return None
    return Log(host, session, path, stamp, folder)


def transcript_of(agent: str, named: str) -> str:
    """ZCode names to its hooks only a passing copy of what is in its database."""
    return dict(_homes())[agent] if agent == "zcode" else named


def ran_in(log: Log, roots: Sequence[Path]) -> bool:
    """One that records no folder is taken to be where its hook runs."""
    return not log.folder or Project(roots, {}).holds(log.folder)


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    """What the session holds after `cursor`. The last batch may be empty."""
    yield from _reader(log.host).read(log, cursor)


def _newest_first(found: Iterator[Log]) -> list[Log]:
    """A session that was moved or converted may be in two files, and the later one is whole."""
    return sorted(found, key=lambda log: log.stamp, reverse=True)


def _reader(host: str) -> ModuleType:
    return import_module(f"somna.transcripts.{host}")


def _homes() -> Iterator[tuple[str, str]]:
    yield "claude", home_of("claude", "projects")
    yield "codex", home_of("codex", "sessions")
    yield "codex", home_of("codex", "archived_sessions")
    yield "gemini", home_of("gemini", "tmp")
    database = os.environ.get("OPENCODE_DB") or "opencode.db"
    yield "opencode", place("XDG_DATA_HOME", "~/.local/share", "opencode", database)
    yield "cursor", home_of("cursor", "projects")
    yield "cursor", os.path.join(_editor_settings(), "Cursor", "User")
    yield "copilot", home_of("copilot", "session-state")
    yield "pi", place("PI_CODING_AGENT_SESSION_DIR", home_of("pi", "sessions"))
    yield "dsh", home_of("dsh", "sessions")
    usual = place("ZCODE_SESSION_DB", home_of("zcode", "cli", "db", "db.sqlite"))
    yield "zcode", place("ZCODE_SESSION_DB_PATH", usual)


def _editor_settings() -> str:
    places = {
        "darwin": os.path.expanduser("~/Library/Application Support"),
        "win32": place("APPDATA", "~/AppData/Roaming"),
    }
    return places.get(sys.platform) or place("XDG_CONFIG_HOME", "~/.config")
