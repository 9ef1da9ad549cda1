"""How a memory reads to an agent: one line, which nothing in its text can break out of."""

import os
import re
from collections.abc import Iterable

from somna.api.results import Memory, Sharing
from somna.text.inert import excerpt
from somna.text.markdown import for_agents, unfenced
from somna.text.places import Place

WHOLE_CHARACTERS = 1000  # A memory up to this long is never cut: its end may be a rule's exception.
START_CHARACTERS = 300  # Of a longer one.
LEAD_CHARACTERS = 100  # Of a longer one, before the passage that matched.
NOTE_CHARACTERS = 240
MOST_PLACES = 2
UNCHECKED = "not checked against the code"

_DECISION = r"(?im)^#{2,3} +decision(?: outcome)? *$\s*"  # A long record is shown from there.
_NOTE_STARTS = (
    *("STALE: ", "DOUBTED: ", "CONFLICTS with ", "since moved to ", "reported wrong)", "task: "),
    *("dormant)", "not vetted by ", "the user's own)", "pinned)", "weak match)"),
    *("corrected on the unmerged branch ", "for ", "the earlier version is still at ", UNCHECKED),
)


def fact_line(memory_id: str, title: str | None, text: str, length: int | None = None) -> str:
    lead = f"{title}: " if title else ""
    is_whole = len(lead + text) <= WHOLE_CHARACTERS
    line = lead + unfenced(text if is_whole else re.split(_DECISION, text, maxsplit=1)[-1] or text)
    fitting = len(line) if is_whole else START_CHARACTERS
    return f"- [{memory_id}] {for_agents(line, length or fitting)}"


def from_passage(passage: str | None, text: str) -> str:
    """For a single line, which has no room for the start of the text as well."""
    return f"… {passage}" if passage and not text.lstrip().startswith(passage) else text


def around(passage: str, text: str) -> str:
    """A passage, after the first words of its text."""
    before, _, after = text.partition(passage)
    lead = before if len(before) <= LEAD_CHARACTERS else f"{excerpt(before, LEAD_CHARACTERS)} "
    return f"{lead}{passage} …" if after.strip() else f"{lead}{passage}"


def memory_line(
    memory: Memory, length: int | None = None, *, places: bool = False, passage: str | None = None
) -> str:
    """Format a memory, with the warnings that an agent needs before relying on it."""
    reasons = (anchor.reason for anchor in memory.anchors if anchor.is_stale)
    notes = {
        f"STALE: {next(reasons, '')}": memory.stale,
        f"DOUBTED: {doubt_note(memory)}": memory.doubts and not memory.stale,
        UNCHECKED: not memory.stale and any(each.state == "unknown" for each in memory.anchors),
        f"CONFLICTS with {', '.join(memory.conflicts[:3])}": memory.conflicts,
        move_note(memory): True,
        "reported wrong": memory.disputed,
        f"the earlier version is still at {', '.join(memory.outdates[:3])}": memory.outdates,
        **dict.fromkeys(standing_notes(memory), True),
        ", ".join(str(Place(a.path, a.symbol)) for a in memory.anchors[:MOST_PLACES]): (
            places and not (move_note(memory) or memory.rule_file)
        ),
    }
    shown = (for_agents(note, NOTE_CHARACTERS) for note, holds in notes.items() if holds and note)
    is_long = len(memory.text) + len(memory.title or "") + 2 > WHOLE_CHARACTERS
    text = around(passage, memory.text) if passage and is_long else memory.text
    line = fact_line(memory.id, memory.title, text, length)
    return line + "".join(f" ({note})" for note in shown)


def are_notes(text: str, places: Iterable[Place]) -> bool:
    """Whether a text is empty, or is what `memory_line` and the brief put after a memory."""
    starts = (*_NOTE_STARTS, *(place.path for place in places))
    lead, *notes = re.split(r"(?:^|(?<=\))) \(", text)
    return not lead and all(note.startswith(starts) and note.endswith(")") for note in notes)


