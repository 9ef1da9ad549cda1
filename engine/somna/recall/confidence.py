"""Say which scores are more than chance, and which hits are likely to answer.

The constants were fitted on the tuning sets of `bench/recall.py`, and checked on the others.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import log10

from somna.recall.relevance import Part, Relevance
from somna.text.chunks import CHUNK_BYTES
from somna.text.terms import Term, terms

# What an unrelated question scores by chance. The best chance likeness grows with the store.
CHANCE_WORDS = 0.08
OFF_TOPIC_SHARE = 0.6  # How far it follows the encoder's own level for other subjects.
CHANCE_LIKENESS_PER_DECADE = 0.06
CHANCE_DECADES = 3
# The bar for a likely answer, besides the question's own handicap. It rises with the size of the
# store, as chance does.
BAR = 0.16
BAR_WITHOUT_ENCODER = 0.11
BAR_PER_FURTHER_DECADE = 0.11
# Evidence that a close hit is about something else.
MISSING_NAME = 0.19
OTHER_NAME = 0.3  # On top of that, if the hit has another name in its place.
DETOUR = 1.1
LOWEST_DETOUR = -0.1  # Below it, too little of the question was left to judge by.
MOST_EXAMINED = 3  # Each costs one more run of the encoder.
SAFE_LEAD = 0.4  # A hit this far above the bar is not examined.


class Confidence:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        decades = log10(relevance.corpus.size)
        off_topic = relevance.encoder.files.profile.off_topic if relevance.encoder else 0
        growth = CHANCE_LIKENESS_PER_DECADE * min(decades, CHANCE_DECADES)
        chance_likeness = OFF_TOPIC_SHARE * off_topic + growth
        self.chance = CHANCE_WORDS + relevance.trust * chance_likeness
        self._bar = (
            relevance.blend(BAR + chance_likeness, BAR_WITHOUT_ENCODER)
            + relevance.whole.handicap
            + BAR_PER_FURTHER_DECADE * max(decades - CHANCE_DECADES, 0)
        )
        self._detours: list[float] = []
        self._verdicts: list[bool] = []

    def is_on_topic(self) -> bool:
        """An encoder finds gibberish a little like every memory, so gibberish needs more."""
        words = (term.source for term in self._relevance.whole.words.asked)
        is_readable = any(not word.isascii() or self._relevance.is_word(word) for word in words)
        least = self.chance if is_readable or not self._relevance.encoder else 2 * self.chance
        return any(
            score >= self._bar or self._relevance.of_whole(doc) >= least
            for doc, score in self._relevance.candidates.items()
        )

    def is_likely(self, doc: int) -> bool:
        """Ask about the best hits first. If the very best is in doubt, so are the rest."""
        self._verdicts.append(all(self._verdicts[:1]) and self.lead(doc) >= 0)
        return self._verdicts[-1]

    def lead(self, doc: int) -> float:
        """How far a hit is above the bar for a likely answer."""
        lead, part = self._relevance.of(doc) - self._bar, self._relevance.best_part(doc)
        if not part.is_asked or not (missing := part.words.missing(doc)):
            return lead
        if names := {term.source for term in missing if _is_name(term, part.text)}:
            text = self._relevance.corpus[doc].record.text
            lead -= MISSING_NAME + (OTHER_NAME if _has_other_name(text, part.text, names) else 0)
        if not DETOUR * LOWEST_DETOUR < lead < SAFE_LEAD:
            return lead
        if len(self._detours) == MOST_EXAMINED:
            return lead - DETOUR * max(0, *self._detours)
        self._detours.append(max(self._detour(part, doc, missing), LOWEST_DETOUR))
        return lead - DETOUR * self._detours[-1]

    def _detour(self, part: Part, doc: int, missing: Sequence[Term]) -> float:
        """How much closer the hit comes when the words that it lacks leave the question.

        If they only reword the hit, it comes no closer. If they name another thing, it does.
        """
        encoder = self._relevance.encoder
        if encoder is None or part.meaning is None:
            return 0.0
        rest = part.encode(encoder, without=missing)
        closest = max(part.meaning.chunk_likenesses(doc, rest), default=0.0)
        return self._relevance.trust * (max(closest, 0) - part.meaning.likeness(doc))


def _is_name(term: Term, text: str) -> bool:
    """It has a capital letter, and not just because it opens the text."""
    word = term.source
    opens = word.istitle() and text.startswith(word)
    return word.isascii() and word != word.lower() and not opens


def _has_other_name(text: str, question: str, names: Collection[str]) -> bool:
    """As "an MCP server" has, where the question says "an LSP server"."""
    nouns = {noun.key for name, noun in _word_pairs(question) if name.source in names}
    return any(
        noun.key in nouns and _is_name(name, text) and name.source not in question
        for name, noun in _word_pairs(text[:CHUNK_BYTES])
    )


def _word_pairs(text: str) -> Iterator[tuple[Term, Term]]:
    pairs = pairwise(term for term in terms(text) if not term.whole)
    return ((first, second) for first, second in pairs if f"{first.source} {second.source}" in text)
