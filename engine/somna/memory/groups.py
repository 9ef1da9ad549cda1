"""Sort the current memories into groups."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from somna.api.reads import Groups
from somna.api.results import Group, GroupsResult
from somna.memory import lookup, themes
from somna.memory.projects import everywhere
from somna.memory.views import present
from somna.store.selection import Selection
from somna.workspace import Workspace


class _Members(NamedTuple):
    key: str
    name: str
    ids: list[str]


def groups(ws: Workspace, request: Groups) -> GroupsResult:
    """Only the grouping by project reaches into others."""
    reaches = request.all_projects and request.by == "project"
    visits, _ = everywhere(ws, lambda there: _groups(there, request), reaches)
    return GroupsResult(groups=[group for visit in visits for group in visit.result])


def _groups(ws: Workspace, request: Groups) -> list[Group]:
    ways = {"theme": _themes, "folder": _folders, "project": _projects}
    found = ways[request.by](ws, request.key)
    if request.key is None:
        return [Group(key=k, name=n, size=len(ids)) for k, n, ids in found]
    opened = []
    for key, name, ids in found:
        memories = present(ws, lookup.in_order(ws, ids[: request.limit]))
        opened.append(Group(key=key, name=name, size=len(ids), memories=tuple(memories)))
    return opened


def _themes(ws: Workspace, key: str | None) -> Iterator[_Members]:
    for theme in themes.current(ws, key):
        yield _Members(theme.id, theme.name, theme.members)


def _folders(ws: Workspace, key: str | None) -> Iterator[_Members]:
    members: dict[str, dict[str, None]] = defaultdict(dict)
    for store in ws.stores("project"):
        for record in Selection(now=ws.now, anchored=True).newest(store.db):
            for *_, seen in record.sightings.values():
                folder = seen.path if seen.kind == "folder" else seen.path.rpartition("/")[0]
                members[folder or "."][record.id] = None
    for folder in sorted(members):
        if key in (None, folder):
            yield _Members(folder, f"{folder}/", list(members[folder]))


def _projects(ws: Workspace, key: str | None) -> Iterator[_Members]:
    root = ws.project.root
    for store in ws.stores():
        own, name = (
            (str(root), root.name) if store.scope == "project" else ("user", "your own store")
        )
        if key in (None, own):
            yield _Members(own, name, list(Selection(now=ws.now).keys(store.db))[::-1])
