"""An import: read, prepare, match, anchor and encode; and only then take the lock and store."""

from collections.abc import Mapping, Sequence

from somna.anchors.reasons import describe
from somna.anchors.verdicts import judge
from somna.api.base import Scope
from somna.api.exchange import Import
from somna.api.results import ImportedItem, ImportResult
from somna.errors import SomnaError
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.importing import anchors, finding, probing
from somna.exchange.importing.matching import Match, Origins, is_in_force, match
from somna.exchange.importing.preparing import Entry, prepare
from somna.exchange.importing.storing import Storing
from somna.reading.view import View
from somna.store.records import Tie
from somna.text.inert import excerpt
from somna.workspace import Workspace
from somna.writing.admission import Draft, admitting
from somna.writing.anchoring import Held

AUTO = "auto"
_SCOPES: tuple[Scope, ...] = ("user", "project")


def run_import(ws: Workspace, request: Import) -> ImportResult:
    source = Source(ws, request)
    items = _read(ws, source, request)
    foreign = sum(item.foreign and item.scope == "project" for item in items)
    entries = prepare(source, _placed(ws, source, items, request))
    matches, vanished = _match(ws.view, entries)
    due = [each.entry for each in matches if each.action != "known"]
    is_anchored = (e for e in due if e.item.scope == "project" and not e.item.foreign)
    held = anchors.anchor(ws, [entry for entry in is_anchored if is_in_force(entry.item, ws.now)])
    ids = {each.entry: each.record.id for each in matches if each.record}
    if request.apply and any(each.action != "known" or not each.before for each in matches):
        matches, ids = _store(ws, source, entries, due, held)
    return ImportResult(
        id=ws.change if ws.written else None,
        applied=request.apply,
        items=[_shown(ws.view, source, each, ids.get(each.entry), held) for each in matches],
        skipped=source.skipped,
        warnings=source.warnings,
        foreign=foreign,
        vanished=vanished,
    )


def _read(ws: Workspace, source: Source, request: Import) -> list[Item]:
    if request.path == AUTO:
        return list(probing.probe(ws, source))
    path = ws.file(request.path)
    if not path.exists():
        raise SomnaError("not_found", f"There is no {path}. `somna import auto` looks by itself.")
    items = finding.read(source, path)
    if not items and path.is_file() and [problem.line for problem in source.skipped] == [None]:
        raise SomnaError("invalid_input", f"Cannot import {path}. {source.skipped[0].cause}")
    for item in items if request.share else ():
        item.foreign = False
    return items


def _placed(ws: Workspace, source: Source, items: Sequence[Item], request: Import) -> list[Item]:
    """Another project's memories must not reach this one's teammates or rule files."""
    placed = []
    for item in items:
        if item.foreign and item.scope == "project" and request.path == AUTO:
            continue
        item.scope = "user" if request.user else item.scope
        item.private |= item.foreign and item.scope == "project"
        if item.scope == "user" and not ws.settings.user_store:
            source.skip(item.file, item.line, "It is the user's own, and `user_store` is off.")
        else:
            placed.append(item)
    return placed


def _match(view: View, entries: Sequence[Entry]) -> tuple[list[Match], list[str]]:
    """An item stays in the store that it first went to."""
    origins = {store.scope: Origins(view, store) for store in view.stores()}
    for entry in entries:
        holders = [scope for scope, each in origins.items() if entry.key in each.by_key]
        if holders and entry.item.scope not in holders:
            entry.item.scope = holders[0]
    found: dict[Entry, Match] = {}
    vanished: list[str] = []
    for scope in _SCOPES:
        own = [entry for entry in entries if entry.item.scope == scope]
        matches, gone = match(view, origins.get(scope), own)
        found |= {each.entry: each for each in matches}
        vanished += gone
    return [found[entry] for entry in entries], vanished


def _store(
    ws: Workspace,
    source: Source,
    entries: Sequence[Entry],
    due: Sequence[Entry],
    held: Mapping[Entry, Held],
) -> tuple[list[Match], dict[Entry, str]]:
    scopes = {entry.item.scope for entry in entries}
    stores = [ws.store_for_writing(scope) for scope in reversed(_SCOPES) if scope in scopes]
    drafts = {
        e: Draft(e.item.text, e.item.title, e.item.scope, anchors=held.get(e, [])) for e in entries
    }
    advance = ws.progress("Storing")
    with admitting(ws, [drafts[entry] for entry in due], *stores) as admission:
        matches, _ = _match(ws.view, entries)  # Another import may have run meanwhile.
        storing = Storing(source, ws.author().name, ws.view, admission, drafts)
        for done, each in enumerate(sorted(matches, key=lambda each: each.first is not None), 1):
            storing.store(each)
            advance(done, len(matches))
        storing.link(entries)
    return matches, storing.ids


def _shown(
    view: View, source: Source, each: Match, memory_id: str | None, held: Mapping[Entry, Held]
) -> ImportedItem:
    item = each.entry.item
    ties = [Tie(anchor.inferred, [anchor.sighting]) for anchor in held.get(each.entry, ())]
    if each.action == "known" and each.record and view.shows(each.record):
        ties = list(each.record.ties.values())
    drifts = [judge(view.checkout, item.text, tie) for tie in ties]
    stale = (describe(view.checkout, found).reason for found in drifts if found.stale)
    return ImportedItem(
        action=each.action,
        id=memory_id,
        excerpt=excerpt(f"{item.title}: {item.text}" if item.title else item.text, 160),
        was=excerpt(old.text, 160)
        if (old := each.record) and each.action == "changed" and old.text != item.text
        else None,
        format=item.format,
        file=source.shown(item.file),
        line=item.line,
        state="expired" if item.state == "live" and not is_in_force(item, view.now) else item.state,
        scope=item.scope,
        private=item.private,
        source_project=item.project,
        anchors=[str(found.place) for found in drifts],
        stale=next(stale, None),
    )
