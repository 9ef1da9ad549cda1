"""Quote the code that an anchor has in this checkout."""

from collections.abc import Sequence

from somna.anchors.claim import Claim
from somna.api.results import Anchor, Excerpt
from somna.code.checkout import Checkout
from somna.text.places import Place

FIRST_LINES = 40
CLOSEST_LINES = 7
MOST_SEARCHED = 5000
WIDTH = 300


def first_lines(checkout: Checkout, anchor: Anchor) -> Excerpt | None:
    first, lines = _lines(checkout, anchor)
    return _quote(anchor, first, lines, 0, FIRST_LINES)


def closest_lines(checkout: Checkout, anchor: Anchor, texts: Sequence[str]) -> Excerpt | None:
    """Those around the line that has most in common with some texts."""
    first, lines = _lines(checkout, anchor)
    claims = [Claim(text, Place(anchor.path, anchor.symbol)) for text in texts]
    scores = [
        sum(2 * len(claim.stated_in(line)) + len(claim.shared_with(line)) for claim in claims)
        for line in lines[:MOST_SEARCHED]
    ]
    best = scores.index(max(scores)) if scores else 0
    start = max(min(best - CLOSEST_LINES // 2, len(lines) - CLOSEST_LINES), 0)
    return _quote(anchor, first, lines, start, CLOSEST_LINES)


def _lines(checkout: Checkout, anchor: Anchor) -> tuple[int, list[str]]:
    """With the number of the first."""
    source = checkout.source(anchor.path) if anchor.state not in ("missing", "unknown") else None
    if source is None or not source.is_text:
        return 1, []
    lines = source.text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    first, last = 1, len(lines)
    if anchor.symbol and source.outline and source.defines(anchor.symbol):
        first, last = source.outline.lines(anchor.symbol)[0]
    return first, [line[:WIDTH] for line in lines[first - 1 : last]]


def _quote(anchor: Anchor, first: int, lines: list[str], start: int, most: int) -> Excerpt | None:
    if not (shown := lines[start : start + most]):
        return None
    omitted = len(lines) - start - len(shown)
    return Excerpt(anchor=anchor, line=first + start, code="\n".join(shown), omitted=omitted)
