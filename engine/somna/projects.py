"""Run an operation in each of the user's projects, for `--all-projects`."""

from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from somna.api.results import Memory, Project, ProjectsResult, PrunedResult
from somna.api.writes import Nothing
from somna.errors import SomnaError
from somna.reading import current
from somna.store import database, registry
from somna.workspace import Workspace

T = TypeVar("T")

_GONE, _STORE_GONE = "It is gone.", "Its store is gone."
ABSENCES = (_GONE, _STORE_GONE)


class Visit(NamedTuple, Generic[T]):
    root: Path
    result: T
    is_labelled: bool = True

    def label(self, memory: Memory) -> Memory:
        is_due = self.is_labelled and memory.scope == "project"
        return replace(memory, project=str(self.root)) if is_due else memory


def everywhere(
    ws: Workspace, read: Callable[[Workspace], T], all_projects: bool
) -> tuple[list[Visit[T]], list[str]]:
    """Read here, with the user's store, then in each other project. Also lists those skipped."""
    here = Visit(ws.project.root, read(ws), all_projects)
    elsewhere, failures = _elsewhere(ws, read) if all_projects else ([], {})
    skipped = [f"Skipped {root}: {cause}" for root, cause in failures.items()]
    for note in skipped:
        ws.notice(note)
    return [here, *elsewhere], skipped


def list_projects(ws: Workspace, request: Nothing) -> ProjectsResult:
    def describe(there: Workspace) -> list[Project]:
        return [
            Project(
                root=str(there.project.root),
                current=there is ws,
                memories=current.count(there.view, store),
                open_tasks=len(current.open_tasks(there.view, store)),
            )
            for store in there.stores("project")
        ]

    visits, failures = _elsewhere(ws, describe)
    found = [*describe(ws), *(project for visit in visits for project in visit.result)]
    found += [
        Project(root=str(root), current=False, memories=0, open_tasks=0, problem=cause)
        for root, cause in failures.items()
    ]
    return ProjectsResult(projects=sorted(found, key=lambda project: project.root))


def prune_projects(ws: Workspace, request: Nothing) -> PrunedResult:
    """A project whose store is only damaged stays listed, since it can be recovered."""
    _, failures = _elsewhere(ws, lambda there: None)
    gone = [root for root, cause in failures.items() if cause in ABSENCES]
    for root in gone:
        registry.remove(ws.home, root)
    return PrunedResult(removed=[str(root) for root in gone])


def visit_each(
    ws: Workspace, roots: Iterable[Path], work: Callable[[Workspace], T], *, writes: bool
) -> tuple[list[Visit[T]], dict[Path, str]]:
    """Visit each store once, and note why a root was skipped. A read skips the present project."""
    visits, failures = [], {}
    seen = set() if writes else {ws.project.folder}
    for root in roots:
        try:
            if not root.is_dir():
                failures[root] = _GONE
                continue
            if (root / "HEAD").is_file() and database.exists(
                database.file_in(root / "somna", "project")
            ):
                failures[root] = "It has no worktree. `git worktree add` makes one."
                continue
            opened = closing(ws.elsewhere(root)) if writes else nullcontext(ws.neighbour(root))
            with opened as there, there.operation(writes=writes):
                if not there.stores("project"):
                    failures[root] = _STORE_GONE
                elif there.project.folder not in seen:
                    seen.add(there.project.folder)
                    visits.append(Visit(root, work(there)))
        except (SomnaError, OSError) as error:
            failures[root] = str(error)
    return visits, failures


def _elsewhere(
    ws: Workspace, read: Callable[[Workspace], T]
) -> tuple[list[Visit[T]], dict[Path, str]]:
    return visit_each(ws, registry.roots(ws.home), read, writes=False)
