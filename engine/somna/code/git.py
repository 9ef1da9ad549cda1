"""Git helpers."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

# A partial clone would otherwise fetch what it lacks.
_GIT = ("git", "--no-optional-locks", "-c", "protocol.allow=never")


def run(root: Path, *arguments: str, given: str = "") -> bytes | None:
    """What git prints; `None` if it fails or is not installed."""
    import subprocess

    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=root, capture_output=True, input=given.encode()
        )
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def start_of(root: Path, limit: int, *arguments: str) -> bytes:
    """At most so many bytes of what git prints."""
    import subprocess

    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        [*_GIT, *arguments], cwd=root, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere
    ) as process:
        assert process.stdout
        printed = process.stdout.read(limit)
        process.kill()
    return printed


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
    name = _read(_git_dir(root) / "HEAD").partition("ref: refs/heads/")[2]
    return os.fsencode(name).decode(errors="replace") or None


def head(root: Path) -> str | None:
    """The commit that is checked out. Git is started only if the ref is in no plain file."""
    git_dir = _git_dir(root)
    named = _read(git_dir / "HEAD")
    if named.startswith("ref: "):
        common = git_dir / _read(git_dir / "commondir")
        ref, named = named[5:], _read(common / named[5:])
        if not named:
            before, is_packed, _ = f"{_read(common / 'packed-refs')}\n".partition(f" {ref}\n")
            named = before.rpartition("\n")[2] if is_packed else ""
        named = named or (run(root, "rev-parse", "-q", "--verify", "HEAD") or b"").decode().strip()
    return named if is_hash(named) else None


def blobs(root: Path, names: Sequence[str]) -> list[bytes | None]:
    """The content of each object, named as in `HEAD:path` or by hash; `None` if it is no file."""
    asked = "".join(f"{'-' if chr(10) in name else name}\n" for name in names)
    printed, at = (run(root, "cat-file", "--batch", given=asked) if names else None) or b"", 0
    found: list[bytes | None] = []
    for _ in names:
        start = printed.find(b"\n", at) + 1
        *words, size = printed[at:start].split() or [b""]
        at = start + int(size) + 1 if size.isdigit() else start
        found.append(printed[start : at - 1] if words[1:] == [b"blob"] and size.isdigit() else None)
    return found


def is_hash(text: str) -> bool:
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def _git_dir(root: Path) -> Path:
    pointer = _read(root / ".git")
    return root / pointer.removeprefix("gitdir:").strip() if pointer else root / ".git"


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except (OSError, ValueError):
        return ""
