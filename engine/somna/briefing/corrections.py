"""Write a correction over the line of a rule file that still has the earlier version."""

import re
from collections.abc import Iterator

from somna.api.agents import Export
from somna.api.results import RuleFile
from somna.documents import Document, newline_of
from somna.errors import SomnaError, bad_field, cause_of
from somna.reading import lookup
from somna.reading.presenting import present_one
from somna.reading.versions import require_current
from somna.rulefiles import names, reading
from somna.workspace import Workspace

_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


def write_back(ws: Workspace, request: Export) -> Iterator[RuleFile]:
    if request.remove:
        raise bad_field("invalid_params", "remove", "cannot be given with `correction`.")
    located = lookup.resolve(ws.view, request.correction or "")
    require_current(ws.view, located.record)
    memory = present_one(ws.view, located)
    if not memory.outdates:
        raise SomnaError("not_found", f"No rule file has an earlier version of {memory.id}.")
    spots = (each.rpartition(":") for each in memory.outdates)
    for line, path in sorted(((int(line), path) for path, _, line in spots), reverse=True):
        own = names.user_file(path)
        try:
            if memory.private and not (own or names.is_private(path)):
                raise SomnaError("refused", "The memory is private, and the file may be shared.")
            document = (
                Document.read(own)
                if own
                else Document.read(ws.project.root / path, ws.project.root)
            )
            text = _edited(path, document.text, line, memory.text.strip())
            if not request.dry_run:
                document.write(text)
        except (SomnaError, OSError) as error:
            yield RuleFile(path=path, action="skipped", reason=cause_of(error))
        else:
            yield RuleFile(path=path, action="updated")


def _edited(path: str, text: str, line: int, new: str) -> str:
    """It is refused unless the file then reads as before, but for that one rule."""
    rules, lines = reading.read(path, text).rules, text.split("\n")
    for old in (rule for rule in rules if rule.line == line):
        marker = _MARKER.match(lines[line - 1])
        start = marker[0] if marker and not _MARKER.match(old.text) else ""
        first, *rest = re.split(r"\r?\n", new.removeprefix(old.lead))
        words = [start + first, *(each and " " * len(start) + each for each in rest)]
        end = "\r" if lines[old.last_line - 1].endswith("\r") else ""
        lines[line - 1 : old.last_line] = [newline_of(text).join(words) + end]
        wanted = [(rule.title, new if rule is old else rule.text) for rule in rules]
        if [(r.title, r.text) for r in reading.read(path, "\n".join(lines)).rules] == wanted:
            return "\n".join(lines)
    raise SomnaError(
        "refused", f"The new text would read otherwise at line {line}. Edit it by hand."
    )
