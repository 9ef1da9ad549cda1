"""Run a dream: plan for each store, and apply the plan a little at a time."""

import time
from collections import Counter, deque
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from somna import snapshots
from somna.api.base import DREAMING
from somna.api.results import Action, DreamResult, Tally
from somna.api.writes import Dream
from somna.briefing import rules
from somna.dream import steps
from somna.dream.journal import describe
from somna.dream.plan import Plan, plan
from somna.encoder.files import ModelFiles
from somna.errors import SomnaError
from somna.graph.themes import largest_names
from somna.projects import ABSENCES, visit_each
from somna.store import dreams, events, registry, themes, vectors
from somna.store.database import Author, Store
from somna.workspace import Workspace
from somna.writing.encoding import CATCH_UP_PER_WRITE, catch_up

# A writer that has waited one turn asks for the lock every 25 ms, so it gets in at the next pause.
TURN_SECONDS = 0.1
PAUSE_SECONDS = 0.03


def dream(ws: Workspace, request: Dream) -> DreamResult:
    if request.all_projects:
        return _everywhere(ws, request)
    if not ws.stores():
        raise SomnaError("not_found", "There is no store here. `somna init` makes one.")
    return dream_in(ws, ws.stores(), request)


def dream_in(
    ws: Workspace, stores: Sequence[Store], request: Dream, *, unasked: bool = False
) -> DreamResult:
    dream_id, has_dreamed = events.new_id(), False
    actions: list[Action] = []
    stock: Counter[str] = Counter()
    for store in stores:
        if not (store.writable or request.dry_run or store is stores[0]):
            ws.notice(f"Skipped {store.path}, which is read-only.")
            continue
        model = _model(ws, store, CATCH_UP_PER_WRITE if unasked else None)
        with store.reading():
            planned = plan(ws, store, model, full=request.full, unasked=unasked)
            described = describe(store, planned.steps)
        if not request.dry_run and (planned.steps or planned.has_news):
            taken = _apply(ws, store, planned, dream_id)
            has_dreamed |= taken is not None
            described = [action for action in described if action.key in (taken or ())]
        actions += described
        stock.update(planned.stock)
        if store.scope == "project" and not request.dry_run:
            rules.refresh_untracked(ws)
        if not request.dry_run:
            snapshots.take_if_due(ws, store, unasked=unasked)
    return DreamResult(actions=actions, id=dream_id if has_dreamed else None, stock=Tally(**stock))


def _model(ws: Workspace, store: Store, most_encoded: int | None) -> ModelFiles | None:
    """The model to compare by, if every memory has a vector. It is loaded only where needed."""
    catch_up(ws, store, most_encoded)
    found = ws.model.files()
    return found if found and not vectors.count_missing(store.db, found.vector_key) else None


def _apply(ws: Workspace, store: Store, planned: Plan, dream_id: str) -> set[str] | None:
    """The keys of the steps that were taken; `None` if another dream has done it all meanwhile.

    If it is cut short, the next dream plans the rest again, since no end was logged.
    """
    author = Author(name=events.DREAM, actor=events.DREAM, session=dream_id, surface=ws.surface)
    waiting, advance = deque(planned.steps), ws.progress(DREAMING)
    taken: set[str] | None = None
    while True:
        with store.writing(author, ws.now, dream_id) as writer:
            deadline = time.monotonic() + TURN_SECONDS
            if taken is None:
                if _is_done(store, planned):
                    return None
                writer.emit(events.DreamBegan(stock=planned.stock), dream_id)
                taken = set()
            while waiting:
                step = waiting.popleft()
                if not dreams.taken(store.db, [key := step.key]) and steps.take(
                    ws.view, writer, step
                ):
                    taken.add(key)
                if time.monotonic() >= deadline:
                    break
            if not waiting:
                writer.change = dream_id
                writer.emit(planned.end, dream_id)
                themes.note_names(store.db, largest_names(ws.view, store))
                return taken
        advance(len(planned.steps) - len(waiting), len(planned.steps))
        time.sleep(PAUSE_SECONDS)


def _is_done(store: Store, planned: Plan) -> bool:
    keys = {step.key for step in planned.steps}
    return dreams.last_end(store.db) == planned.end and keys == dreams.taken(store.db, keys)


def _everywhere(ws: Workspace, request: Dream) -> DreamResult:
    """One project's failure does not keep the others from their dream."""

    def dream_there(there: Workspace) -> DreamResult:
        return dream_in(there, there.stores("project"), request)

    here = [ws.project.root] if ws.stores("project") else []
    roots = dict.fromkeys([*registry.roots(ws.home), *here])
    if not (roots or ws.stores("user")):
        message = f"{ws.home} lists no project. If yours are under another SOMNA_HOME, set that."
        raise SomnaError("not_found", message)
    own = dream_in(ws, ws.stores("user"), request)
    actions, stock, failures = own.actions, Counter(asdict(own.stock)), []
    visits, skipped = visit_each(ws, roots, dream_there, writes=True)
    for visit in visits:
        actions += [replace(action, project=str(visit.root)) for action in visit.result.actions]
        stock.update(asdict(visit.result.stock))
    for root, cause in skipped.items():
        if cause in ABSENCES:
            ws.notice(f"Skipped {root}: {cause} `somna projects prune` unlists it.")
        else:
            failures.append(f"{root}: {cause}")
    return DreamResult(actions=actions, id=None, stock=Tally(**stock), failures=tuple(failures))
