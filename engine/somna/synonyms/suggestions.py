"""Find words that may be synonyms, in a store's own vocabulary and its confirmed questions."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from somna.api.results import Suggestion, SuggestionsResult
from somna.api.synonyms import SuggestSynonyms
from somna.clash.lexicon import LIGHT
from somna.clash.quantities import is_quantity
from somna.reading.selection import Selection
from somna.recall.synonyms import all_tables
from somna.synonyms.editing import confirmed_questions
from somna.text.inert import excerpt
from somna.text.stopwords import STOPWORDS
from somna.text.terms import terms
from somna.text.thesaurus import keys_of
from somna.workspace import Workspace

MOST_MEMORIES = 5000
MOST_WORDS = 1500
ALIKE = 0.25  # How much more alike two words are than the usual pair.
ALIKE_IN_AN_ANSWER = 0.4


def suggest_synonyms(ws: Workspace, request: SuggestSynonyms) -> SuggestionsResult:
    newest = (r for s in ws.stores() for r in Selection(ws.view).newest(s.db, MOST_MEMORIES))
    texts, tables = [record.text for record in newest], all_tables(ws)
    seen: set[frozenset[tuple[str, ...]]] = set()

    def is_news(found: Suggestion) -> bool:
        first, second = map(keys_of, found.words)
        known = (other.keys for table in tables for _, other in table.alternatives(first))
        is_new = first != second and second not in known and frozenset((first, second)) not in seen
        seen.add(frozenset((first, second)))
        return is_new

    found = chain(_from_questions(ws), _abbreviations(texts), _by_meaning(ws, texts))
    return SuggestionsResult(suggestions=list(islice(filter(is_news, found), request.limit)))


def _from_questions(ws: Workspace) -> Iterator[Suggestion]:
    """A word that was asked for and is not in the answer, with the answer's closest."""
    encoder = ws.model.encoder()
    for question, record in confirmed_questions(ws.view) if encoder else ():
        asked, held = _words(question), _words(record.text)
        unmet = [word for key, word in asked.items() if key not in held]
        spare = [word for key, word in held.items() if key not in asked][:60]
        if encoder and unmet and spare:
            vector = {word: encoder.encode_question(word) for word in (*unmet, *spare)}
            cosine, *pair = max((float(vector[a] @ vector[b]), a, b) for a in unmet for b in spare)
            if encoder.files.profile.likeness(cosine) >= ALIKE_IN_AN_ANSWER:
                reason = f'{record.id} answered "{excerpt(question, 60)}".'
                yield Suggestion(words=[str(word) for word in pair], reason=reason)


def _abbreviations(texts: Sequence[str]) -> Iterator[Suggestion]:
    """One of two letters fits many phrases by chance, so a text must spell it out."""
    acronyms = {found for text in texts for found in re.findall(r"\b([A-Z]{2,5})s?\b", text)}
    counts: Counter[tuple[str, str]] = Counter()
    for text in texts:
        for run in re.findall(r"(?<![A-Za-z])[A-Za-z]+(?:[ -][A-Za-z]+)+", text):
            words = re.split("[ -]", run)
            for start, length in ((s, n) for s in range(len(words)) for n in range(2, 6)):
                phrase = words[start : start + length]
                short = "".join(word[0] for word in phrase).upper()
                is_plain = not any(w.lower() in STOPWORDS or w.isupper() for w in phrase)
                if short in acronyms and len(phrase) == length and is_plain:
                    spelled = " ".join(phrase).lower()
                    is_glossed = f"({short}" in text or f"{short} (" in text
                    counts[short, spelled] += 2 if is_glossed else length > 2
    best: dict[str, str] = {}
    for (short, spelled), count in counts.most_common():
        if count >= (1 if len(short) > 2 else 2) and best.setdefault(short, spelled) == spelled:
            yield Suggestion(words=[short, spelled], reason="One is the other's initials.")


def _by_meaning(ws: Workspace, texts: Sequence[str]) -> Iterator[Suggestion]:
    if (encoder := ws.model.encoder()) is None:
        return
    import numpy as np

    holders: dict[str, set[int]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for number, text in enumerate(texts):
        for key, word in _words(text).items():
            holders[spellings.setdefault(key, word)].add(number)
    words = heapq.nlargest(MOST_WORDS, filter(encoder.knows, holders), lambda w: len(holders[w]))
    encoded = b"".join(encoder.encode_passages(words, ws.progress("Comparing words")))
    vectors = np.frombuffer(encoded, "<f4").reshape(-1, encoder.files.profile.dimensions)
    alike = encoder.files.profile.likeness(vectors @ vectors.T)
    pairs = np.argwhere(np.triu(alike >= np.median(alike) + ALIKE, 1)).tolist() if words else []
    for one, other in sorted(pairs, key=lambda at: -alike[*at]):
        first, second = words[one], words[other]
        # Words that stand together, like latitude and longitude, are told apart on purpose.
        is_contrast = not holders[first].isdisjoint(holders[second])
        if not (
            is_contrast or first[0] == second[0] or first[:-1] in second or second[:-1] in first
        ):
            reason = f"The encoder finds them alike ({alike[one, other]:.2f})."
            yield Suggestion(words=[first, second], reason=reason)


def _words(text: str) -> dict[str, str]:
    """Plain ones. Two names, or two numbers, are alike to an encoder and never mean the same."""
    found = (t for t in terms(text) if not t.whole and len(t.word) > 2 and t.source.islower())
    return {
        term.key: term.word
        for term in found
        if term.word.isalpha() and term.word not in LIGHT and not is_quantity(term.word)
    }
