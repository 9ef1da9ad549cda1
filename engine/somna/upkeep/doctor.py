"""Check the stores, the encoder and the rule files, and name the fix for whatever is wrong."""

from collections.abc import Iterator

from somna.api.agents import Export
from somna.api.results import Check, DoctorResult
from somna.api.writes import Nothing
from somna.briefing.rules import export
from somna.errors import SomnaError
from somna.exchange.sharing import findings
from somna.store import arrivals, backups, catalog, connection, log, remotes, vectors
from somna.store.database import Store
from somna.upkeep.status import model_status
from somna.workspace import Workspace

MOST_QUARANTINED = 10


def doctor(ws: Workspace, request: Nothing) -> DoctorResult:
    checks = [_store(store) for store in ws.stores()]
    if not ws.stores("project"):
        detail = f"{ws.project.root} has none."
        checks.insert(0, Check(name="store", state="warning", detail=detail, fix="somna init"))
    if all(check.state != "failure" for check in checks):
        checks += [_encoder(ws), *(_rule_files(ws) if ws.stores("project") else ())]
        checks += [check for store in ws.stores() for check in _merges(ws, store)]
    return DoctorResult(checks=checks)


def _store(store: Store) -> Check:
    name, db = "store" if store.scope == "project" else "user store", store.db
    try:
        backups.verify(db)
        recorded, listed = log.count_memories(db), catalog.size(db)
        if recorded != listed:
            cause = f"it lists {listed:,} memories, and the log has {recorded:,}"
            raise connection.damaged_index(store.path, cause)
    except SomnaError as error:
        return Check(name=name, state="failure", detail=error.message)
    if not store.writable:
        return Check(name=name, state="warning", detail=connection.read_only(store.path).message)
    return Check(name=name, state="ok", detail=f"{store.path} is sound.")


def _encoder(ws: Workspace) -> Check:
    found, note = model_status(ws)
    if found is None:
        state = "warning" if ws.model_name else "ok"
        return Check(name="encoder", state=state, detail=f"Recall goes by words alone. {note}")
    from somna.encoder.model import load

    try:
        load(found)
    except SomnaError as error:
        return Check(name="encoder", state="failure", detail=error.message, fix="somna model pull")
    if count := sum(vectors.count_missing(store.db, found.fingerprint) for store in ws.stores()):
        detail = f"Memories without a vector: {count:,}."
        return Check(name="encoder", state="warning", detail=detail, fix="somna model pull")
    return Check(name="encoder", state="ok", detail=f"{found.name} loads.")


def _rule_files(ws: Workspace) -> Iterator[Check]:
    files = export(ws, Export(dry_run=True)).files
    for file in files:
        if file.reason:
            yield Check(name="rule files", state="warning", detail=f"{file.path}: {file.reason}")
    if behind := [file.path for file in files if file.action not in ("unchanged", "skipped")]:
        detail = f"Missing, or behind the memory: {', '.join(behind)}."
        yield Check(name="rule files", state="warning", detail=detail, fix="somna export")
    elif current := [file.path for file in files if not file.reason]:
        yield Check(name="rule files", state="ok", detail=f"Up to date: {', '.join(current)}.")


def _merges(ws: Workspace, store: Store) -> Iterator[Check]:
    db = store.db
    under_way = [task.id for task in catalog.open_tasks(db, ws.now) if task.status == "doing"]
    left = [*findings.cycles(db), *findings.double_claims(db, ws.now, under_way)]
    details = [finding.detail for finding in (*left, *findings.purges(db))]
    details += [
        f"Event {each.event} on {remote.name} is kept out: {each.cause}"
        for remote in remotes.known(db)
        for each in remotes.quarantined(db, remote)[:MOST_QUARANTINED]
    ]
    yield from (Check(name="sync", state="warning", detail=detail) for detail in details)
    if count := len(arrivals.undecided(db, ws.now)):
        detail = f"Memories from elsewhere that agents are not told until accepted: {count:,}."
        yield Check(name="sync", state="warning", detail=detail, fix="somna review")
