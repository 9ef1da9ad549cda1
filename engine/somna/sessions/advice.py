"""Tell an agent what bears on its work, and nothing twice."""

import os
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from itertools import accumulate
from pathlib import PurePosixPath

from msgspec.structs import replace

from somna.anchors import targets
from somna.api.agents import Advise, BeginSession, Brief, InSession
from somna.api.lines import WHOLE_CHARACTERS, memory_line
from somna.api.results import Briefing, Memory
from somna.clock import DAY
from somna.code.checkout import Checkout
from somna.errors import SomnaError
from somna.places.finding import memories_at
from somna.places.rules import Audience, rules_for
from somna.reading.presenting import present, present_one
from somna.reading.view import Located, View
from somna.sessions import syncing
from somna.store import arrivals, events, projection
from somna.store.notebook import Notebook
from somna.store.records import Record
from somna.text.markdown import for_agents
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace
from somna.writing import gate

NOTHING = Briefing(markdown="", ids=[], omitted=0)
MOST_FILES = 10
MOST_AT_ONCE = 8
MOST_CHARACTERS = 2400  # Under one heading. Fewer memories are given, but none is cut for room.
MOST_CHECKED = 200  # Of the memories of an edited file.
PATIENCE_MILLISECONDS = 300
READING_SECONDS = 1.0

_PROMPT_HEADING = "Somna holds notes that may bear on this:"
_REMINDER = (
    "Nothing was saved from an earlier turn ({}). If it will last, `remember` it in Somna.\n"
)
_STALE_HEADING = (
    "After this edit, these notes in Somna no longer match the code. "
    "Use `verify` on a note that is still true, and `correct` on one that is not:"
)


def begin_session(ws: Workspace, request: BeginSession) -> Briefing:
    from somna.briefing.brief import brief

    found = brief(ws, Brief(host=request.host))
    if request.compacted and not request.reader:
        found = replace(found, markdown=found.markdown + _settled(ws, request))
    with Notebook.beside(ws.stores()) as notebook, notebook.together():
        notebook.note(request.session, "began", "", ws.now)
        if not request.resumed:
            notebook.strike(request.session, _told(request))
        mark = f"brief {zlib.crc32(found.markdown.encode())}"
        is_new = notebook.note(request.session, _told(request), mark, ws.now)
        for memory_id in found.ids:
            notebook.note(request.session, _told(request), memory_id, ws.now)
        if is_new:
            notebook.give(request.session, found.ids, [], estimate_tokens(found.markdown), ws.now)
    _count_the_day(ws)
    syncing.start(ws)
    return found if is_new else NOTHING


def advise(ws: Workspace, request: Advise) -> Briefing:
    if not ws.stores():
        return NOTHING
    audience = Audience(ws, request.host)
    with Notebook.beside(ws.stores()) as notebook:
        sections = dict(_on_command(ws.view, request))
        request = _with_files_shown(ws, request)
        sections |= _on_files(ws.view, notebook, request, audience)
        passages: dict[str, str | None] = {}
        if request.typed:
            from somna.sessions import prompts

            prompts.take_notes(ws.view, notebook, request.session, [request.typed])
            prompts.note_correction(notebook, request.session, request.typed)
            hits = prompts.answers(ws, request.typed, audience)
            sections[_PROMPT_HEADING] = [hit.memory for hit in hits]
            passages = {hit.memory.id: hit.passage for hit in hits}
        quotations, refs = _from_history(ws, notebook, request)
        with notebook.together():
            news = _news(ws.view, notebook, request, sections, passages)
            for ref in refs:
                notebook.note(request.session, _told(request), ref, ws.now)
            markdown = news.markdown + quotations + _reminder(notebook, request, ws.now)
            notebook.give(request.session, news.ids, refs, estimate_tokens(markdown), ws.now)
            return replace(news, markdown=markdown)


def _settled(ws: Workspace, request: BeginSession) -> str:
    from somna.history.scanning import read_on
    from somna.sessions import past

    with suppress(*past.FAULTS), past.opened(ws) as index:
        read_on(ws, index, request.session, request.transcript, READING_SECONDS)
        return past.of_session(index, request.session)
    return ""


