"""Tell an agent what bears on its work, and nothing twice."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import PurePosixPath

from msgspec.structs import replace

from somna.anchors import targets
from somna.api.agents import Advise
from somna.api.lines import memory_line
from somna.api.results import Briefing, Memory
from somna.clock import OutOfTimeError
from somna.code.checkout import Checkout
from somna.errors import SomnaError
from somna.places.finding import lies_outside, memories_at
from somna.places.rules import Audience, rules_for
from somna.reading import lookup
from somna.reading.presenting import present, present_one
from somna.reading.view import Located, View
from somna.sessions import holding
from somna.sessions.beginning import NOTHING, owed_brief
from somna.sessions.holding import told as _told
from somna.store import arrivals
from somna.store.notebook import Notebook
from somna.store.records import Record
from somna.text.markdown import for_agents
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace

MOST_FILES = 10
MOST_AT_ONCE = 8
MOST_CHARACTERS = 2400  # Under one heading. Fewer memories are given, but none is cut for room.
MOST_BYTES = 8000  # Of one answer. Hosts cut at 10,000 characters or bytes.
MOST_CHECKED = 200  # Of the memories of an edited file.

_PROMPT_HEADING = "Somna holds notes that may bear on this:"
_REMINDER = (
    "Nothing was saved from an earlier turn ({}). If it will last, `remember` it in Somna.\n"
)
_MORE = "Somna's `about` lists more."
_STALE_HEADING = (
    "After this edit, these notes in Somna no longer match the code. "
    "Use `verify` on a note that is still true, and `correct` on one that is not:"
)


def advise(ws: Workspace, request: Advise) -> Briefing:
    if not ws.stores():
        return NOTHING
    audience, request = Audience(ws, request.host), _with_outcome(request)
    with Notebook.beside(ws.stores()) as notebook:
        brief = owed_brief(ws, notebook, request) if request.heard else NOTHING
        sections = dict(_on_command(ws.view, request))
        request = _with_files_shown(ws, request)
        named: dict[str, list[str]] = {}
        sections |= _on_files(ws.view, notebook, request, audience, named)
        passages: dict[str, str | None] = {}
        if request.typed:
            from somna.sessions import prompts

            prompts.take_notes(ws.view, notebook, request.session, [request.typed])
            prompts.note_correction(notebook, request.session, request.typed)
            hits = prompts.answers(ws, request.typed, audience)
            sections[_PROMPT_HEADING] = [hit.memory for hit in hits]
            passages = {hit.memory.id: hit.passage for hit in hits}
        quotations, refs = _from_history(ws, notebook, request)
        if not request.heard:
            ids = {heading: [memory.id for memory in each] for heading, each in sections.items()}
            holding.hold(notebook, request, holding.Held(ids, passages, quotations, refs), ws.now)
            return NOTHING
        quoted = [(quotations, refs)]
        for held in holding.release(notebook, request):
            _add_held(ws.view, sections, held)
            passages = held.passages | passages
            quoted.append((held.quotations, held.refs))
        with notebook.together():
            holding.note_if_late(ws, notebook, request)
            reminder = _reminder(notebook, request, ws.now)
            room = MOST_BYTES - _size(brief.markdown + reminder + _MORE)
            quotations, refs = _new_quotations(notebook, request, quoted, room, ws.now)
            room -= _size(quotations)
            news = _news(ws.view, notebook, request, sections, passages, named, room)
            markdown = news.markdown + quotations + reminder
            notebook.give(request.session, news.ids, refs, estimate_tokens(markdown), ws.now)
            return replace(news, markdown=brief.markdown + markdown, ids=[*brief.ids, *news.ids])


def _with_outcome(request: Advise) -> Advise:
    if not request.call:
        return request
    from somna.transcripts.latest import has_failed

    return request if has_failed(request.transcript, request.call) else replace(request, error=None)


def _add_held(view: View, sections: dict[str, list[Memory]], held: holding.Held) -> None:
    for heading, ids in held.sections.items():
        listed, found = sections.setdefault(heading, []), lookup.with_ids(view, ids)
        known = {memory.id for memory in listed}
        due = (found[i] for i in ids if i in found and i not in known)
        listed += present(view, [memory for memory in due if view.shows(memory.record)])


def _new_quotations(
    notebook: Notebook, request: Advise, quoted: list[tuple[str, list[str]]], room: int, now: int
) -> tuple[str, list[str]]:
    """Those that fit, and that no other hook has given meanwhile."""
    said, given = "", []
    for text, refs in quoted:
        if refs and _size(said + text) <= room:
            is_new = [notebook.note(request.session, _told(request), ref, now) for ref in refs]
            if any(is_new):
                said += text
                given += refs
    return said, given


def _size(line: str) -> int:
    return len(line.encode()) + 1


def _from_history(ws: Workspace, notebook: Notebook, request: Advise) -> tuple[str, list[str]]:
    if not (request.typed or request.error):
        return "", []
    from somna.sessions import past

    with suppress(*past.FAULTS, OutOfTimeError), past.opened(ws) as index:
        ws.require_time()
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
    named: Mapping[str, list[str]],
    room: int,
) -> Briefing:
    """`named` has the rule files that each heading names. `room` is in bytes."""
    lines, ids, omitted = [], [], 0
    for heading, memories in sections.items():
        told = set(notebook.notes(request.session, _told(request)))
        marks = {m.id: holding.marks(m, passages.get(m.id)) for m in memories}
        new = [memory for memory in memories if not marks[memory.id] <= told]
        said = [memory_line(m, places=True, passage=passages.get(m.id)) for m in new[:MOST_AT_ONCE]]
        if heading != _PROMPT_HEADING:  # Cutting a prompt's hits could hide a side of a conflict.
            said = said[: max(bisect_right(list(accumulate(map(len, said))), MOST_CHARACTERS), 1)]
        said = said[: bisect_right(list(accumulate(map(_size, said))), room - _size(heading))]
        shown = new[: len(said)]
        for file in named.get(heading, ()) if shown or not new else ():
            notebook.note(request.session, _told(request), f"rules {file}", view.now)
        for mark in (mark for memory in shown for mark in marks[memory.id]):
            notebook.note(request.session, _told(request), mark, view.now)
        if shown:
            lines += [heading, *said]
            room -= sum(map(_size, (heading, *said)))
        ids += [memory.id for memory in shown]
        omitted += len(new) - len(shown)
    if omitted:
        lines.append(_MORE)
    return Briefing(markdown="".join(f"{line}\n" for line in lines), ids=ids, omitted=omitted)


def _on_files(
    view: View, notebook: Notebook, request: Advise, audience: Audience, named: dict[str, list[str]]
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
    # What the agent knows needs checking only if code has changed, or a hook had no time for it.
    is_checking = request.edited or notebook.notes(request.session, holding.LATE)
    checked = present(view, found[:MOST_CHECKED]) if is_checking else []
    yield _STALE_HEADING, [memory for memory in checked if memory.stale and request.edited]
    told = set(notebook.notes(request.session, _told(request)))
    learned = [m for m in found if not (m.record.rule_file or m.record.applies_to is not None)]
    naming = [m for m in found if m not in learned and _names_file(m.record, paths)]
    in_scope = {m.record.id: m for m in _vetted(view, rules_for(view, paths))}
    naming = [m for m in naming if not audience.has_loaded(m, at_work=m.record.id in in_scope)]
    known = {memory.id: memory for memory in checked}
    news = [m for m in (*learned, *naming) if m.record.id not in told or m.record.id in known]
    if request.lines and len(paths) == 1:
        news = [m for m in news if not lies_outside(view, m.record, paths[0], request.lines)]
    limit = len(news) if is_checking else MOST_AT_ONCE + 1
    memories = [known.get(m.record.id) or present_one(view, m) for m in news[:MOST_CHECKED][:limit]]
    yield f"Somna's notes on {for_agents(', '.join(paths), 200)}:", memories
    rules = [m for m in in_scope.values() if not audience.has_loaded(m, at_work=True)]
    yield from _of_rule_files(
        view, notebook, request, [m for m in rules if m.record.id not in told], named
    )


def _of_rule_files(
    view: View,
    notebook: Notebook,
    request: Advise,
    rules: list[Located],
    named: dict[str, list[str]],
) -> Iterator[tuple[str, list[Memory]]]:
    """Each file's best rules are given once. Its name tells the agent where the others are."""
    told = set(notebook.notes(request.session, _told(request)))
    due = [memory for memory in rules if f"rules {memory.record.rule_file}" not in told]
    files = list(dict.fromkeys(filter(None, (memory.record.rule_file for memory in due))))
    if due:
        source = f" from {for_agents(', '.join(files), 300)}" if files else ""
        rest = f" (the first of {len(due):,}; read the rest there)" if due[MOST_AT_ONCE:] else ""
        named[heading := f"Rules that apply here{source}{rest}:"] = files
        yield heading, present(view, due[:MOST_AT_ONCE])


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
