"""Commands that find and show memories."""

from collections.abc import Iterator

from somna import Hit, Memory, operations
from somna.api.results import Explanation, ListResult, MemoryResult, RecallResult
from somna.text.inert import excerpt
from somna_cli.command import Call, Command
from somna_cli.commands.past import passage_rows
from somna_cli.display import INDENT, card, labelled, line
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import branch_note, counted, empty_note, minute, strength_note

PAGE = 40  # Memories, on a terminal.


def _recalled(result: RecallResult, call: Call) -> Iterator[Row]:
    if result.hits and not result.confident:
        yield row(dim("No memory is likely to answer. The closest are:"))
    for place, hit in enumerate(result.hits):
        if place and call.is_watched and not (_is_brief(hit) and _is_brief(result.hits[place - 1])):
            yield row()
        if _is_brief(hit):
            yield line(hit.memory, dim("weak"), style="dim", passage=hit.passage)
        else:
            yield from card(hit.memory, passage=hit.passage)
        if hit.explanation:
            yield from _explained(hit, hit.explanation)
    for number, theme in enumerate(result.themes):
        yield from [row()] if call.is_watched and not number else []
        about = dim(f"  {counted(len(theme.members))}: somna themes {theme.id}")
        yield row(Span(theme.name, "cyan"), about, lead=[dim("theme       ")], fit="clip")
    if result.history:
        yield from [row()] if result.hits else []
        yield row(dim("From past sessions and commits:"))
        yield from passage_rows(result.history)
    if result.omitted:
        call.tell(f"{counted(result.omitted, 'more hit')} did not fit the budget.")
    elif not result.hits and not result.history:
        call.tell(_nothing(call, "Nothing found."))


def _is_brief(hit: Hit) -> bool:
    return hit.weak and not hit.explanation


def _explained(hit: Hit, explanation: Explanation) -> Iterator[Row]:
    shares = " ".join(f"{name} {part:+.2f}," for name, part in explanation.signals.items())
    lines = {
        "score": f"{hit.score:.2f}{' (weak)' if hit.weak else ''}: {shares.rstrip(',')}",
        "words": ", ".join(
            match.asked if match.how == "exact" else f"{match.asked} ({match.how}: {match.found})"
            for match in explanation.matches
        ),
        "path": "".join(
            f"{'' if number else hop.source} -({hop.entity or hop.via})-> {hop.target}"
            for number, hop in enumerate(explanation.path)
        ),
    }
    for label, text in lines.items():
        if text:
            yield row(dim(text), lead=[dim(f"{INDENT}{label:<7}")], fit="wrap")


def _shown(result: MemoryResult, call: Call) -> Iterator[Row]:
    yield from card(result.memory, whole=True, diffs=True)
    yield row()
    yield from details(result.memory)


def details(memory: Memory) -> Iterator[Row]:
    author = memory.by if memory.actor == "person" else f"{memory.by} ({memory.actor})"
    facts = {
        "recorded": f"{minute(memory.recorded_at)} by {author}",
        "branch": branch_note(memory),
        "session": memory.session,
        "remote": memory.remote,
        "project": memory.source_project,
        "aliases": ", ".join(memory.aliases),
        "expires": memory.expires_at and minute(memory.expires_at),
        "replaces": ", ".join(memory.supersedes),
        "replaced by": ", ".join(memory.superseded_by),
        "strength": strength_note(memory),
        "confidence": f"{memory.confidence:.2f}",
        "importance": f"{memory.importance:.2f}",
    }
    yield from (labelled(label, value) for label, value in facts.items() if value)
    for place, (name, value) in enumerate((memory.fields or {}).items()):
        yield labelled("" if place else "fields", excerpt(f"{name}: {value}", 200), fit="wrap")


def _listed(result: ListResult, call: Call) -> Iterator[Row]:
    width = max((len(memory.kind) for memory in result.memories), default=0)
    for memory in result.memories:
        yield line(memory, dim(memory.kind.ljust(width)))
    end = call.params.get("offset", 0) + len(result.memories)
    if end < result.total:
        call.tell(f"{result.total - end:,} more of {result.total:,}; add --offset {end}.")
    elif not result.memories:
        advice = " --all adds dormant ones, history and your own store."
        wider = "" if call.params.get("all") else advice
        call.tell(_nothing(call, f"No memories match.{wider}"))


def _nothing(call: Call, message: str) -> str:
    status = call.brain.status()
    return message if any(store.memories for store in status.stores) else empty_note(status)


RECALL = Command(
    "recall",
    operations.RECALL,
    _recalled,
    arguments=["query..."],
    examples=[
        'somna recall "how is money represented?"',
        "somna recall job queue --at 2026-01-31",
        "somna recall deploy --kind command --budget 300",
    ],
)
SHOW = Command("show", operations.SHOW, _shown, arguments=["id"])
LIST = Command(
    "list",
    operations.LIST,
    _listed,
    run=lambda call: call.operate_on_page(PAGE),
    examples=['somna list --kind decision --since "2 weeks ago"', "somna list --state forgotten"],
)
