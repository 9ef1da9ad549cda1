"""Tell what the changes since a merge base made stale from what was stale before them."""

from somna.anchors.drift import Drift
from somna.anchors.verdicts import judge
from somna.branches.arrival import has_reached
from somna.code.changes import Changes, merge_base
from somna.code.checkout import Checkout
from somna.code.past import PastCheckout
from somna.store.records import Record


class Since:
    """The changes include those that are not committed."""

    def __init__(self, checkout: Checkout, revision: str) -> None:
        self._checkout = checkout
        self.changes = Changes(checkout, merge_base(checkout, revision))
        self.commits = self.changes.commits()
        self._past = PastCheckout(checkout, self.changes.old, self.changes.paths)

    def made_stale(self, record: Record, drifts: list[Drift]) -> bool:
        """`drifts` has the present state of each of its anchors."""
        ties = [tie for tie, now in zip(record.ties.values(), drifts, strict=True) if now.stale]
        if any(not judge(self._past, record.text, tie).stale for tie in ties):
            return True
        return bool(ties) and self._held_since(record)

    def _held_since(self, record: Record) -> bool:
        """Whether it is about code that came after the merge base, and so could not fit there."""
        if any(look.basis and look.basis.commit in self.commits for look in record.looks):
            return True
        work = record.work
        return bool(
            work and work.binds and not has_reached(self._checkout, work, [self.changes.old])
        )
