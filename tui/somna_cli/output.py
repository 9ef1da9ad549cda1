"""Put rows of text on a stream. Every character passes through here, and leaves inert."""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple, TextIO

from somna.text.inert import inert

Fit = Literal["free", "wrap", "clip"]


class Span(NamedTuple):
    text: str
    style: str = ""


class Row(NamedTuple):
    """A lead, and a body whose later lines are indented to stay clear of it.

    `fit` matters on a terminal only. What people copy, such as paths, is left free.
    """

    lead: tuple[Span, ...]
    body: tuple[Span, ...]
    fit: Fit


def row(*body: Span | str, lead: Iterable[Span | str] = (), fit: Fit = "free") -> Row:
    return Row(_spans(lead), _spans(body), fit)


def dim(text: str) -> Span:
    return Span(text, "dim")


def write(rows: Iterable[Row], stream: TextIO) -> None:
    lines = _for_terminal(rows, stream) if stream.isatty() else map(_plain, rows)
    stream.writelines(f"{line}\n" for line in lines)
    stream.flush()


def _spans(parts: Iterable[Span | str]) -> tuple[Span, ...]:
    spans = (Span(part) if isinstance(part, str) else part for part in parts)
    return tuple(Span(inert(span.text), span.style) for span in spans)


def _plain(line: Row) -> str:
    lead, body = ("".join(span.text for span in part) for part in (line.lead, line.body))
    return lead + body.replace("\n", "\n" + " " * len(lead))


def _for_terminal(rows: Iterable[Row], stream: TextIO) -> Iterable[str]:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto")
    for line in rows:
        lead, body = Text.assemble(*line.lead), Text.assemble(*line.body)
        width = max(console.width - lead.cell_len, 20)
        if line.fit == "clip":
            body.truncate(width, overflow="ellipsis")
        parts = body.wrap(console, width) if line.fit == "wrap" else body.split(allow_blank=True)
        for number, part in enumerate(parts):
            with console.capture() as styled:
                margin = Text(" " * lead.cell_len) if number else lead
                console.print(margin + part, end="", soft_wrap=True)
            yield styled.get()
