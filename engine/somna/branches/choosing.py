"""Choose among the versions of each memory: the newest that fits the checkout's code."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from somna.branches.fitting import UNCLEAR, UNDONE
from somna.branches.presence import Finding
from somna.branches.served import Served
from somna.rulefiles.stated import Stated

Links = Mapping[str, list[str]]


def choose(
    findings: Mapping[str, Finding], successions: Iterable[tuple[str, str]], stated: Stated
) -> Served:
    """`successions` has each old version with one that replaced it."""
    earlier: dict[str, list[str]] = defaultdict(list)
    later: dict[str, list[str]] = defaultdict(list)
    for old, new in successions:
        later[old] += [] if (old, new) in stated.side_by_side else [new]
        earlier[new] += [] if (old, new) in stated.side_by_side else [old]
    bound = {key: each for key, each in findings.items() if each.work.binds}
    open_ones = {key for key, each in bound.items() if each.fit <= UNCLEAR}
    undone = {key for key in open_ones if bound[key].fit == UNDONE and bound[key].work.corrects}
    # History settles what the code leaves open, unless the code has gone back behind that version.
    absent = {key for key in open_ones if not bound[key].has_arrived}
    absent |= undone | _reach(undone, later, open_ones.__contains__)
    absent |= stated.absent
    holding = (earlier.keys() | later.keys() | bound.keys()) - absent
    replaced = _reach(holding, earlier)
    heads = holding - replaced
    rivals = _outdone({key: max(bound[key].fit, UNCLEAR) for key in heads & bound.keys()}, earlier)
    return Served(
        elsewhere=frozenset((absent | rivals) - replaced),
        kept=frozenset((heads - rivals) & later.keys()),
        unmerged=frozenset(
            key
            for key, each in findings.items()
            if not (each.work.binds or each.fit > UNCLEAR or each.has_arrived)
        ),
    )


def _outdone(fits: Mapping[str, float], earlier: Links) -> set[str]:
    """Of two corrections of one memory, the one that fits less well. Equals both stay."""
    origins = {key: _reach([key], earlier) for key in fits}
    best: dict[str, float] = defaultdict(float)
    for key, fit in fits.items():
        for origin in origins[key]:
            best[origin] = max(best[origin], fit)
    return {key for key, fit in fits.items() if any(best[each] > fit for each in origins[key])}


def _reach(starts: Iterable[str], links: Links, passes: Callable[[str], bool] = bool) -> set[str]:
    """What the links lead to, in one step or more."""
    found: set[str] = set()
    waiting = list(starts)
    for key in waiting:
        new = [each for each in links.get(key, ()) if each not in found and passes(each)]
        found.update(new)
        waiting += new
    return found
