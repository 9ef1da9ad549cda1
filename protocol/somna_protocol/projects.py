"""Find the project of an agent, whose host may have started Somna anywhere."""

import os
from collections.abc import Sequence
from pathlib import Path

_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR")


def given(folder: str | None) -> Path | None:
    """The folder, unless it is an unexpanded variable such as `${workspaceFolder}`."""
    return Path(folder) if folder and not folder.startswith("${") else None


def named(roots: Sequence[str] = ()) -> list[Path]:
    """The folders that the host names, as far as they exist."""
    paths = [*filter(None, map(os.environ.get, _VARIABLES)), *roots]
    return [Path(os.path.realpath(each)) for each in paths if os.path.isdir(each)]


def find(roots: Sequence[str] = (), current: str | None = None) -> Path:
    """The host's project folder, or the current folder if that lies inside it."""
    folders = named(roots)
    here = Path(os.path.realpath(current if current and os.path.isdir(current) else "."))
    return here if not folders or any(map(here.is_relative_to, folders)) else folders[0]
