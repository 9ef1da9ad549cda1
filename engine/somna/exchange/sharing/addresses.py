"""Which remote is meant."""

import os
import re
from typing import NamedTuple

from somna.api.base import Scope
from somna.code import git
from somna.errors import SomnaError, bad_field
from somna.store import remotes
from somna.workspace import Workspace


class Target(NamedTuple):
    name: str  # What git is given: one of the project's remotes, a URL or a path.
    address: str


def resolve(ws: Workspace, scope: Scope, given: str | None) -> Target:
    """By default, the first that this store synced with; then `origin`, or the only one."""
    listed = git.run(ws.project.root, "remote") if ws.project.git_dir else b""
    if listed is None and (refusal := git.refusal(ws.project.root)):
        raise SomnaError("refused", refusal)
    names = os.fsdecode(listed or b"").split()
    if given is None:
        used = [r.name for store in ws.stores(scope) for r in remotes.known(store.db)]
        usable = [name for name in used if name in names or _is_place(name)]
        usual = ["origin"] if "origin" in names else names if len(names) == 1 else []
        given = next(iter(usable + (usual if scope == "project" else [])), None)
    if given is None:
        raise SomnaError("not_found", _no_default(scope, names))
    addresses = {name: _address_of(ws, name) for name in names if scope == "user" or name == given}
    target = Target(given, addresses[given]) if given in names else _place(ws, given, names)
    if scope == "user" and target.address in addresses.values():
        message = f"{given} is the project's remote. Give the URL of a repository of your own."
        raise SomnaError("refused", message)
    return target


def _address_of(ws: Workspace, name: str) -> str:
    url = os.fsdecode(git.run(ws.project.root, "remote", "get-url", "--", name) or b"").strip()
    return _address(str(path.resolve()) if (path := ws.project.root / url).exists() else url)


def _place(ws: Workspace, given: str, names: list[str]) -> Target:
    if given.startswith("-") or not given.strip():
        raise bad_field("invalid_params", "remote", "is no name, URL or path.")
    if ws.file(given).exists():
        return Target(str(ws.file(given)), _address(str(ws.file(given))))
    if not _is_place(given):
        known = f"It has: {', '.join(names)}." if names else "`git remote add` adds one."
        raise SomnaError("not_found", f"The project has no remote {given!r}. {known}")
    return Target(given, _address(given))


def _no_default(scope: Scope, names: list[str]) -> str:
    if scope == "user":
        return "Say where your own store goes, the first time: `somna sync --user URL`."
    if names:
        return f"Say which remote to sync with: {', '.join(names)}."
    return "The project has no git remote. Add one, or give a URL: `somna sync URL`."


def _is_place(name: str) -> bool:
    return bool(re.search(r"[:/\\]", name))


def _address(url: str) -> str:
    plain = re.sub(r"^file://|(?<=://)[^/@]*@", "", url).rstrip("/")
    return plain.encode(errors="replace").decode()
