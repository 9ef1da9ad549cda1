"""How much attention a memory gets. It is derived on reading, and says nothing of truth.

Time is counted in used days, those with a write by a person or an agent, so a holiday costs
nothing.
"""

from bisect import bisect_right
from collections.abc import Sequence
from math import exp, inf, log1p, sqrt

from somna.clock import DAY
from somna.store.records import Record

# Used days until retention falls to 1/e, for a memory of middling importance, never confirmed.
BASE_STABILITY = {
    **dict.fromkeys(("episode", "observation"), 8.0),
    **dict.fromkeys(("fact", "insight", "goal", "relationship"), 14.0),
    **dict.fromkeys(("decision", "convention", "preference", "command", "gotcha"), 18.0),
    **dict.fromkeys(("note", "rfc", "reference"), inf),
}
REPEAT_GAIN = 0.25  # Diminishing: confirming ten times in a minute proves little.
GAP_GAIN = 3.0  # Each used day that a memory lasted before a confirmation buys this many more.
NEW_STRENGTH = 0.5


def strength(record: Record, used_days: Sequence[int], now: int) -> float:
    """Retention, scaled by how well established the memory is: from 0 to 1."""
    if record.pinned:
        return 1.0
    learned, today = (bisect_right(used_days, t // DAY) for t in (record.recorded_at, now))
    confirmed = max(learned, bisect_right(used_days, (record.confirmed_at or 0) // DAY))
    base = BASE_STABILITY.get(record.kind, BASE_STABILITY["fact"]) * (0.5 + record.importance)
    growth = 1 + REPEAT_GAIN * log1p(record.confirmations) + GAP_GAIN * (confirmed - learned) / base
    retention = exp(-max(today - confirmed, 0) / (base * growth))
    return retention * (1 - (1 - NEW_STRENGTH) / sqrt(growth))
