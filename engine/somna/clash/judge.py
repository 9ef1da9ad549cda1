"""Whether two texts can both be true.

A clash takes two things: the claims are about the same thing, and there is evidence that they
exclude each other. Where two sentences are built alike and differ in two places, one of those is
taken to be the subject: "staging has 2 workers", "production has 8". Where they are built
differently, nearness in words and meaning must show that the subject is the same.
"""

from collections.abc import Callable, Sequence
from itertools import product

from rapidfuzz.distance import Indel

from somna.clash import evidence, lexicon
from somna.clash.alignment import (
    CLOSELY_PARALLEL,
    PARALLEL,
    Gap,
    gaps_between,
    own_words,
    parallelism,
)
from somna.clash.claims import Claim, claims_in, opens_a_list, shared_lead_in
from somna.clash.evidence import Clash
from somna.text.tools import jobs_of

# The share of the shorter claim's words that the other has too.
ON_TOPIC = 0.33
WELL_ON_TOPIC = 0.5
CLOSELY_ON_TOPIC = 0.65
SUBJECT_SHARE = 0.6
# The likeness of the two texts, by the encoder.
AKIN = 0.45
NEAR = 0.52
QUITE_NEAR = 0.62
VERY_NEAR = 0.67
NEARLY_ONE = 0.85
ALMOST_THE_SAME = 0.65  # The share of words that two texts have in the same order.

Reader = Callable[[str], Sequence[Claim]]


def compare(
    first: str,
    second: str,
    likeness: float | None,
    read: Reader = claims_in,
    *,
    together: bool = False,
) -> Clash | None:
    """`together`: one author wrote them into one file, and so most likely holds both true.

    Items under one lead-in are compared without it, since it would make any two seem alike.
    """
    lead_in = shared_lead_in(first, second)
    claims = read(first[len(lead_in) :]), read(second[len(lead_in) :])
    if together or opens_a_list(lead_in):
        orders = ([key for claim in side for key in claim.order] for side in claims)
        if Indel.normalized_similarity(*orders) < ALMOST_THE_SAME:
            return None
    return find_clash(*claims, likeness)


def find_clash(
    first: Sequence[Claim], second: Sequence[Claim], likeness: float | None
) -> Clash | None:
    """The first clash between two texts. Without a likeness, more words must be shared."""
    for a, b in product(first, second):
        overlap = _overlap(a, b)
        if overlap >= ON_TOPIC and (clash := _between(a, b, overlap, likeness)):
            is_aside = a is not first[0] and b is not second[0]  # Of what the first ones name.
            if _other_settings(first, second) or (
                is_aside and not _same_subject(first[0], second[0], 1)
            ):
                return None
            return clash
    return None


def _overlap(a: Claim, b: Claim) -> float:
    if len(a.keys) == len(b.keys) == 1 and a.order[:-1] == b.order[:-1] != []:
        return 1.0  # As in "we use npm", where the one word is the answer.
    return len(a.keys & b.keys) / min(len(a.keys), len(b.keys))


def _between(a: Claim, b: Claim, overlap: float, likeness: float | None) -> Clash | None:
    alignment = parallelism(a, b)
    if likeness is None:
        likeness = NEAR if overlap >= CLOSELY_ON_TOPIC and len(a.keys & b.keys) > 1 else AKIN
    if a.english != b.english or (alignment < PARALLEL and likeness < AKIN):
        return None
    gaps = gaps_between(a, b) if alignment >= PARALLEL else []
    if not a.english:
        found = _by_order_alone(a, b, gaps) if alignment >= PARALLEL else None
        return found or (evidence.replacement(a, b) if overlap >= WELL_ON_TOPIC else None)
    if any(gap.at[0] < a.verb and gap.at[1] < b.verb for gap in gaps):
        is_answer = len(gaps) == 1 and _names_the_one(a, b)
        found = evidence.of_words(*gaps[0].words) if is_answer else None
    elif a.labels and b.labels and a.labels != b.labels:
        is_answer = a.keys == b.keys and _names_the_one(a, b)
        found = Clash(a.labels[0], b.labels[0]) if is_answer else None
    elif a.announces_change != b.announces_change:
        found = _after_change(a, b, overlap, likeness) or _reworded(a, b, overlap, likeness)
    elif (
        alignment >= CLOSELY_PARALLEL
        or len(a.words) == len(b.words) == 2
        or any(_is_scope(a, b, gap) for gap in gaps)
    ):
        found = _built_alike(a, b, gaps) if _same_subject(a, b) else None
    else:
        found = _reworded(a, b, overlap, likeness)
    if not found and likeness >= NEAR and not _is_exception(a, b) and not _is_exception(b, a):
        found = (
            evidence.denied_thing(a, b)
            if _same_subject(a, b) or not (a.subject and b.subject)
            else None
        )
    if not found and likeness >= NEARLY_ONE and all(gap.at[0] > a.verb > 0 for gap in gaps):
        found = evidence.swapped_name(a, b, gaps) if alignment >= ALMOST_THE_SAME else None
    return None if found and (a.is_past or b.is_past) else found


