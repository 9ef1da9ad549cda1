"""Commands that look back."""

from collections.abc import Iterable, Iterator

from somna import operations
from somna.api.results import AsOfResult, EntityResult, LogEntry, LogResult, Neighbour, WhyResult
from somna_cli.command import Call, Command
from somna_cli.display import card, dated, handle, heading, labelled, line
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import branch_note, day, event_verb, minute

_WITHOUT_DETAILS = (
    *("memory.recorded", "memory.superseded", "memory.faded", "memory.verified", "dream.ended"),
)


def _sections(sections: dict[str, Iterable[Row]]) -> Iterator[Row]:
    """Each section that has rows, under its heading."""
    filled = [(name, rows) for name, content in sections.items() if (rows := list(content))]
    for number, (name, rows) in enumerate(filled):
        yield from [row()] if number else []
        yield heading(name)
        yield from rows


def _why(result: WhyResult, call: Call) -> Iterator[Row]:
    memory, origin = result.memory, result.origin
    yield from card(memory)
    yield row()
    session = f", in session {origin.session}" if origin.session else ""
    source = f"{minute(origin.time)} by {origin.by} ({origin.actor}), through {origin.surface}"
    yield labelled("recorded", source + session, fit="wrap")
    until = f"to {minute(memory.valid_to)}" if memory.valid_to else "on"
    if written := branch_note(memory):
        yield labelled("branch", written, fit="wrap")
    yield labelled("true", f"from {minute(memory.valid_from)} {until}")
    yield row()
    yield from _sections(
        {
            "Versions": dated(result.lineage if len(result.lineage) > 1 else []),
            "Links": (_neighbour(each) for each in result.neighbours),
            "Events": _events(result.events, about=memory.id),
        }
    )


def _neighbour(neighbour: Neighbour) -> Row:
    link = neighbour.link
    arrow = "->" if link.target == neighbour.memory.id else "<-"
    label = f"{link.relation} ({link.weight:.2f})" if link.inferred else f"{arrow} {link.relation}"
    return line(neighbour.memory, Span(label, "cyan"))


def _events(events: list[LogEntry], about: str | None = None) -> Iterator[Row]:
    width = max((len(event.by) for event in events), default=0)
    for event in events:
        lead = [dim(f"{minute(event.time)}  {event.by:<{width}}  ")]
        lead += [] if event.memory == about else [handle(event.memory), Span(" ")]
        other = [Span(" "), handle(event.other)] if event.other else []
        text = "" if about else f"{'[user] ' if event.scope == 'user' else ''}{event.excerpt or ''}"
        said = [f"  {part}" for part in (_changes(event), text) if part]
        yield row(Span(event_verb(event), "cyan"), *other, *said, lead=lead, fit="clip")


def _changes(event: LogEntry) -> str:
    """An event's own fields, apart from those that only repeat the memory."""
    if event.type in _WITHOUT_DETAILS:
        return ""
    if event.type == "dream.acted" and event.details:
        return f"({event.details['action']})"
    fields = {
        n: ", ".join(v) if isinstance(v, list | tuple) else v for n, v in event.details.items()
    }
    listed = " ".join("; ".join(f"{name}: {value}" for name, value in fields.items()).split())
    return f"({listed})" if listed else ""


def _entity(result: EntityResult, call: Call) -> Iterator[Row]:
    yield from _sections({"Now": dated(result.current), "Before": dated(result.past)})
    if not result.current and not result.past:
        call.tell("No memory names that. `somna recall` also searches by meaning.")


def _as_of(result: AsOfResult, call: Call) -> Iterator[Row]:
    span = f"from {day(result.since)} to {day(result.at)}" if result.since else ""
    began = f"Became true {span}" if span else f"True at {minute(result.at)}"
    yield from _sections({began: dated(result.memories), f"Ended {span}": dated(result.ended)})
    if not result.memories and not result.ended:
        call.tell(f"Nothing changed {span}." if span else "No memory was true then.")


def _log(result: LogResult, call: Call) -> Iterator[Row]:
    yield from _events(result.events)
    if not result.events:
        call.tell("No events.")


COMMANDS = (
    Command("why", operations.WHY, _why, arguments=["id"]),
    Command("entity", operations.ENTITY, _entity, arguments=["term..."]),
    Command(
        "as-of",
        operations.AS_OF,
        _as_of,
        arguments=["at..."],
        examples=["somna as-of 2026-01-31", 'somna as-of today --since "2 weeks ago"'],
    ),
    Command("log", operations.LOG, _log),
)
