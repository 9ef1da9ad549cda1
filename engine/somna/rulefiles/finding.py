"""Find a checkout's rule files."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from somna.api.limits import NOTE_BYTES
from somna.code.checkout import Checkout
from somna.code.listing import is_foreign
from somna.rulefiles import names
from somna.rulefiles.block import is_only_block, outside_block

MOST_HOPS = 5  # Of imports.

_IMPORT = re.compile(
    r"(?ms)^ {0,3}```.*?(?:^ {0,3}```|\Z)|`[^`\n]*`"
    r"|(?<![^\s(])@([\w.][\w./-]{0,300}\.mdc?)(?![\w/-])"
)
# Git often ignores these.
_AT_ROOT = ("AGENTS.md", names.OVERRIDE, "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_FOLDERS = (".claude/rules", ".cursor/rules", ".clinerules", ".windsurf/rules")


def rule_files(checkout: Checkout) -> dict[str, str]:
    """Each that hosts load, with the file that gives it its scope: itself, or one that imports it.

    Of several names for one file, only the real one is listed.
    """
    root = checkout.root
    ignored = (p.relative_to(root).as_posix() for f in _FOLDERS for p in (root / f).rglob("*"))
    listed = {*checkout.own_files, *_AT_ROOT, *ignored}
    named = (path for path in listed if _may_be_one(path) and names.identify(path))
    ordered = sorted(named, key=lambda p: (len((names.identify(p) or [""])[0]), p.count("/"), p))
    found: dict[str, str] = {}
    for path in ordered:
        real = real_path(checkout, path)
        if real and not is_foreign(path) and not is_overridden(checkout, path):
            found.setdefault(real, path)
    for path, owner in list(found.items()):
        for other in imported_by(checkout, path, by_block=False):
            found.setdefault(other, owner)
    return {p: owner for p, owner in found.items() if not is_only_block(text_of(checkout, p))}


def is_overridden(checkout: Checkout, path: str) -> bool:
    folder, name = posixpath.split(path)
    return name == "AGENTS.md" and checkout.exists(posixpath.join(folder, names.OVERRIDE))


def real_path(checkout: Checkout, path: str) -> str | None:
    """Where a file's links lead; `None` if that is no file of the project."""
    real = os.path.realpath(checkout.root / path)
    inside = real.removeprefix(os.path.join(checkout.root, "")).replace(os.sep, "/")
    is_own = not os.path.isabs(inside) and not inside.startswith(".git/")
    return inside if is_own and os.path.isfile(real) else None


def imported_by(checkout: Checkout, path: str, *, by_block: bool) -> Iterator[str]:
    """The Markdown files that a rule file loads. `by_block` counts Somna's own import too."""
    seen, reached = {path}, [path]
    for _ in range(MOST_HOPS):
        spelled = [
            posixpath.join(posixpath.dirname(each), name)
            for each in reached
            for name in imports_in(text_of(checkout, each), by_block=by_block)
        ]
        reached = sorted({real for p in spelled if (real := real_path(checkout, p))} - seen)
        seen.update(reached)
        yield from reached


def text_of(checkout: Checkout, path: str) -> str:
    with suppress(OSError):
        if source := checkout.source(path):
            return source.text
    return ""


def imports_in(text: str, *, by_block: bool) -> list[str]:
    if "@" not in text or len(text) > NOTE_BYTES:
        return []
    return list(filter(None, _IMPORT.findall(text if by_block else outside_block(text))))


def _may_be_one(path: str) -> bool:
    return path.endswith((".md", ".mdc", ".txt", "rules"))
