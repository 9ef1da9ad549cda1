"""Commands that label, link and remove memories."""

from collections.abc import Callable, Iterator
from typing import Any

from somna import SomnaError, operations
from somna.api.results import Link, LinkResult, MemoryResult, PurgeResult, UnlinkResult
from somna_cli.command import Call, Command, switch
from somna_cli.commands.finding import details
from somna_cli.display import card, done, handle, tag_list
from somna_cli.output import Row, Span, dim, row


def _saying(verb: str) -> Callable[[MemoryResult, Call], list[Row]]:
    return lambda result, call: [done(verb, result.memory)]


def _updated(result: MemoryResult, call: Call) -> Iterator[Row]:
    yield from card(result.memory)
    yield row()
    yield from details(result.memory)


def _tagged(result: MemoryResult, call: Call) -> Iterator[Row]:
    tags = Span(tag_list(result.memory), "cyan") if result.memory.tags else dim("none")
    yield row(Span("Tags of ", "green"), handle(result.memory.id), "  ", tags)


def _edge(verb: str, link: Link) -> Row:
    ends = (handle(link.source), f" {link.relation} ", handle(link.target))
    return row(Span(f"{verb} ", "green"), *ends)


def _linked(result: LinkResult, call: Call) -> Iterator[Row]:
    yield _edge("Linked", result.link)


def _unlinked(result: UnlinkResult, call: Call) -> Iterator[Row]:
    return (_edge("Unlinked", link) for link in result.links)


def _forgot(result: MemoryResult, call: Call) -> Iterator[Row]:
    yield done("Forgot", result.memory)
    call.tell(f"`somna restore {result.memory.id}` brings it back.")
    if later := result.memory.superseded_by:
        call.tell(f"It had been replaced already, and {', '.join(later)} is not forgotten.")


def _purge(call: Call) -> Any:
    if not call.options.get("yes"):
        memory = call.brain.show(call.params["id"]).memory
        message = f"Purging {memory.id} cannot be undone. Add --yes, or use `somna forget`."
        raise SomnaError("refused", message)
    return call.operate()


def _purged(result: PurgeResult, call: Call) -> Iterator[Row]:
    yield row(Span("Purged ", "green"), handle(result.id))
    if result.lineage:
        call.tell(f"Its other versions are still there: {', '.join(result.lineage)}.")


COMMANDS = (
    Command(
        "update",
        operations.UPDATE,
        _updated,
        arguments=["id"],
        examples=["somna update 4kq --kind gotcha", "somna update 4kq --expires never"],
    ),
    Command("pin", operations.PIN, _saying("Pinned"), arguments=["id"]),
    Command("unpin", operations.UNPIN, _saying("Unpinned"), arguments=["id"]),
    Command("tag", operations.TAG, _tagged, arguments=["id", "tags"]),
    Command("untag", operations.UNTAG, _tagged, arguments=["id", "tags"]),
    Command(
        "link",
        operations.LINK,
        _linked,
        arguments=["source", "target", "relation?"],
        examples=["somna link 4kq 7b2 depends_on"],
    ),
    Command("unlink", operations.UNLINK, _unlinked, arguments=["source", "target", "relation?"]),
    Command("forget", operations.FORGET, _forgot, arguments=["id"]),
    Command("archive", operations.ARCHIVE, _saying("Archived"), arguments=["id"]),
    Command("promote", operations.PROMOTE, _saying("Promoted"), arguments=["id"]),
    Command("restore", operations.RESTORE, _saying("Restored"), arguments=["id"]),
    Command(
        "purge",
        operations.PURGE,
        _purged,
        arguments=["id"],
        options=[switch("--yes", "Go ahead. Without this, nothing is purged.")],
        run=_purge,
    ),
)
