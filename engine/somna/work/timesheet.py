"""How long a task's clock ran, and for whom."""

from typing import NamedTuple

from somna.clock import DAY
from somna.reading.versions import lineage
from somna.reading.view import View
from somna.store.records import Record

SECOND = DAY // 86_400
# A clock that runs longer than this without being started again was abandoned.
LONGEST_SECONDS = {"person": 8 * 3600, "agent": 2 * 3600}


class Spent(NamedTuple):
    worker: str
    actor: str
    seconds: int
    was_cut: bool


def time_of(view: View, record: Record, since: int | None) -> list[Spent]:
    """Includes its earlier versions. A clock that ran on into a new version counts as one run."""
    stints = sorted(
        (stint for version in lineage(view, record) for stint in version.record.stints),
        key=lambda stint: stint.start,
    )
    spent: list[Spent] = []
    began = 0
    for stint in stints:
        began = began if stint.inherited and spent else stint.start
        limit = began + SECOND * LONGEST_SECONDS.get(stint.actor, LONGEST_SECONDS["agent"])
        end = view.now if stint.end is None else stint.end
        limit = end if stint.imported else limit
        length = max(min(end, limit) - max(stint.start, since or stint.start), 0)
        spent.append(Spent(stint.worker, stint.actor, round(length / SECOND), end > limit))
    return spent
