"""Sort the current memories into groups."""

from collections import defaultdict
from collections.abc import Iterator

from somna.api.reads import Groups
from somna.api.results import Group, GroupsResult
from somna.graph import themes
from somna.places.finding import anchored
from somna.projects import everywhere
from somna.reading import lookup
from somna.reading.presenting import present
from somna.reading.selection import Selection
from somna.workspace import Workspace

_Members = tuple[str, str, list[str]]  # A group's key, its name, and the ids in it.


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
        memories = present(ws.view, lookup.in_order(ws.view, ids[: request.limit]))
        opened.append(Group(key=key, name=name, size=len(ids), memories=tuple(memories)))
    return opened


def _themes(ws: Workspace, key: str | None) -> Iterator[_Members]:
    for theme in themes.current(ws.view, key):
        yield (theme.id, theme.name, theme.members)


def _folders(ws: Workspace, key: str | None) -> Iterator[_Members]:
    members: dict[str, dict[str, None]] = defaultdict(dict)
    for memory, drifts in sorted(anchored(ws.view), key=lambda each: -each[0].record.counter):
        for found in drifts:
            path = found.place.path
            folder = path if found.sighting.kind == "folder" else path.rpartition("/")[0]
            members[folder or "."][memory.record.id] = None
    for folder in sorted(members):
        if key in (None, folder):
            yield (folder, f"{folder}/", list(members[folder]))


def _projects(ws: Workspace, key: str | None) -> Iterator[_Members]:
    root = ws.project.root
    for store in ws.stores():
        own, name = ("user", "your own store") if store.scope == "user" else (str(root), root.name)
        if key in (None, own):
            yield (own, name, list(Selection(ws.view).keys(store.db))[::-1])
