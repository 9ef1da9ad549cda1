"""What a host tells no hook, but has just written into its transcript."""

import os
import re
from contextlib import suppress
from pathlib import Path

from somna.errors import SomnaError
from somna.transcripts.lines import open_file
from somna.transcripts.values import ANY, decode, dig, is_failure

LAST_BYTES = 4 << 20
# Gemini CLI puts these words in the model's mouth after each summary.
AFTER_SUMMARY = "Got it. Thanks for the additional context!"


def has_failed(transcript: str, call: str) -> bool:
    """Whether a command failed in Codex, which gives its hooks only the output."""
    tail = _tail(transcript)
    if (at := tail.rfind(f'"type":"CommandExecution","id":"{call}"'.encode())) < 0:
        return False
    line = tail[tail.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0]
    return is_failure(dig(decode(ANY, line), "payload", "item", "exit_code"))


def last_compaction(transcript: str) -> str | None:
    """Its id, in Gemini CLI. That host's `PreCompress` fires before every request to the model."""
    tail = _tail(transcript)
    if (at := tail.rfind(f'"content":[{{"text":"{AFTER_SUMMARY}"}}]'.encode())) < 0:
        return None
    ids = re.findall(rb'"id":"([\w-]+)"', tail[max(at - 300, 0) : at])
    return ids[-1].decode() if ids else None


def _tail(transcript: str) -> bytes:
    with suppress(OSError, ValueError, SomnaError), open_file(Path(transcript)) as file:
        file.seek(max(os.fstat(file.fileno()).st_size - LAST_BYTES, 0))
        return file.read(LAST_BYTES)
    return b""
