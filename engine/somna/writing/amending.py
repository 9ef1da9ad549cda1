"""Change one memory under the write lock."""

from collections.abc import Callable

from somna.api.results import MemoryResult
from somna.reading import lookup
from somna.reading.presenting import present_one
from somna.store.database import Writer
from somna.store.records import Record
from somna.workspace import Workspace


def amend(ws: Workspace, given: str, apply: Callable[[Writer, Record], object]) -> MemoryResult:
    """`apply` gets the memory as it is under the lock. The result shows it as it is afterwards."""
    memory = lookup.resolve(ws.view, given)
    with ws.writing(memory.store) as writers:
        apply(writers[memory.store], memory.reread().record)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws.view, memory))
