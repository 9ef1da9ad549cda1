"""Lines that fit a width. Users' text enters through `text`, so it is never read as markup."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from rich.segment import Segment
from textual.content import Content
from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual

from somna.text.inert import excerpt, inert

Draw = Callable[[int], Iterable[Content]]

MUTED = "$foreground 65%"
FAINT = "$foreground 40%"
SECONDARY = "$text-secondary"
ACCENT = "$text-accent"
RULE = "$border-blurred"
HEADING = "bold $text-primary"
KEY = f"bold {ACCENT}"
GOOD, WARNING, BAD = "$text-success", "$text-warning", "$text-error"
BLANK = Content()
LINE_CHARACTERS = 300


class Drawing(Visual):
    """Lines that are drawn anew for each width. With a `height`, only once they are on screen."""

    def __init__(self, draw: Draw, height: int | None = None) -> None:
        self._draw, self._height = draw, height
        self._drawn: dict[int, list[Content]] = {}

    def lines(self, width: int) -> list[Content]:
        if width not in self._drawn:
            self._drawn[width] = [clip(line, width) for line in self._draw(max(width, 1))]
        return self._drawn[width]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return self._height or len(self.lines(width))

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        """The lines fit already, and none can be selected, which saves most of Textual's work."""
        return [
            Strip(
                Segment(words, look.rich_style)
                for words, look in line.render(style, "", options.get_style)
            )
            for line in self.lines(width)[:height]
        ]


def text(words: str, style: str = "") -> Content:
    return Content.styled(inert(words).expandtabs(4), style)


def one_line(words: str, style: str = "") -> Content:
    return Content.styled(excerpt(words, LINE_CHARACTERS), style)


def joined(*parts: Content | str, by: str = "") -> Content:
    """Join the parts that are not empty."""
    return text(by, FAINT).join(text(p) if isinstance(p, str) else p for p in parts if p)


def clip(line: Content, width: int) -> Content:
    return line.truncate(max(width, 1), ellipsis=True)


def pad(line: Content, width: int) -> Content:
    line = clip(line, width)
    return line + " " * (width - line.cell_length)


def spread(left: Content, right: Content, width: int) -> Content:
    """Align `left` and `right` to the ends of a line, clipping `left`."""
    return pad(left, width - right.cell_length - 1) + " " + right if right else left


def wrapped(
    body: Content, width: int, lead: Content = BLANK, margin: Content | None = None
) -> Iterator[Content]:
    """The first line follows `lead`, and the others `margin`, which by default is blank."""
    margin = Content(" " * lead.cell_length) if margin is None else margin
    for number, line in enumerate(body.wrap(max(width - lead.cell_length, 8))):
        yield (margin if number else lead) + line


def section(title: str, width: int, note: str = "", *, is_first: bool = False) -> Iterator[Content]:
    head = joined(text(title, HEADING), one_line(note, MUTED), by="  ")
    yield from () if is_first else [BLANK]
    yield head + " " + text("─" * (width - head.cell_length - 1), RULE)


def side_by_side(left: Draw, right: Draw, width: int) -> Iterator[Content]:
    half = (width - 3) // 2
    for first, second in zip_longest(left(half), right(width - half - 3), fillvalue=BLANK):
        yield pad(first, half) + text(" │ ", RULE) + second


def paragraph(words: str, style: str = MUTED) -> Draw:
    return lambda width: wrapped(text(words, style), width)
