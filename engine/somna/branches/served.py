"""What a checkout is served differently from what the log alone says."""

from typing import NamedTuple


class Served(NamedTuple):
    """Each is a set of ids."""

    elsewhere: frozenset[str] = (
        frozenset()
    )  # They hold only with code, or a rule, that is not here.
    kept: frozenset[str] = frozenset()  # All that replaced them is elsewhere.
    unmerged: frozenset[str] = frozenset()  # They hold here, but their branch's work is not here.
