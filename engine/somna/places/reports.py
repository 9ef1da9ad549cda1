"""`about` and `affected`: the memories of a place, and those of a diff."""

from itertools import islice

from somna.anchors import targets
from somna.api.reads import About, Affected
from somna.api.results import MemoriesResult
from somna.code.changes import Changes
from somna.errors import SomnaError
from somna.places.finding import anchored, memories_in
from somna.places.rules import Audience, rules_for
from somna.reading.presenting import present
from somna.reading.view import View
from somna.text.places import ends_with
from somna.workspace import Workspace

MOST_RULES = 12


def about(ws: Workspace, request: About) -> MemoriesResult:
    """What was learned of a place comes before the rules that name it or apply there."""
    view = ws.view
    wanted = targets.read(view.checkout, request.target, "target")
    found = memories_in(view, wanted)
    if not found and not view.checkout.exists(wanted.path) and view.stores("project"):
        name = targets.dotted(request.target)
        found = [
            memory
            for memory, _ in anchored(view)
            if any(ends_with(place.symbol or "", name) for place in memory.record.places)
        ]
        try:
            found = memories_in(view, targets.resolve(view.checkout, request.target, "target"))
        except SomnaError as error:
            if error.code != "not_found" or not found:  # A name that is gone still has memories.
                raise
    elif not found and wanted.symbol and view.stores("project"):
        targets.resolve(view.checkout, request.target, "target")  # Raises, listing near matches.
    audience, ids = Audience(ws), {memory.record.id for memory in found}
    rules = (m for m in rules_for(view, [wanted.path]) if m.record.id not in ids)
    found += islice((m for m in rules if not audience.has_loaded(m, at_work=True)), MOST_RULES)
    found.sort(key=lambda memory: memory.record.rule_file is not None)
    return MemoriesResult(memories=present(view, found))


def affected(view: View, request: Affected) -> MemoriesResult:
    changes = Changes(view.checkout, request.revision)
    touched = [
        memory
        for memory, drifts in anchored(view)
        if any(map(changes.touch, {*memory.record.places, *(found.place for found in drifts)}))
    ]
    return MemoriesResult(memories=present(view, touched))
