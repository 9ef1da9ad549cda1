"""Commands that look after the stores and the encoder."""

from collections.abc import Iterator

from somna import operations
from somna.api.lines import sharing_note
from somna.api.results import (
    ModelResult,
    RebuildResult,
    RecoverResult,
    Recovery,
    Sharing,
    StatusResult,
    StoreStatus,
)
from somna.text.inert import excerpt
from somna_cli.command import Call, Command
from somna_cli.display import labelled
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted, history_note, listed, minute, usage_note


def encoder_row(model: str | None, note: str | None) -> Row:
    name = model or "none, so recall goes by words alone"
    return labelled("encoder", f"{name}. {note}" if note else name, fit="wrap")


def sharing_rows(sharing: Sharing | None) -> Iterator[Row]:
    if sharing:
        style = "yellow" if sharing.failure else ""
        yield labelled("sync", Span(sharing_note(sharing), style), fit="wrap")
        if names := "everyone there" if sharing.trusted else ", ".join(sharing.trusted_authors):
            yield labelled("trusted", excerpt(names, 500), fit="wrap")


def _status(result: StatusResult, call: Call) -> Iterator[Row]:
    yield labelled("project", result.root)
    yield encoder_row(result.model, result.model_note)
    if result.store is None:
        yield labelled("store", "none yet. `somna init` makes one.")
    for store in result.stores:
        yield from _store(store)
    if result.history is not None:
        yield labelled("history", history_note(result.history), fit="wrap")
    if result.usage:
        yield labelled("given", usage_note(result.usage), fit="wrap")
    yield from sharing_rows(result.sharing)


def _store(store: StoreStatus) -> Iterator[Row]:
    yield labelled("store" if store.scope == "project" else "user store", store.folder)
    states = listed(store.memories)
    size = f"{counted(store.events, 'event')}, {store.bytes / 1e6:.1f} MB, format {store.format}"
    yield labelled("", states or "empty", dim(f" ({size})"))
    warnings = {
        "read-only": store.read_only,
        f"{store.disputed:,} reported wrong: see `somna list --disputed`": store.disputed,
        f"{store.unvetted:,} from others, not yet accepted: see `somna review`": store.unvetted,
        f"{store.unencoded:,} without a vector: run `somna model pull`": store.unencoded,
    }
    yield from (labelled("", Span(text, "yellow")) for text, holds in warnings.items() if holds)


def _pulled(result: ModelResult, call: Call) -> Iterator[Row]:
    encoded = f"; encoded {counted(result.encoded)}" if result.encoded else ""
    yield row(Span("Ready: ", "green"), result.model, encoded)


def _rebuilt(result: RebuildResult, call: Call) -> Iterator[Row]:
    source = counted(result.events, "event")
    yield row(Span("Rebuilt ", "green"), f"{counted(result.memories)} from {source}")


def _recovered(result: RecoverResult, call: Call) -> Iterator[Row]:
    for store in result.stores:
        size = dim(f" ({counted(store.events, 'event')})")
        if store.state == "sound":
            yield row(Span("Sound: ", "green"), store.path, size)
        else:
            yield row(Span("Recovered ", "green"), store.path, size)
            yield from _sources(store)


def _sources(store: Recovery) -> Iterator[Row]:
    if store.snapshot:
        yield labelled("snapshot", store.snapshot)
    if store.salvaged:
        yield labelled("salvaged", f"{counted(store.salvaged, 'event')} from the damaged files")
    if store.kept_in:
        yield labelled("old files", store.kept_in, dim(" (delete them once all is well)"))
    if store.reaches:
        known = f"at least {counted(store.missing, 'event')}, and " if store.missing else ""
        loss = f"{known}whatever was written after {minute(store.reaches)}, if anything"
        yield labelled("lost", f"{loss}. `somna sync` brings back what was sent.", fit="wrap")
    if store.unvetted:
        advice = "No remote is trusted now: see `somna review`, or `somna sync --trust`."
        yield labelled("unvetted", f"{counted(store.unvetted)}. {advice}", fit="wrap")


COMMANDS = (
    Command("status", operations.STATUS, _status),
    Command(
        "model pull",
        operations.PULL_MODEL,
        _pulled,
        arguments=["name?"],
        examples=[
            "somna model pull",
            "somna model pull multilingual",
            "somna model pull ~/models/my-encoder",
        ],
    ),
    Command("rebuild", operations.REBUILD, _rebuilt),
    Command("recover", operations.RECOVER, _recovered),
)
