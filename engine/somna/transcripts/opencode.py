"""OpenCode: one SQLite database, with messages and parts in version 1 and whole messages in 2."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from somna.errors import SomnaError
from somna.transcripts import tools
from somna.transcripts.databases import Database, columns, document, opened
from somna.transcripts.finding import Project
from somna.transcripts.injected import without_notes
from somna.transcripts.parsing import Parser
from somna.transcripts.records import Batch, Log
from somna.transcripts.replaying import Entries, replay
from somna.transcripts.values import dig, instant, is_failure, items, string, text_of

_NOT_RUN = re.compile(
    r"(?:Error: )?(?:The user (?:rejected|dismissed|has specified a rule|doesn't want)"
    r"|Tool execution (?:was )?(?:aborted|interrupted|cancelled)|Permission (?:denied|rejected))"
)
_FEEDBACK = re.compile(r"(?:with the following feedback|the user said):(.*)", re.DOTALL)
_ABORTED = "User aborted the command"


def find(home: Path, project: Project, host: str = "opencode") -> list[Log]:
    try:
        return _logs(host, home, lambda _, folder: project.holds(folder))
    except (OSError, SomnaError):
        return []


def log_in(host: str, path: Path, session: str) -> Log | None:
    return next(iter(_logs(host, path, lambda found, _: found == session)), None)


def _logs(host: str, path: Path, is_wanted: Callable[[str, str], bool]) -> list[Log]:
    with opened(path) as database:
        query = _stamp_query(database)
        return [
            Log(
                host,
                session,
                path,
                f"{time}{database.execute(query, [session]).fetchall()}",
                folder,
            )
            for session, (folder, time) in _sessions(database).items()
            if is_wanted(session, folder)
        ]


def _sessions(database: Database) -> dict[str, tuple[str, object]]:
    sessions = {}
    for table in ("session", "session_v2"):
        if known := columns(database, table):
            query = f"SELECT id, directory, time_updated FROM {table}"
            query += " WHERE parent_id IS NULL" if "parent_id" in known else ""
            for session, folder, time in database.execute(query):
                sessions[str(session)] = string(folder), time
    return sessions


def _stamp_query(database: Database) -> str:
    """A session's own time may lag. Rows are changed in place, but only the latest ones."""
    queries = ["SELECT ?1 IS NULL"]
    for table, order in (
        ("message", "time_created"),
        ("part", "rowid"),
        ("session_message", "seq"),
    ):
        known = columns(database, table)
        rows = f"FROM {table} WHERE session_id = ?1"
        if "session_id" in known:
            queries.append(f"SELECT count(*) {rows}")
        if {"session_id", "time_updated"} <= known:
            latest = f"SELECT time_updated {rows} ORDER BY {order} DESC LIMIT 32"
            queries.append(f"SELECT total(time_updated) FROM ({latest})")
    return " UNION ALL ".join(queries)


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return replay(lambda: _entries(log), cursor)


def _entries(log: Log) -> Entries:
    with opened(log.path) as database:
        rows = []
        if columns(database, "session_message"):
            query = "SELECT rowid, type, time_created FROM session_message WHERE session_id = ?"
            rows = database.execute(f"{query} ORDER BY seq", [log.session]).fetchall()
        # Late releases of version 1 have the new table too, but keep no turns in it.
        if any(kind == "user" for _, kind, _ in rows) or not columns(database, "part"):
            parser = _OpenCode()
            for row, kind, time in rows:
                parser.at = instant(time)
                parser.message(kind, document(database, "session_message", "data", "rowid", row))
                yield from parser.take()
        else:
            yield from _from_parts(database, log.session)


def _from_parts(database: Database, session: str) -> Entries:
    parser = _OpenCode()
    order = "sequence IS NULL, sequence, id" if "sequence" in columns(database, "part") else "id"
    parts = f"SELECT rowid FROM part WHERE message_id = ? ORDER BY {order}"
    messages = "SELECT id, time_created FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message_id, time in database.execute(messages, [session]).fetchall():
        message = document(database, "message", "data", "id", message_id)
        parser.at = instant(time) or instant(dig(message, "time", "created"))
        for (row,) in database.execute(parts, [message_id]).fetchall():
            parser.part(message, document(database, "part", "data", "rowid", row))
            yield from parser.take()


class _OpenCode(Parser):
    def message(self, kind: str, message: object) -> None:
        """Of version 2."""
        if kind == "user":
            self.typed(string(message, "text"))
        elif kind == "assistant":
            for part in items(message, "content"):
                self.part({"role": "assistant"}, part)
        elif kind == "compaction" and dig(message, "status") in (None, "completed"):
            self.add("summary", string(message, "summary"))
        elif kind == "shell" and dig(message, "status") not in ("running", "killed"):
            output = string(message, "output") or string(message, "output", "output")
            failed = is_failure(dig(message, "exit")) or dig(message, "status") == "timeout"
            self.command(string(message, "command"), output, failed)

    def part(self, message: object, part: object) -> None:
        if dig(part, "type") == "tool":
            self._tool(string(part, "tool") or string(part, "name"), dig(part, "state"))
        elif dig(part, "type") != "text" or _is_injected(part):
            return
        elif dig(message, "role") == "assistant":
            self.add("summary" if dig(message, "summary") else "answer", string(part, "text"))
        elif dig(message, "role") == "user" and not _is_injected(message):
            self.typed(string(part, "text"))

    def _tool(self, tool: str, state: object) -> None:
        status, facts = dig(state, "status"), dig(state, "metadata") or dig(state, "structured")
        error = string(state, "error") or string(state, "error", "message")
        output = without_notes(string(state, "output")) or text_of(dig(state, "content")) or error
        if status not in ("completed", "error"):
            return
        self.call("", tool, dig(state, "input"))
        if self.awaited("") == "question":
            self.typed(tools.answers(facts))
        if _NOT_RUN.match(error) or _ABORTED in output[-200:] or dig(facts, "interrupted"):
            self.cancel("")
            if feedback := _FEEDBACK.search(error):
                self.typed(feedback[1])
        failed = is_failure(dig(facts, "exit")) or bool(dig(facts, "providerIsError"))
        self.result("", output, failed or status == "error")


def _is_injected(record: object) -> bool:
    """Of a message or a part. ZCode has marks of its own."""
    return bool(
        dig(record, "synthetic")
        or dig(record, "ignored")
        or dig(record, "metadata", "runtimeMessage")
        or "model-only" in (dig(record, "visibility"), dig(record, "metadata", "visibility"))
    )
