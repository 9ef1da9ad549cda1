"""Deep sleep: what has expired, and what has faded for want of use."""

from collections.abc import Iterator

from somna.dream.steps import Step
from somna.reading.selection import Selection
from somna.reading.strength import GRACE_DAYS, Calendar, Curve
from somna.reading.view import View
from somna.store import edges
from somna.store.connection import Connection


def deep_sleep(view: View, db: Connection) -> Iterator[Step]:
    for record in Selection(view, states=("expired",)).newest(db)[::-1]:
        yield Step("expire", (record.id,), {}, record.expires_at)
    calendar = Calendar(db, view.now)
    out_of_grace = calendar.days_ago(GRACE_DAYS)
    for record in Selection(view, states=("live",), idle_since=out_of_grace).newest(db)[::-1]:
        if (curve := calendar.curve(record)).days_left <= 0:
            yield Step("fade", (record.id,), _figures(curve), record.wakings)
    for edge in edges.unused_since(db, out_of_grace):
        if (curve := calendar.edge_curve(edge)).days_left <= 0:
            figures = {**_figures(curve), "uses": edge.uses}
            yield Step("prune", (edge.source, edge.target), figures, edge.used_at)


def _figures(curve: Curve) -> dict[str, float]:
    return {
        "idle_days": curve.idle,
        "stability": round(curve.stability, 1),
        "retention": round(curve.retention, 3),
    }
