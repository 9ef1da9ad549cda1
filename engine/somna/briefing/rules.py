"""Keep Somna's block in the rule files up to date. Tracked files change only when they must."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from somna.api.agents import Export
from somna.api.lines import NOTE_CHARACTERS, fact_line, move_note
from somna.api.results import ExportResult, Memory, RuleFile
from somna.briefing import hosts, skills
from somna.briefing.choosing import choose
from somna.briefing.hosts import Target
from somna.briefing.procedures import listed
from somna.code import git
from somna.documents import Document, sweep_drafts
from somna.errors import SomnaError, cause_of
from somna.reading import lookup
from somna.reading.versions import later_versions
from somna.reading.view import View
from somna.rulefiles.block import FACTS_HEADING, OPENING, POINTER, Page, omission
from somna.store import arrivals, catalog, events, location, log
from somna.store.database import Store
from somna.text.markdown import for_agents
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

Edit = Callable[[Target, Document], str]


def export(ws: Workspace, request: Export) -> ExportResult:
    if request.skill is not None:
        return ExportResult(files=list(skills.export(ws, request)))
    if request.correction is not None:
        from somna.briefing.corrections import write_back

        return ExportResult(files=list(write_back(ws, request)))
    edit = _removed if request.remove else partial(_refreshed, ws)
    return ExportResult(files=list(_apply(ws, edit, dry_run=request.dry_run)))


def refresh_untracked(ws: Workspace) -> None:
    """Update the block in each rule file that has one, unless git tracks the file."""

    def edit(target: Target, document: Document) -> str:
        if target.imports or not Page(document.text).has_block:
            return document.text
        text = _refreshed(ws, target, document)
        return document.text if text == document.text or _is_tracked(ws, document) else text

    _apply_unasked(ws, edit)


def withdraw(ws: Workspace, *, earlier_too: bool = False) -> None:
    """Remove the facts that were corrected, forgotten or made private, or hold only elsewhere.

    A file is touched only if this write ended one of its facts, or with `earlier_too`.
    """

    def edit(target: Target, document: Document) -> str:
        page = Page(document.text)
        ended = {each: found for each in page.facts if (found := _endings(ws.view, each))}
        is_due = earlier_too or any(ws.change in changes for changes in ended.values())
        return page.without_facts(ended) if is_due else document.text

    _apply_unasked(ws, edit)
    if earlier_too:
        skills.follow(ws, ws.stores())


def withdraw_everywhere(ws: Workspace) -> None:
    for root in location.checkouts(ws.project):
        with closing(ws.elsewhere(root)) as other, other.operation(writes=False):
            withdraw(other, earlier_too=True)


def _apply_unasked(ws: Workspace, edit: Edit) -> None:
    for file in _apply(ws, edit, dry_run=False, reports_unread=False):
        if file.reason:
            ws.notice(f"{file.path} is behind the memory: {file.reason}")


def _apply(
    ws: Workspace, edit: Edit, *, dry_run: bool, reports_unread: bool = True
) -> Iterator[RuleFile]:
    for target in hosts.targets(ws.project.root):
        document = None
        try:
            document = _read(ws, target.path)
            text = edit(target, document)
            action = _action(target, document, text)
            if action == "removed" and not dry_run:
                document.delete()
            elif action != "unchanged" and not dry_run:
                sweep_drafts(document.path.parent)
                document.write(text)
        except (SomnaError, OSError) as error:
            if document or reports_unread:
                yield RuleFile(path=target.path, action="skipped", reason=cause_of(error))
        else:
            if document.content is not None or action != "unchanged":
                yield RuleFile(path=target.path, action=action)


def _action(target: Target, document: Document, text: str) -> str:
    if text == document.text:
        return "unchanged"
    if document.content is None:
        return "created"
    was_made = not target.adopted and not document.mark and text in ("", target.header)
    return "removed" if was_made else "updated"


def _read(ws: Workspace, path: str) -> Document:
    if absence := ws.view.checkout.absence(path):
        raise SomnaError("refused", f"It {absence}.")
    return Document.read(ws.project.root / path, ws.project.root)


def _removed(target: Target, document: Document) -> str:
    return Page(document.text).without_block()


def _refreshed(ws: Workspace, target: Target, document: Document) -> str:
    page = Page(target.header if document.content is None else document.text)
    if target.imports:
        is_loaded = hosts.loads_main(ws.project.root, target, page.prose)
        return page.without_block() if is_loaded else page.with_block([target.imports])
    pointer = [POINTER] if _hides_other_rules(ws, target, page) else []
    sections = [OPENING, _facts(ws, target, page), pointer]
    return page.with_block([line for part in sections if part for line in (*part, "")][:-1])


def _hides_other_rules(ws: Workspace, target: Target, page: Page) -> bool:
    if target.path != hosts.MAIN or page.prose.strip():
        return False
    try:
        prose = Page(_read(ws, "CLAUDE.md").text).prose
    except (SomnaError, OSError):
        return False
    return any(not word.startswith("@") for word in prose.split())


def _facts(ws: Workspace, target: Target, page: Page) -> list[str]:
    """Facts that this store never held are a teammate's. They yield only to pinned memories.

    No line of a rule file is copied, and nothing that applies to only a part of the project.
    """
    if not ws.settings.rule_facts_tokens:
        return []
    stores, line_of = ws.stores("project"), partial(_fact, ws.project.root, _plain(page.outside))
    room = ws.settings.rule_facts_tokens - estimate_tokens(f"{FACTS_HEADING}\n{omission(10**6)}\n")
    room = max(room, 0)
    known = {*lookup.with_ids(ws.view, page.facts), *(i for s in stores for i in log.purged(s.db))}
    known -= {i for store in stores for i in _unvetted_facts(ws, store, target, page)}
    rules = {i for s in stores for i in (*ws.view.stated(s).of_files, *catalog.scopes(s.db))}
    pick = partial(choose, ws, stores, line_of=line_of, shared=True, without=rules)
    pinned = pick(room, only_pinned=True).tokens
    theirs = []
    for line in (line for memory_id, line in page.facts.items() if memory_id not in known):
        cost = estimate_tokens(f"{line}\n")
        if not pinned or cost <= room - pinned:
            theirs.append(line)
            room -= cost
    own = pick(max(room, 0))
    omitted = max(own.omitted, page.omitted) if theirs else own.omitted
    lines = [*theirs, *own.lines.values(), *(["", omission(omitted)] if omitted else [])]
    return [FACTS_HEADING, "", *lines] if theirs or own.lines else []


def _unvetted_facts(ws: Workspace, store: Store, target: Target, page: Page) -> list[str]:
    """The unvetted facts that may stay, because their lines were committed, and so reviewed."""
    records = catalog.by_ids(store.db, arrivals.unvetted_among(store.db, page.facts)).values()
    committed = records and git.run(ws.project.root, "show", f"HEAD:./{target.path}")
    return [r.id for r in records if ws.view.shows(r) and r.id.encode() in (committed or b"")]


def _plain(text: str) -> str:
    return f" {' '.join(text.split())} "


def _fact(root: Path, said: str, memory: Memory, length: int | None) -> str | None:
    """A fact's line, with local paths shortened. `None` if the file has `said` it already."""
    if memory.stale or memory.conflicts or memory.disputed or _plain(memory.text) in said:
        return None
    shown, steps = listed(memory)
    text = shown.text
    for folder, short in ((str(root), ""), (os.path.expanduser("~"), "~/")):
        text = re.sub(rf"(?<![\w.~/-]){re.escape(folder + os.sep)}(?=[\w.])", short, text)
    moved = for_agents(move_note(memory), NOTE_CHARACTERS)
    note = f" ({moved})" if moved else ""
    return fact_line(memory.id, shown.title, text, length) + note + steps


def _endings(view: View, memory_id: str) -> set[str]:
    """The writes to a fact, if it has ended. A merged fact ends when the kept one does."""
    versions = [memory_id]
    for memory in lookup.with_ids(view, versions).values():
        versions += (each.record.id for each in later_versions(view, memory.record))
    changes: set[str] = set()
    for store in view.stores("project"):
        records = {record.id: record for record in catalog.by_ids(store.db, versions).values()}
        for version in versions:
            written = [e for e in log.history(store.db, version) if e.actor != events.DREAM]
            record, types = records.get(version), {event.type for event in written}
            is_corrected = (
                record and view.successors(record) and events.MemorySuperseded.type in types
            )
            is_elsewhere = record and version == memory_id and view.is_elsewhere(record)
            if record is None or record.private or record.forgotten or is_corrected or is_elsewhere:
                changes.update(event.change for event in written)
    return changes


def _is_tracked(ws: Workspace, document: Document) -> bool:
    """True also if git cannot tell."""
    if ws.project.git_dir is None:
        return False
    path = document.path.relative_to(ws.project.root).as_posix()
    return git.paths(ws.project.root, "ls-files", "-z", "--", f":(literal){path}") != []
