"""An import: read, prepare, match, anchor and encode; and only then take the lock and store."""

from collections.abc import Mapping, Sequence

from somna.anchors.reasons import describe
from somna.anchors.verdicts import judge
from somna.api.base import Scope
from somna.api.exchange import Import
from somna.api.results import ImportedItem, ImportResult
from somna.errors import SomnaError
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import AUTO, Source
from somna.exchange.importing import anchors, finding, probing
from somna.exchange.importing.matching import Match, Origins, is_in_force, match
from somna.exchange.importing.preparing import Entry, prepare
from somna.exchange.importing.storing import Storing
from somna.exchange.importing.taking_over import take_over
from somna.reading.view import View
from somna.store.records import Tie
from somna.text.inert import excerpt
from somna.workspace import Workspace
from somna.writing.admission import Draft, admitting, encoding_meanwhile
from somna.writing.anchoring import Held

_SCOPES: tuple[Scope, ...] = ("user", "project")


def run_import(ws: Workspace, request: Import) -> ImportResult:
    source = Source(ws, request)
    return import_items(ws, source, _read(ws, source, request), request)


def import_items(
    ws: Workspace, source: Source, items: Sequence[Item], request: Import, *, audits: bool = True
) -> ImportResult:
    """Unless it `audits`, only the rules that are new or changed are checked for what is dead."""
    foreign = sum(item.foreign and item.scope == "project" for item in items)
    entries = prepare(source, _placed(ws, source, items, request))
    matches, vanished = _match(ws.view, entries)
    due = [each.entry for each in matches if each.action != "known"]
    drafts = {entry: _draft(entry.item) for entry in entries}
    with encoding_meanwhile(ws, [drafts[entry] for entry in due if request.apply]):
        held = _anchors(ws, matches if audits else [m for m in matches if m.action != "known"])
    for entry, draft in drafts.items():
        draft.anchors = held.get(entry, [])
    ids = {each.entry: each.record.id for each in matches if each.record}
    is_due = any(m.action != "known" or not m.before or held.get(m.entry) for m in matches)
    if request.apply and is_due:
        matches, ids = _store(ws, source, entries, due, drafts)
    if request.apply:
        take_over(ws, source)
    return ImportResult(
        id=ws.change if ws.written else None,
        applied=request.apply,
        items=[_shown(ws.view, source, each, ids.get(each.entry), held) for each in matches],
        skipped=source.skipped,
        warnings=source.warnings,
        foreign=foreign,
        vanished=vanished,
    )


def _draft(item: Item) -> Draft:
    """A rule's file says on which branches it holds."""
    return Draft(item.text, item.title, item.scope, everywhere=bool(item.followed))


def _anchors(ws: Workspace, matches: Sequence[Match]) -> dict[Entry, Held]:
    """A rule that is known gains only what has died since, unless someone removed that anchor."""
    own = [
        each
        for each in matches
        if (item := each.entry.item).scope == "project" and not item.foreign
        if is_in_force(item, ws.now) and (each.action != "known" or item.is_rule)
    ]
    held = anchors.anchor(ws, [each.entry for each in own if each.action != "known"])
    dead = anchors.dead_anchors(ws, [each.entry for each in own])
    for each in (each for each in own if each.entry in dead):
        record = each.record if each.action == "known" else None
        ties = record.anchors.items() if record else ()
        settled = {key for key, tie in ties if not tie.sightings or tie.sightings[-1].dead}
        new = [anchor for anchor in dead[each.entry] if anchor.anchor not in settled]
        if not record or record.text == each.entry.item.text:
            held[each.entry] = [*held.get(each.entry, ()), *new]
    return held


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
    drafts: Mapping[Entry, Draft],
) -> tuple[list[Match], dict[Entry, str]]:
    scopes = {entry.item.scope for entry in entries}
    stores = [ws.store_for_writing(scope) for scope in reversed(_SCOPES) if scope in scopes]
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
        ties = [*ties, *each.record.ties.values()]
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
        anchors=list(dict.fromkeys(str(found.place) for found in drifts)),
        stale=next(stale, None),
    )