def _from_history(ws: Workspace, notebook: Notebook, request: Advise) -> tuple[str, list[str]]:
    if not (request.typed or request.error):
        return "", []
    from somna.sessions import past

    with suppress(*past.FAULTS), past.opened(ws) as index:
        if request.error:
            told = set(notebook.notes(request.session, _told(request)))
            return past.for_failure(index, request.command or "", request.error, told)
        if past.sets_a_task(typed := request.typed or ""):
            past.encode_newest(ws, index)
            # Later prompts lean on the conversation, and match other sessions by chance.
            is_first = notebook.note(request.session, _told(request), "task", ws.now)
            if is_first and ws.settings.history_in_prompts:
                return past.for_prompt(ws, index, typed, request.session)
    return "", []


def _reminder(notebook: Notebook, request: Advise, now: int) -> str:
    """It comes with the next prompt, since few hosts pass on what the end of a turn says."""
    reasons = notebook.notes(request.session, "unsaved") if request.typed else []
    is_due = reasons and notebook.note(request.session, "reminded", "", now)
    return _REMINDER.format(reasons[0]) if is_due else ""


def _on_command(view: View, request: Advise) -> Iterator[tuple[str, list[Memory]]]:
    if request.command or request.error:
        from somna.history.failures import gist
        from somna.sessions import shell

        if request.error:
            found = shell.on_error(view, gist(request.error))
            yield "Somna's notes on this error:", present(view, _vetted(view, found))
        found = shell.on_command(view, request.command or "")
        yield "Somna's notes on this command:", present(view, _vetted(view, found))


def _with_files_shown(ws: Workspace, request: Advise) -> Advise:
    if not request.command or request.error is not None:
        return request
    from somna.text.shell import files_shown

    shown = (os.path.join(ws.start, name) for name in files_shown(request.command))
    return replace(request, paths=[*request.paths, *filter(os.path.isfile, shown)])


def project_paths(checkout: Checkout, paths: Iterable[str]) -> Iterator[str]:
    """Make paths relative to the project's root, and drop those outside it."""
    for path in paths:
        with suppress(SomnaError, ValueError):
            yield targets.from_root(checkout, path)


def _news(
    view: View,
    notebook: Notebook,
    request: Advise,
    sections: dict[str, list[Memory]],
    passages: Mapping[str, str | None],
) -> Briefing:
    lines, ids, omitted = [], [], 0
    for heading, memories in sections.items():
        told = set(notebook.notes(request.session, _told(request)))
        marks = {m.id: _marks(m, passages.get(m.id)) for m in memories}
        new = [memory for memory in memories if not marks[memory.id] <= told]
        said = [memory_line(m, places=True, passage=passages.get(m.id)) for m in new[:MOST_AT_ONCE]]
        if heading != _PROMPT_HEADING:  # Cutting a prompt's hits could hide a side of a conflict.
            said = said[: max(bisect_right(list(accumulate(map(len, said))), MOST_CHARACTERS), 1)]
        shown = new[: len(said)]
        for mark in (mark for memory in shown for mark in marks[memory.id]):
            notebook.note(request.session, _told(request), mark, view.now)
        if shown:
            lines += [heading, *said]
        ids += [memory.id for memory in shown]
        omitted += len(new) - len(shown)
    if omitted:
        lines.append("Somna's `about` lists more.")
    return Briefing(markdown="".join(f"{line}\n" for line in lines), ids=ids, omitted=omitted)


