"""Wording that the TUI and the command line share."""

from datetime import datetime

from somna.api.results import LogEntry, Memory, QuestionGroup, StatusResult, Tally, Usage
from somna.text.inert import excerpt

_VERBS = {
    "strengthened": "used with",
    "superseded": "replaced by",
    "disputed": "called wrong",
    "held": "anchored",
    "acted": "dreamed",
    "removed": "unanchored",
}
LET_GO = ("faded", "expired", "merged", "forgotten")


def day(moment: datetime) -> str:
    return moment.astimezone().date().isoformat()


def minute(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def counted(count: int, noun: str = "memory") -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def strength_note(memory: Memory) -> str:
    confirmed = f", confirmed {counted(n, 'time')}" if (n := memory.confirmations) else ""
    return f"{memory.strength:.2f}{confirmed}"


def branch_note(memory: Memory) -> str:
    """Where a memory was written, and where it holds."""
    if memory.commit is None:
        return ""
    written = f"{excerpt(memory.branch or 'no branch')} at {excerpt(memory.commit[:7])}"
    if memory.state == "elsewhere" and not memory.rule_file:
        return f"{written}. This checkout lacks the code that it is about."
    if memory.bound:
        return f"{written}. It holds only with the code that it is about."
    return f"{written}, which is not merged here" if memory.unmerged else written


def empty_note(status: StatusResult) -> str:
    note = 'There are no memories here yet. Add one: somna remember "..."'
    if status.sharing and not status.sharing.has_synced:
        return (
            f"{note}\nIf teammates share theirs on {status.sharing.remote}, `somna sync` gets them."
        )
    return note


def history_note(counts: dict[str, int]) -> str:
    """Of sessions by host, and of commits under `git`."""
    sessions = {host: count for host, count in counts.items() if host != "git"}
    hosts = f" ({', '.join(sessions)})" if sessions else ""
    commits = counted(counts.get("git", 0), "commit")
    return f"{counted(sum(sessions.values()), 'session')}{hosts}, {commits}"


def usage_note(usage: Usage) -> str:
    given = f"{counted(usage.memories)} and {counted(usage.passages, 'passage')}"
    cost = f"about {counted(usage.tokens, 'token')}"
    use = f"{usage.cited:,} cited, {usage.corrected:,} followed by a correction"
    return f"{given} to {counted(usage.sessions, 'session')} in 30 days, for {cost}; {use}"


def group_note(group: QuestionGroup) -> str:
    """What a group's questions have in common, besides their kind."""
    cause = group.cause or ""
    causes = {"doubted": f"after commit {cause[:7]}", "abandoned": f"from the branch {cause}"}
    parts = (
        cause and causes.get(group.kind, f"in {cause}"),
        group.by and f"by {group.by}",
        group.source and f"from {group.source}",
    )
    return excerpt(", ".join(filter(None, parts)), 200)


def written_note(memory: Memory) -> str:
    """Who wrote a memory, and on which branch."""
    return excerpt(f"{memory.by} on {memory.branch}" if memory.branch else memory.by)


def event_verb(event: LogEntry) -> str:
    verb = event.type.rpartition(".")[2]
    return _VERBS.get(verb, verb)


def listed(counts: dict[str, int]) -> str:
    """Such as `3 live, 1 dormant`."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def growth_of(tally: Tally) -> dict[str, int]:
    return {
        "learned": tally.learned,
        "confirmed": tally.confirmed,
        "corrected": tally.corrected,
        "let go": sum(getattr(tally, name) for name in LET_GO),
    }


def duration(seconds: int) -> str:
    minutes = round(seconds / 60)
    if minutes < 60:
        return f"{minutes}m" if minutes or not seconds else "<1m"
    return f"{minutes // 60:,}h {minutes % 60:02}m"
