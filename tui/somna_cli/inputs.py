"""Text that does not come as an argument: from stdin, or from the user's editor."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from somna import SomnaError
from somna.api import limits
from somna.text.decoding import decode

_TEXT_BYTES = 4 * limits.TEXT_CHARACTERS + 4  # The most in any encoding, with its mark.


def text_or_stdin(text: str | None) -> str:
    if text not in (None, "-"):
        return str(text)
    if text is None and sys.stdin.isatty():
        raise SomnaError("invalid_params", "Give the text in quotes, or pipe it in.")
    return read_stdin(_TEXT_BYTES, f"{limits.TEXT_CHARACTERS:,} characters")


def read_stdin(most_bytes: int, limit: str) -> str:
    content = sys.stdin.buffer.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise SomnaError("too_large", f"The input is past the limit of {limit}. Split it.")
    return decode(content, "the input")


@contextmanager
def edited(text: str) -> Iterator[str]:
    """Let the user edit a text. If the body of the `with` refuses it, their draft is kept."""
    import tempfile

    descriptor, name = tempfile.mkstemp(prefix="somna-", suffix=".md")
    draft = Path(name)
    with open(descriptor, "wb") as stream:
        stream.write(text.encode())
    keep = False
    try:
        _run_editor(draft)
        result = decode(draft.read_bytes(), "the draft")
        yield result if text.endswith("\n") else result.removesuffix("\n").removesuffix("\r")
    except SomnaError as error:
        keep = draft.exists() and draft.read_bytes().strip() not in (b"", text.encode().strip())
        if not keep:
            raise
        raise SomnaError(error.code, f"{error.message} Your draft is in {draft}.") from error
    finally:
        if not keep:
            draft.unlink(missing_ok=True)


def _run_editor(file: Path) -> None:
    import shlex
    import subprocess

    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not editor and not sys.stdin.isatty():
        raise SomnaError("refused", "There is no terminal and no EDITOR. Use `somna correct`.")
    editor = editor or ("notepad" if os.name == "nt" else "vi")
    try:
        words = [editor] if os.path.isfile(editor) else shlex.split(editor, posix=os.name != "nt")
        status = subprocess.call([*words, file], stdout=None if sys.stdout.isatty() else sys.stderr)
    except (OSError, ValueError) as error:
        message = f"Cannot start the editor {editor!r}. Set EDITOR to one that is installed."
        raise SomnaError("refused", message) from error
    if status:
        raise SomnaError("refused", f"The editor ended with status {status}, so nothing changed.")