def standing_notes(memory: Memory) -> list[str]:
    """Notes on a memory's state and origin."""
    notes = {
        task_note(memory): memory.status,
        memory.state: memory.state != "live",
        scope_note(memory): memory.applies_to,
        f"in {os.path.basename(memory.project or '')}": memory.project,
        f"from {memory.source_project}": is_foreign(memory),
        f"corrected on the unmerged branch {memory.branch}": memory.unmerged and memory.branch,
        f"by {memory.by}": memory.remote,
        "not vetted by anyone here": memory.unvetted,
        "the user's own": memory.scope == "user",
    }
    return [note for note, holds in notes.items() if holds]


def scope_note(memory: Memory) -> str:
    return f"for {', '.join(memory.applies_to[:4])}" if memory.applies_to else ""


def rule_note(memory: Memory) -> str:
    """Where a rule stands."""
    if memory.rule_line:
        return f"{memory.rule_file}:{memory.rule_line}"
    return f"not in {memory.rule_file} here" if memory.rule_file else ""


def doubt_note(memory: Memory) -> str:
    more = f" So may {len(memory.doubts) - 1} more." if memory.doubts[1:] else ""
    return f"{memory.doubts[0].reason}{more}" if memory.doubts else ""


def move_note(memory: Memory) -> str:
    """Say where a memory's code moved, unless its text has the new name."""
    moved = (Place(a.path, a.symbol) for a in memory.anchors if a.state == "moved")
    unnamed = [p for p in moved if (p.name if p.symbol else p.path) not in memory.text]
    return f"since moved to {', '.join(map(str, unnamed[:MOST_PLACES]))}" if unnamed else ""


def binding_note(memory: Memory) -> str:
    """For the writer of a memory that is bound."""
    rest = "keep the earlier version" if memory.supersedes else "are not told it"
    return f"Checkouts without this change to the code {rest}." if memory.bound else ""


def sharing_note(sharing: Sharing) -> str:
    """Where a store stands with its remote, and what to do next."""
    remote = excerpt(sharing.remote)
    unsent = f"{sharing.unsent:,} {'memory is' if sharing.unsent == 1 else 'memories are'} unsent"
    if sharing.failure:
        said = excerpt(sharing.failure.replace("Git says:", ""), NOTE_CHARACTERS)
        return f"The last sync failed{f', and {unsent}' if sharing.unsent else ''}. {said}"
    if not sharing.has_synced:
        start = f"Never synced with {remote}{f', so {unsent}' if sharing.unsent else ''}."
        return f"{start} `somna sync` gets what teammates have shared there, and shares yours."
    when = f" on {sharing.synced_at.astimezone():%Y-%m-%d %H:%M}" if sharing.synced_at else ""
    way = "Sessions sync by themselves." if sharing.sends else "Sessions receive, but do not send."
    advice = way if sharing.automatic else "`somna sync --auto` lets agents' sessions do it."
    return (
        f"Synced with {remote}{when}; {unsent if sharing.unsent else 'nothing is unsent'}. {advice}"
    )


def is_from_branch(memory: Memory) -> bool:
    """Whether a memory was written on a branch whose work this checkout lacks."""
    is_absent = memory.state == "elsewhere" and not memory.rule_file
    return memory.branch is not None and (memory.unmerged or is_absent)


def is_foreign(memory: Memory) -> bool:
    """Whether a memory was imported from another project, and is still private."""
    return memory.private and memory.source_project is not None


def task_note(memory: Memory) -> str:
    parts = (
        memory.status and f"task: {memory.status}",
        memory.claimed_by and f"claimed by {memory.claimed_by}",
        memory.blocked_by and f"blocked by {' '.join(memory.blocked_by[:5])}",
        memory.due and f"due {memory.due.astimezone():%Y-%m-%d}",
        memory.assignee and f"for {memory.assignee}",
    )
    return ", ".join(part for part in parts if isinstance(part, str))
