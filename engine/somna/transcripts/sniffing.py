"""Telling which host wrote a file."""

from pathlib import Path

from somna.transcripts.lines import first_records, small_text
from somna.transcripts.values import dig, string


def host_of(path: Path) -> str:
    """The host's key, or "" if it is none of them."""
    start = small_text(path, 512)
    if start.startswith("SQLite format 3"):
        from somna.transcripts.databases import columns, opened

        with opened(path) as database:
            return "zcode" if "title_source" in columns(database, "session") else "opencode"
    if start.startswith("{") and '"projectHash"' in start:
        return "gemini"
    return next(filter(None, map(_writer, first_records(path, 2000))), "")


def _writer(record: object) -> str:
    kind = string(record, "type")
    if kind == "session":
        return "pi" if dig(record, "createdAt") is None else "dsh"
    if kind in ("session_meta", "response_item", "event_msg"):
        return "codex"
    if kind in ("session.start", "user.message", "assistant.message"):
        return "copilot"
    if dig(record, "message") is None:
        return "gemini" if dig(record, "sessionId") and dig(record, "startTime") else ""
    if kind in ("user", "assistant"):
        return "claude"
    return "cursor" if dig(record, "role") in ("user", "assistant") else ""
