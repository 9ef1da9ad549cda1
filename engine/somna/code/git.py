"""Git helpers."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def run(root: Path, *arguments: str) -> bytes | None:
    """What git prints; `None` if it fails or is not installed."""
    import subprocess

    try:
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(command, cwd=root, capture_output=True, stdin=subprocess.DEVNULL)
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def paths(root: Path, *arguments: str) -> list[str] | None:
    """Run a command that lists paths with `-z`. Those that are not UTF-8 are left out."""
    listed = run(root, *arguments)
    if listed is None:
        return None
    names = listed.decode(errors="replace").split("\0")
    return [name for name in dict.fromkeys(names) if name and "\ufffd" not in name]


def remove_folder(folder: Path) -> None:
    """Delete as much as possible. On Windows, git's read-only objects need a chmod."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    if os.name == "nt" and folder.exists():
        for file in folder.rglob("*"):
            with suppress(OSError):
                file.chmod(stat.S_IWRITE)
        shutil.rmtree(folder, ignore_errors=True)


def branch(root: Path) -> str | None:
    """The branch that is checked out, read without starting git."""
    try:
        git_dir = root / ".git"
        if git_dir.is_file():
            git_dir = root / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir:").strip()
        head = (git_dir / "HEAD").read_text("utf-8", "replace")
    except OSError:
        return None
    return head.partition("ref: refs/heads/")[2].strip() or None
