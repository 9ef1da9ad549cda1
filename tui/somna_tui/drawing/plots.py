"""Small charts, made of block characters."""

from collections.abc import Iterator, Sequence
from math import ceil, exp

from textual.content import Content

from somna.api.results import Retention
from somna_tui.drawing.lines import FAINT, MUTED, spread, text
from somna_tui.drawing.memories import LIVE

CURVE_ROWS = 3
CURVE_COLUMNS = 48
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def columns(shares: Sequence[float], rows: int) -> Iterator[str]:
    """Yield a bar chart's rows, top first. Any share above 0 is visible."""
    heights = [ceil(share * rows * 8) for share in shares]
    for row in reversed(range(rows)):
        yield "".join(_EIGHTHS[min(max(height - row * 8, 0), 8)] for height in heights)


def bar(share: float, cells: int, style: str) -> Content:
    full = min(round(share * cells), cells)
    return text("━" * full, style) + text("─" * (cells - full), FAINT)


def forgetting(retention: Retention, width: int) -> Iterator[Content]:
    """Plot strength from the last confirmation to dormancy, with the future faint."""
    count = max(min(width, CURVE_COLUMNS), 2)
    days = max(retention.idle_days + retention.days_left, 1)
    today = round(retention.idle_days / days * (count - 1))
    shares = [exp(-days * at / (count - 1) / retention.stability) for at in range(count)]
    for row in columns(shares, CURVE_ROWS):
        yield text(row[: today + 1], LIVE) + text(row[today + 1 :], "$text-primary 30%")
    marker = text("▲ now" if today + 5 <= count else "now ▲", LIVE)
    axis = marker.pad_left(today if today + 5 <= count else max(today - 4, 0))
    has_room = axis.cell_length + 9 < count
    yield spread(axis, text("dormant", MUTED), count) if has_room else axis
