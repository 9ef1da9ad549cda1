"""Git helpers."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from somna.store import gitfiles
from somna.store.gitfiles import read
from somna.text.inert import excerpt

if TYPE_CHECKING:
    from subprocess import CompletedProcess

SUBMODULE_MODE = "160000"

# A partial clone would otherwise fetch what it lacks.
_GIT = ("git", "--no-optional-locks", "-c", "protocol.allow=never")
_OF_ONE_REPOSITORY = frozenset(("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"))
_IN_REFTABLE = "refs/heads/.invalid"  # What the file HEAD then names, whatever the branch.


def run(root: Path, *arguments: str, given: str = "") -> bytes | None:
    """What git prints; `None` if it fails or is not installed."""
    try:
        done = _start(root, arguments, given)
    except (OSError, ValueError):
        return None
    return None if done.returncode else done.stdout


def start_of(root: Path, limit: int, *arguments: str) -> bytes:
    """At most so many bytes of what git prints."""
    import subprocess

    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        [*_GIT, *arguments],
        cwd=root,
        env=_environment(root),
        stdin=nowhere,
        stdout=subprocess.PIPE,
        stderr=nowhere,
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


def refusal(root: Path) -> str | None:
    """Why git will not work in a checkout, and the cure if there is one."""
    import shlex

    try:
        done = _start(root, ["rev-parse", "--git-dir"])
    except OSError as error:
        return f"Git cannot be started ({error.strerror}). Install it, or put it on the PATH."
    if not done.returncode:
        return None
    said = done.stderr.decode(errors="replace")
    if "safe.directory" in said:  # The setting's name is the same in every language.
        cure = shlex.join(["git", "config", "--global", "--add", "safe.directory", root.as_posix()])
        return f"Git refuses {root}, because another user owns it. If you trust it, run `{cure}`."
    return f"Git cannot read {root}. It says: {excerpt(said, 300)}"


def is_distrusted(root: Path) -> bool:
    """Whether git refuses a checkout for its owner. Git is started only if that is someone else."""
    if sys.platform != "win32":
        with suppress(OSError):
            owners = {os.stat(each).st_uid for each in (root, gitfiles.own_dir(root))}
            return owners != {os.geteuid()} and refusal(root) is not None
    return False


def branch(root: Path) -> str | None:
    """The branch that is checked out. Git is started only if the refs are in a reftable."""
    named = read(gitfiles.own_dir(root) / "HEAD").removeprefix("ref: ")
    if named == _IN_REFTABLE:
        named = os.fsdecode(run(root, "symbolic-ref", "-q", "HEAD") or b"").strip()
    return os.fsencode(named.partition("refs/heads/")[2]).decode(errors="replace") or None


def head(root: Path) -> str | None:
    """The commit that is checked out. Git is started only if the ref is in no plain file."""
    git_dir = gitfiles.own_dir(root)
    named = read(git_dir / "HEAD")
    if named.startswith("ref: "):
        common = git_dir / read(git_dir / "commondir")
        ref, named = named[5:], read(common / named[5:])
        if not named:
            before, is_packed, _ = f"{read(common / 'packed-refs')}\n".partition(f" {ref}\n")
            named = before.rpartition("\n")[2] if is_packed else ""
        if not is_hash(named):
            named = (run(root, "rev-parse", "-q", "--verify", "HEAD") or b"").decode().strip()
    return named if is_hash(named) else None


def open_submodules(root: Path) -> list[str]:
    """Those that are checked out, without the ones inside them."""
    return [path for path in gitfiles.submodules(root) if gitfiles.common_dir(root / path)]


def object_at(root: Path, commit: str, path: str) -> str:
    """The hash of a file, or of a submodule's commit. Empty if there is none."""
    for module in open_submodules(root):
        inner = path.startswith(f"{module}/") and object_at(root, commit, module)
        if inner and (found := object_at(root / module, inner, path.removeprefix(f"{module}/"))):
            return found
    return (run(root, "rev-parse", "-q", "--verify", f"{commit}:./{path}") or b"").decode().strip()


def blobs(root: Path, names: Sequence[str]) -> list[bytes | None]:
    """The content of each object, named by hash or as in `HEAD:./path`; `None` if it is no file.

    A path may lead into a submodule.
    """
    found = _own_blobs(root, names)
    for module in open_submodules(root) if None in found else ():
        parts = ((n, *name.partition(f":./{module}/")) for n, name in enumerate(names))
        inside = [(n, commit, path) for n, commit, _, path in parts if path and found[n] is None]
        inner = {c: object_at(root, c, module) or "-" for c in {c for _, c, _ in inside}}
        contents = blobs(root / module, [f"{inner[c]}:./{path}" for _, c, path in inside])
        for (n, *_), content in zip(inside, contents, strict=True):
            found[n] = content
    return found


def _own_blobs(root: Path, names: Sequence[str]) -> list[bytes | None]:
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


def has_conflict_markers(text: str) -> bool:
    return "<<<<<<< " in text and all(re.search(rf"(?m)^{sign}{{7}} ", text) for sign in "<>")


def _start(root: Path, arguments: Sequence[str], given: str = "") -> "CompletedProcess[bytes]":
    import subprocess

    return subprocess.run(
        [*_GIT, *arguments],
        cwd=root,
        env=_environment(root),
        capture_output=True,
        input=given.encode(),
    )


def _environment(root: Path) -> dict[str, str] | None:
    """Git tells its own hooks where their repository is, and that may not be the one at `root`."""
    if _OF_ONE_REPOSITORY.isdisjoint(os.environ) or not os.path.exists(root / ".git"):
        return None
    return {name: value for name, value in os.environ.items() if name not in _OF_ONE_REPOSITORY}
