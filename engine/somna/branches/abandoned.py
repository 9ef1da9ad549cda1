"""Corrections whose branch was given up, and which may or may not hold without its code."""

from collections.abc import Iterable

from somna.branches.arrival import has_reached
from somna.code import refs
from somna.code.checkout import Checkout
from somna.store.records import Record


def abandoned(checkout: Checkout, records: Iterable[Record]) -> list[Record]:
    """Those whose branch is gone, and whose work is neither merged nor on another branch."""
    names, default = refs.branch_names(checkout.root), checkout.default_branch
    return [
        record
        for record in records
        if record.work and record.basis and record.basis.branch and record.basis.branch not in names
        if not refs.is_on_a_branch(checkout.root, record.work.commit or "")
        if not has_reached(checkout, record.work, default)
    ]
