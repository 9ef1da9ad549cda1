"""How much attention a memory or an edge gets. It is derived on reading, and says nothing of truth.

Retention is `exp(-idle / stability)`. Both are counted in used days, those with a write by a person
or an agent, so a holiday costs nothing.
"""

from bisect import bisect_right
from math import ceil, exp, inf, log, log1p, sqrt
from typing import NamedTuple

from somna.api.base import DOCUMENTS, OPEN
from somna.clock import DAY
from somna.store import projection
from somna.store.connection import Connection
from somna.store.edges import RELATES_TO, Edge
from somna.store.records import Record

# The stability of a memory of middling importance that was never confirmed.
BASE_STABILITY = {
    **dict.fromkeys(("episode", "observation"), 8.0),
    **dict.fromkeys(("fact", "insight", "goal", "relationship"), 14.0),
    **dict.fromkeys(("decision", "convention", "preference", "command", "gotcha"), 18.0),
    **dict.fromkeys(DOCUMENTS, inf),
}
REPEAT_GAIN = 0.25  # Diminishing: confirming ten times in a minute proves little.
GAP_GAIN = 3.0  # Each used day that a memory lasted before a confirmation buys this many more.
NEW_STRENGTH = 0.5

GRACE_DAYS = 45  # Nothing fades sooner, so what is needed monthly lives to be confirmed.
FADED = 0.1  # Every base stability has brought retention below this when the grace ends.

EDGE_STABILITY = 18.0  # For each joint confirmation.
HABIT_STEP = 0.4  # Each one closes this share of the way to a made link's weight.
FOUND_WEIGHT = 0.25


class Curve(NamedTuple):
    idle: int
    stability: float

    @property
    def retention(self) -> float:
        return exp(-self.idle / self.stability)

    @property
    def days_left(self) -> float:
        """Until it has faded, if nobody confirms it."""
        if self.stability == inf:
            return inf
        return max(GRACE_DAYS, ceil(-log(FADED) * self.stability)) - self.idle


class Calendar:
    """A store's used days, up to a moment."""

    def __init__(self, db: Connection, now: int) -> None:
        self._days = projection.used_days(db)
        self.today = self._count(now)

    def days_ago(self, count: int) -> int:
        """What was last used before this instant has been idle for at least so many days."""
        return self._days[self.today - count] * DAY if count <= self.today else -(1 << 62)

    def curve(self, record: Record) -> Curve:
        if record.pinned or record.is_copy or record.status in OPEN:
            return Curve(0, inf)
        stability = _base(record) * self._growth(record)
        return Curve(max(self.today - self._count(record.woken_at), 0), stability)

    def strength(self, record: Record) -> float:
        """Retention, scaled by how well established the memory is: from 0 to 1."""
        if record.pinned:
            return 1.0
        return self.curve(record).retention * (1 - (1 - NEW_STRENGTH) / sqrt(self._growth(record)))

    def edge_curve(self, edge: Edge) -> Curve:
        """A link that was made on purpose does not fade, nor does an open question."""
        if edge.made or edge.relation != RELATES_TO:
            return Curve(0, inf)
        idle = max(self.today - self._count(edge.used_at), 0)
        return Curve(idle, EDGE_STABILITY * max(edge.uses, 1))

    def weight(self, edge: Edge) -> float:
        habit = max(1 - (1 - HABIT_STEP) ** edge.uses, FOUND_WEIGHT)
        return 1.0 if edge.made else habit * self.edge_curve(edge).retention

    def _growth(self, record: Record) -> float:
        if record.confirmed_at is None:
            return 1.0
        lasted = self._count(record.confirmed_at) - self._count(record.known_since)
        gain = REPEAT_GAIN * log1p(record.confirmations)
        return 1 + gain + GAP_GAIN * max(lasted, 0) / _base(record)

    def _count(self, time: int) -> int:
        return bisect_right(self._days, time // DAY)


def _base(record: Record) -> float:
    return BASE_STABILITY.get(record.kind, BASE_STABILITY["fact"]) * (0.5 + record.importance)
