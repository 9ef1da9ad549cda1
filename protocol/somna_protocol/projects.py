"""Find the project of an agent, whose host may have started Somna anywhere."""

import os
from collections.abc import Sequence
from pathlib import Path

_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR")


def given(folder: str | None) -> Path | None:
    """A host leaves a variable such as `${workspaceFolder}` as it is when it has no value."""
    return Path(folder) if folder and not folder.startswith("${") else None


def find(roots: Sequence[str] = (), current: str | None = None) -> Path:
    """The current folder counts if it lies in what the host names, as a worktree may."""
    named = [*filter(None, map(os.environ.get, _VARIABLES)), *roots]
    folders = [Path(os.path.realpath(each)) for each in named if os.path.isdir(each)]
    here = Path(os.path.realpath(current if current and os.path.isdir(current) else "."))
    return here if not folders or any(map(here.is_relative_to, folders)) else folders[0]