def _on_files(
    view: View, notebook: Notebook, request: Advise, audience: Audience
) -> Iterator[tuple[str, list[Memory]]]:
    paths = (
        list(project_paths(view.checkout, request.paths[:MOST_FILES]))
        if view.stores("project")
        else []
    )
    for path in paths if request.edited else ():
        notebook.note(request.session, "edited", path, view.now)
    if not paths:
        return
    folders = (str(folder) for path in paths for folder in PurePosixPath(path).parents)
    found = _vetted(view, memories_at(view, list(dict.fromkeys([*paths, *folders]))))
    checked = present(view, found[:MOST_CHECKED]) if request.edited else []
    yield _STALE_HEADING, [memory for memory in checked if memory.stale]
    # Unless code has changed, what the agent knows already needs no checking.
    told = set(notebook.notes(request.session, _told(request)))
    learned = [m for m in found if not (m.record.rule_file or m.record.applies_to is not None)]
    naming = [m for m in found if m not in learned and _names_file(m.record, paths)]
    in_scope = {m.record.id: m for m in _vetted(view, rules_for(view, paths))}
    naming = [m for m in naming if not audience.has_loaded(m, at_work=m.record.id in in_scope)]
    known = {memory.id: memory for memory in checked}
    news = [m for m in (*learned, *naming) if m.record.id not in told or m.record.id in known]
    limit = len(news) if request.edited else MOST_AT_ONCE + 1
    memories = [known.get(m.record.id) or present_one(view, m) for m in news[:MOST_CHECKED][:limit]]
    yield f"Somna's notes on {for_agents(', '.join(paths), 200)}:", memories
    rules = [m for m in in_scope.values() if not audience.has_loaded(m, at_work=True)]
    yield from _of_rule_files(
        view, notebook, request, [m for m in rules if m.record.id not in told]
    )


def _of_rule_files(
    view: View, notebook: Notebook, request: Advise, rules: list[Located]
) -> Iterator[tuple[str, list[Memory]]]:
    """Each file's best rules are given once. Its name tells the agent where the others are."""
    told = set(notebook.notes(request.session, _told(request)))
    due = [memory for memory in rules if f"rules {memory.record.rule_file}" not in told]
    if files := list(dict.fromkeys(filter(None, (memory.record.rule_file for memory in due)))):
        for file in files:
            notebook.note(request.session, _told(request), f"rules {file}", view.now)
    if due:
        source = f" from {for_agents(', '.join(files), 300)}" if files else ""
        rest = f" (the first of {len(due):,}; read the rest there)" if due[MOST_AT_ONCE:] else ""
        yield f"Rules that apply here{source}{rest}:", present(view, due[:MOST_AT_ONCE])


def _names_file(record: Record, paths: Collection[str]) -> bool:
    """A rule that only mentions a folder says little of a file in it."""
    return any(
        each.kind != "folder"
        for seen in record.sightings.values()
        for each in seen
        if each.path in paths
    )


def _vetted(view: View, memories: list[Located]) -> list[Located]:
    ids = [memory.record.id for memory in memories]
    unvetted = {i for store in view.stores() for i in arrivals.unvetted_among(store.db, ids)}
    return [memory for memory in memories if memory.record.id not in unvetted]


def _told(request: InSession) -> str:
    return f"told {request.reader}"


def _marks(memory: Memory, passage: str | None) -> set[str]:
    """What to note as told. It is told again when newly stale or doubted, or for a new passage."""
    marks = {memory.id}
    if memory.stale:
        marks.add(f"{memory.id} stale {memory.verifications}")
    elif memory.doubts:
        marks.add(f"{memory.id} doubted {memory.verifications}")
    if passage and len(memory.text) > WHOLE_CHARACTERS:
        marks.add(f"{memory.id} passage {zlib.crc32(passage.encode())}")
    return marks


def _count_the_day(ws: Workspace) -> None:
    """Count today as a day of use, unless that would keep the agent waiting for the write lock."""
    today = ws.now // DAY
    if idle := [s.scope for s in ws.stores() if s.writable and not projection.is_used(s.db, today)]:
        with (
            suppress(SomnaError),
            closing(ws.elsewhere(ws.start)) as other,
            other.operation(writes=True),
        ):
            gate.admit(other.author(), stored=True, path="author.")
            for store in (store for store in other.stores() if store.scope in idle):
                store.db.rows(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
                with other.writing(store) as writers:
                    writers[store].emit(events.SessionBegan(), events.new_id())