def _by_order_alone(a: Claim, b: Claim, gaps: list[Gap]) -> Clash | None:
    """In any language: one sentence, twice, with another number, another tool or a "not"."""
    if not gaps:
        found = evidence.other_values(a, b) or evidence.opposite_particles(a, b)
        if found or (own_words(a.words, b) and own_words(b.words, a)):
            return found
    elif len(gaps) > 1:
        return None
    elif gaps[0].is_opposed or 3 * gaps[0].at[0] < 2 * len(a.words):
        # A verb may end otherwise when it is denied, but the start must be the same.
        is_all = gaps[0].at[0] > 1 and not evidence.other_values(a, b)
        return evidence.rival_tools(a, b) or evidence.opposite_words(a, b) if is_all else None
    return evidence.rival_tools(a, b) or evidence.lone_denial(a, b)


def _built_alike(a: Claim, b: Claim, gaps: list[Gap]) -> Clash | None:
    if _other_conditions(a, b):
        return None
    if len(gaps) == 1 and gaps[0].is_opposed and not evidence.other_values(a, b):
        return evidence.opposite_words(a, b)
    if _is_exception(a, b) or _is_exception(b, a):
        return None
    if found := evidence.other_values(a, b) or evidence.opposite_words(a, b):
        return None if gaps or (a.verb > 0 and a.order[a.verb] in ("support", "accept")) else found
    if found := evidence.negation(a, b, WELL_ON_TOPIC):
        return None if own_words(a.words, b) and own_words(b.words, a) else found
    if len(gaps) == 1 and _takes_one(a, b, gaps[0]):
        return evidence.of_words(*gaps[0].words)
    if len(gaps) > 1:
        return None
    widened = None if gaps else evidence.extent(a, b)
    return evidence.opposite_particles(a, b) or evidence.assignment(a, b) or widened


def _after_change(a: Claim, b: Claim, overlap: float, likeness: float) -> Clash | None:
    found = evidence.retirement(a, b) or (evidence.replacement(a, b) if likeness >= NEAR else None)
    is_near = overlap >= WELL_ON_TOPIC or likeness >= VERY_NEAR
    return found or (evidence.negation(a, b, WELL_ON_TOPIC) if is_near else None)


def _reworded(a: Claim, b: Claim, overlap: float, likeness: float) -> Clash | None:
    if likeness < NEAR or not (a.is_statement and b.is_statement) or _other_conditions(a, b):
        return None
    is_same_subject = _same_subject(a, b)
    if not is_same_subject and likeness < QUITE_NEAR:
        return None
    share = WELL_ON_TOPIC if likeness >= QUITE_NEAR else CLOSELY_ON_TOPIC
    may_deny = overlap >= WELL_ON_TOPIC and not (a.has_denying_word and b.has_denying_word)
    found = (
        evidence.assignment(a, b)
        or evidence.other_values(a, b)
        or evidence.opposite_words(a, b)
        or (evidence.negation(a, b, share) if may_deny else None)
        or evidence.rival_tools(a, b)
    )
    if found or likeness < QUITE_NEAR or overlap < WELL_ON_TOPIC:
        return found
    if likeness >= VERY_NEAR and (found := evidence.extent(a, b)):
        return found
    if not is_same_subject or not (a.subject or b.subject):
        return None
    return evidence.other_names(a, b) or (
        evidence.lone_denial(a, b) if likeness >= VERY_NEAR and may_deny else None
    )


