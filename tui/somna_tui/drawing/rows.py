"""A row of a list: how it is drawn, and what it stands for."""

from typing import Generic, NamedTuple, TypeVar

from textual.content import Content

from somna_tui.drawing.lines import MUTED, Draw, Drawing, paragraph

T = TypeVar("T")


class Row(NamedTuple, Generic[T]):
    """Without a key, it is a caption that the cursor passes over."""

    key: str | None
    value: T | None
    drawing: Drawing


def line_row(key: str, value: T, line: Content) -> Row[T]:
    return Row(key, value, Drawing(lambda width: [line], 1))


def caption(draw: Draw) -> Row[T]:
    return Row(None, None, Drawing(draw))


def remark(words: str, style: str = MUTED) -> Row[T]:
    return caption(paragraph(words, style))
