"""The user's own programs: their editor and their clipboard."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from somna import SomnaError
from somna.text.decoding import decode

# Editors that take `file:line`, and the flags that they need for it. The rest take `+line file`.
_COLON_EDITORS = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto",)),
    **dict.fromkeys(("subl", "zed", "zeditor", "hx", "helix"), ()),
}
_CLIPBOARDS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "-ib"])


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
        if status := run_editor(draft):
            message = f"The editor ended with status {status}, so nothing changed."
            raise SomnaError("refused", message)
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


def run_editor(file: Path, line: int | None = None) -> int:
    """Wait for the editor, and return its status. The path must be absolute."""
    import shlex
    import shutil
    import subprocess

    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not editor and not os.isatty(0):
        raise SomnaError("refused", "There is no terminal and no EDITOR. Use `somna correct`.")
    editor = editor or ("notepad" if os.name == "nt" else "vi")
    try:
        words = [editor] if os.path.isfile(editor) else shlex.split(editor, posix=os.name != "nt")
        if os.name == "nt":  # There the quotes stay on, and `code` is a script, `code.cmd`.
            words = [word.strip('"') for word in words]
            words[0] = shutil.which(words[0]) or words[0]
        arguments = _at_line(Path(words[0]).stem.lower(), file, line)
        return subprocess.call(
            [*words, *arguments], stdout=None if os.isatty(1) else sys.__stderr__
        )
    except (OSError, ValueError) as error:
        message = f"Cannot start the editor {editor!r}. Set EDITOR to one that is installed."
        raise SomnaError("refused", message) from error


def copy(text: str) -> None:
    """Copy with a system tool, since not every terminal lets a program do it."""
    import subprocess

    quiet = subprocess.DEVNULL
    for command in _CLIPBOARDS:
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(
                command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2, check=True
            )
            return


def _at_line(editor: str, file: Path, line: int | None) -> list[str]:
    if line is None or editor == "notepad":
        return [str(file)]
    if editor in _COLON_EDITORS:
        return [*_COLON_EDITORS[editor], f"{file}:{line}"]
    return [f"+{line}", str(file)]
