"""Procedures, which are listed by name and loaded on demand."""

from msgspec.structs import replace

from somna.api.results import Memory
from somna.text.inert import excerpt
from somna.text.procedures import occasion_of, steps_note

OCCASION_CHARACTERS = 200


def occasion(memory: Memory) -> str | None:
    """When a procedure applies; `None` for any other memory. A rule's title is only a heading."""
    is_named_command = memory.kind == "command" and memory.title and not memory.rule_file
    return occasion_of(memory.text) if is_named_command else None


def listed(memory: Memory) -> tuple[Memory, str]:
    """A memory as a list shows it, and what ends its line."""
    if (when := occasion(memory)) is None:
        return memory, ""
    note = f" {steps_note(memory.id)}"
    if when:
        return replace(memory, text=excerpt(when, OCCASION_CHARACTERS)), note
    return replace(memory, text=memory.title or "", title=None), note