def _is_scope(a: Claim, b: Claim, gap: Gap) -> bool:
    """Whether both sides of a gap follow one preposition, as "on tablets" and "on phones"."""
    before = a.words[gap.at[0] - 1].low
    return before == b.words[gap.at[1] - 1].low and before in lexicon.PREPOSITIONS


def _same_subject(a: Claim, b: Claim, share: float = SUBJECT_SHARE) -> bool:
    """One's subject is found in the other. "We" and orders have none, and go by their objects."""
    subjects = [(claim.subject, other) for claim, other in ((a, b), (b, a)) if claim.subject]
    if not subjects:
        return _overlap(a, b) >= WELL_ON_TOPIC
    return any(len(own_words(s, other)) <= (1 - share) * len(s) for s, other in subjects)


def _other_settings(first: Sequence[Claim], second: Sequence[Claim]) -> bool:
    one, other = (
        {k for c in claims for k in c.keys} & lexicon.SETTINGS for claims in (first, second)
    )
    return bool(one - other and other - one)


def _other_conditions(a: Claim, b: Claim) -> bool:
    return bool(own_words(a.condition, b) and own_words(b.condition, a))


def _is_exception(claim: Claim, general: Claim) -> bool:
    """It holds under a condition, or in a setting, that the other does not mention."""
    return (
        any(
            word.key not in general.order
            and (word.low in lexicon.CONDITIONS or word.key in lexicon.SETTINGS)
            for word in claim.words
        )
        and not general.keys & lexicon.SETTINGS - claim.keys
    )


def _names_the_one(a: Claim, b: Claim) -> bool:
    """As in "Vite is the bundler" and "Ana owns billing", where the subject is the answer."""
    said = [[(w.key, w.quantity) for w in claim.words[claim.verb :]] for claim in (a, b)]
    if a.verb < 0 or said[0] != said[1]:
        return False
    verb, *rest = a.words[a.verb :]
    is_defined = verb.low == "is" and bool(rest) and rest[0].low in ("the", "our")
    return is_defined or verb.key in lexicon.OWNERSHIP


def _takes_one(a: Claim, b: Claim, gap: Gap) -> bool:
    """Whether the place at which two sentences differ has room for only one answer."""
    first, second = gap.words
    if a.denials or b.denials:
        return False
    lead, other_lead = a.words[a.verb : gap.at[0]], b.words[b.verb : gap.at[1]]
    verbs = {word.key for word in lead}
    jobs = [frozenset().union(*(jobs_of(word.text) for word in side)) for side in gap.words]
    if not verbs.isdisjoint(lexicon.OPEN_ENDED):
        return False
    if jobs[0] & jobs[1]:
        return True
    if (
        a.verb < 0
        or not lead
        or not other_lead
        or any(w.key in lexicon.SETTINGS for w in (*first, *second))
    ):
        return False
    are_names = all(any(word.role == "name" for word in side) for side in gap.words)
    if a.verb == 0:
        return are_names and lead[-1].key in lexicon.CHOOSING and not all(jobs)
    is_copular = lead[0].low in lexicon.COPULAS
    if is_copular and not any(word.is_content for word in (*lead, *other_lead)):
        is_short = lead[0].low != ":" or max(len(a.words) - a.verb, len(b.words) - b.verb) <= 3
        is_alike = lead[-1].low == other_lead[-1].low or lead[-1].low not in lexicon.PREPOSITIONS
        is_named = not {"called", "named"}.isdisjoint(w.low for w in (*lead, *other_lead))
        is_quality = [side[0].is_adjective or side[0].key in lexicon.ONE for side in gap.words]
        return is_short and is_alike and not (all(is_quality) if is_named else any(is_quality))
    if lead[-1].low == "for" or a.order[a.verb : gap.at[0]][:2] != b.order[b.verb : gap.at[1]][:2]:
        return False
    if verbs & lexicon.ONE:
        return True
    if verbs & lexicon.MANY and (not is_copular or lead[-1].low == "by"):
        return False
    means = [
        next((w.low for w in x[::-1] if w.low in lexicon.PREPOSITIONS), "")
        for x in (lead, other_lead)
    ]
    return means[0] == means[1] and (are_names or means[0] in lexicon.MEANS)
