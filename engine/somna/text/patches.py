"""The patches that Codex's `apply_patch` tool takes, and its like in other hosts."""

import re

_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)"


def patched_paths(patch: str) -> list[str]:
    return list(dict.fromkeys(path.strip() for path in re.findall(_PATCHED, patch)))
