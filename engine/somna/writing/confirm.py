"""Feedback from use: a memory proved right, or wrong."""

from itertools import combinations

from somna.api.results import MemoriesResult
from somna.api.writes import Confirm
from somna.errors import bad_field
from somna.reading import lookup
from somna.reading.presenting import present
from somna.reading.versions import require_current
from somna.store import events
from somna.store.edges import RELATES_TO, Edge
from somna.text.labels import one_line
from somna.workspace import Workspace
from somna.writing.links import home_of, write_edge

MOST_USED_TOGETHER = 8  # Confirming more at once is housekeeping, and says nothing of any pair.


def confirm(ws: Workspace, request: Confirm) -> MemoriesResult:
    if request.reason is not None and not request.wrong:
        raise bad_field("invalid_params", "reason", "goes with `wrong`.")
    memories = lookup.resolve_all(ws.view, request.ids)
    verdict = (
        events.MemoryDisputed(reason=request.reason)
        if request.wrong
        else events.MemoryConfirmed(question=one_line(request.question or "") or None)
    )
    with ws.writing(*(memory.store for memory in memories)) as writers:
        for memory in memories:
            require_current(ws.view, memory.reread().record)
            writers[memory.store].emit(verdict, memory.record.id)
        if not request.wrong and len(memories) <= MOST_USED_TOGETHER:
            for first, second in combinations(memories, 2):
                edge = Edge(first.record.id, second.record.id, RELATES_TO, uses=1)
                write_edge(writers[home_of(first, second)], edge)
        memories = [memory.reread() for memory in memories]
    return MemoriesResult(memories=present(ws.view, memories))
