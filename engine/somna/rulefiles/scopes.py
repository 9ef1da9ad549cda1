"""Where in a project a rule applies.

A scope is a tuple of folders, each with its final slash, and globs. `None` is the whole project.
An empty scope is that of a rule which its host loads only on request.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Scope = tuple[str, ...] | None

MOST_GLOBS = 64
MOST_STARS = 8  # Each one more multiplies the time that a failing match can take.

_GLOB = r"(?:[^,{]+|\{[^{}]*\}|\{)+"  # A comma in braces does not end it.
_EVERYTHING = ("*", "**", "**/*", "**/*.*", "*.*")


def scope_of(folder: str, said: Mapping[str, Any], *, is_on_request: bool) -> Scope:
    """From a rule file's folder and front matter. `is_on_request` is its host's default."""
    given = next((said[key] for key in ("paths", "globs", "applyTo") if said.get(key)), "")
    listed = given if isinstance(given, list) else re.findall(_GLOB, str(given))
    globs = [glob for each in listed if (glob := str(each).strip(" \"'").removeprefix("./"))]
    if is_always(said) or any(glob in _EVERYTHING for glob in globs):
        globs = []
    elif not globs and (is_on_request or said.get("trigger") in ("manual", "model_decision")):
        return ()
    if not globs:
        return (folder,) if folder else None
    inside = (f"{folder}{'' if '/' in glob or not folder else '**/'}{glob}" for glob in globs)
    return tuple(glob for glob in inside if glob.isprintable())[:MOST_GLOBS]


def is_always(said: Mapping[str, Any]) -> bool:
    return str(said.get("alwaysApply")).lower() == "true" or said.get("trigger") == "always_on"


def covers(scope: Sequence[str] | None, path: str) -> bool:
    """Whether a rule applies to a file, or to all of a folder."""
    if scope is None or any(f"{path}/".startswith(each) for each in scope if each.endswith("/")):
        return True
    globs = [
        glob
        for each in scope[:MOST_GLOBS]
        if (not each.endswith("/") or "*" in each) and each.count("*") <= MOST_STARS
        for glob in _without_braces(each)
    ]
    if not globs:
        return False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(globs).match_file(path)
    except (ValueError, re.error):
        return False


def places_of(scope: Sequence[str] | None) -> list[str]:
    """For each part of a scope, the file or folder that all of it lies in."""
    fixed = {each: re.split(r"[*?{\[!]", each)[0] for each in scope or ()}
    places = (
        each.rstrip("/") if start == each or each.endswith("]/") else start.rpartition("/")[0]
        for each, start in fixed.items()
    )
    return list(dict.fromkeys(filter(None, places)))


def _without_braces(glob: str) -> list[str]:
    found = [glob]
    while len(found) < MOST_GLOBS and (braces := re.search(r"\{([^{}]*)\}", found[0])):
        first = found.pop(0)
        found += (first.replace(braces[0], choice, 1) for choice in braces[1].split(","))
    return found
