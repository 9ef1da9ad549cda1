"""Find rules in different files that apply to the same code, and cannot both be followed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial

from somna.api.base import NO_CLAIMS
from somna.api.results import AuditFinding
from somna.clash.claims import claims_in
from somna.clash.evidence import Clash
from somna.clash.judge import Reader, compare
from somna.rulefiles.kinds import classify
from somna.rulefiles.reading import RuleFile
from somna.rulefiles.splitting import Rule
from somna.text.inert import excerpt
from somna.text.stopwords import STOPWORDS

CANDIDATES = 3
COMMON = 40  # A word that more rules have tells nothing.
LONGEST = 600


def findings(files: Mapping[str, RuleFile]) -> Iterator[AuditFinding]:
    """A nested file is meant to overrule the one above it, so only equal scopes are compared."""
    by_scope: dict[object, list[tuple[str, Rule]]] = defaultdict(list)
    for path, file in files.items() if len(files) > 1 else ():
        claims = (
            r for r in file.rules if len(r.text) <= LONGEST and classify(r)[0] not in NO_CLAIMS
        )
        by_scope[file.scope or (path if file.scope == () else None)] += [(path, r) for r in claims]
    for rules in by_scope.values():
        yield from _among(rules) if len({path for path, _ in rules}) > 1 else ()


def _among(rules: list[tuple[str, Rule]]) -> Iterator[AuditFinding]:
    read, holders = cache(claims_in), defaultdict[str, list[int]](list)
    clash_of = cache(partial(_clash, read=read))
    said = {(path, rule.text) for path, rule in rules}
    for place, (path, rule) in enumerate(rules):
        words = sorted(set(re.findall(r"\w+", rule.text.lower())) - STOPWORDS)
        earlier = (i for word in words if len(holders[word]) < COMMON for i in holders[word])
        shared = Counter(i for i in earlier if rules[i][0] != path)
        for other_path, other in (rules[i] for i, _ in shared.most_common(CANDIDATES)):
            if (other_path, rule.text) in said or (path, other.text) in said:
                continue  # One author holds both true.
            if clash := clash_of(other.text, rule.text):
                where = f"{other_path}:{other.line}"
                message = f'It contradicts {where}, "{excerpt(other.text, 100)}". {clash}'
                yield AuditFinding(
                    file=path,
                    line=rule.line,
                    kind="contradiction",
                    reference=where,
                    message=message,
                )
                break
        for word in words:
            holders[word].append(place)


def _clash(first: str, second: str, read: Reader) -> Clash | None:
    """A denial is weak evidence, so it counts only between two rules that are worded alike."""
    clash = compare(first, second, None, read)
    one, other = (set(re.findall(r"\w+", each.lower())) - STOPWORDS for each in (first, second))
    return clash if clash and (all(clash) or len(one & other) >= len(one | other) / 2) else None
