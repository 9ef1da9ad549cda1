"""Claude Code transcripts, written for tests."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = "2026-03-01T09:00:00Z"
_FILE_TOOLS = {"edit": "Edit", "read": "Read"}


def claude_session(home, folder, session_id, *turns, at=None):
    """Write or append to a transcript under `home`/.claude, and return its path.

    A turn is ("typed" | "answer" | "summary", text), ("edit" | "read", path),
    ("command", line, output, failed), or a dict that is written as a record. Records are a
    second apart, from `at`, or else from the last record of the file or from START.
    """
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    path = Path(home, ".claude", "projects", slug, f"{session_id}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    moment = datetime.fromisoformat(at).astimezone(UTC) if at else _next_moment(path)
    with path.open("a", encoding="utf-8") as file:
        for record in (record for turn in turns for record in _records(turn)):
            common = {
                "isSidechain": False,
                "cwd": str(folder),
                "sessionId": session_id,
                "uuid": str(uuid.uuid4()),
                "timestamp": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            }
            file.write(json.dumps(common | record, separators=(",", ":")) + "\n")
            moment += timedelta(seconds=1)
    return path


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(*blocks):
    return {"type": "assistant", "message": {"role": "assistant", "content": list(blocks)}}


def tool_use(call_id, name, **arguments):
    return assistant({"type": "tool_use", "id": call_id, "name": name, "input": arguments})


def tool_result(call_id, output, is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": is_error}
    return user([block], **fields)


def _next_moment(path):
    times = re.findall(rb'"timestamp":"([^"]+)"', path.read_bytes()) if path.exists() else []
    if not times:
        return datetime.fromisoformat(START)
    return datetime.fromisoformat(times[-1].decode()) + timedelta(seconds=1)


def _records(turn):
    call_id = f"toolu_{uuid.uuid4().hex}"
    match turn:
        case dict():
            return [turn]
        case ("typed", text):
            return [user(text)]
        case ("answer", text):
            return [assistant({"type": "text", "text": text})]
        case ("summary", text):
            return [user(text, isCompactSummary=True)]
        case ("command", line, output, failed):
            return [tool_use(call_id, "Bash", command=line), tool_result(call_id, output, failed)]
        case ("edit" | "read" as kind, path):
            call = tool_use(call_id, _FILE_TOOLS[kind], file_path=str(path))
            return [call, tool_result(call_id, "Done.")]
    raise ValueError(turn)
