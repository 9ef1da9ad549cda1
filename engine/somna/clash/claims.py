"""Read a text as claims: for each sentence its words, its subject, and what it denies.

There is no parser. Word order and the closed classes of `lexicon` are enough for the short,
plain statements that memories are. Of other languages than English, only the words are read.
"""

import re
from functools import cached_property
from itertools import dropwhile, pairwise

from somna.clash import grammar, lexicon
from somna.clash.grammar import Denial
from somna.clash.words import Word, parts_of, read_words
from somna.text.scripts import latin_share
from somna.text.stopwords import FOREIGN_STOPWORDS, STOPWORDS

LONGEST_TEXT = 1000  # A longer text is a document, not a statement.
MOST_SENTENCES = 6
SETTING_WORDS = 3


_SENTENCE_END = re.compile(
    r"(?<=[^\s.][.!?])\s+(?![a-z])|(?<=[。！])|; (?=(?:\w+ ){2})|\n\s*(?:[-*] )?"
)
_LISTING = re.compile(r"(?i)(?:[^su]s|never|not|avoid|always|do|also)\W*$")
_NEWS = re.compile(r"no longer|(?:took|taken) over|shut down|left [A-Z]|w(?:as|ere) deleted")
_REASON = re.compile(r"(?i)\b(?:because|so that|(?<=, )(?:since|so|as))\b[^;]*")
_CONTRACTION = re.compile(r"(?i)\b(?:can't|cannot|won't)\b|n't\b|'(?:s|re|ve|ll|d|m)\b")


class Claim:
    """One sentence. Most are never compared closely, so the grammar is read lazily."""

    def __init__(self, sentence: str) -> None:
        self.words = words = read_words(sentence)
        self.order = [word.key for word in words]
        keys = [word.key for word in words if word.is_content]
        keys += [part for word in words if word.role == "name" for part in parts_of(word.text)]
        self.keys = dict.fromkeys(keys).keys()  # Half the size of a set, and a dream holds many.
        lows = {word.low for word in words if word.role != "name"}
        self.announces_change = not lexicon.NEWS.isdisjoint(lows) or bool(_NEWS.search(sentence))
        is_foreign = 2 * len(lows & FOREIGN_STOPWORDS) > len(lows & STOPWORDS)
        self.english = not is_foreign and (sentence.isascii() or latin_share(sentence) > 0.5)

    @cached_property
    def verb(self) -> int:
        return grammar.find_verb(self.words) if self.english else -1

    @cached_property
    def subject(self) -> list[Word]:
        return [word for word in self.words[: max(self.verb, 0)] if word.is_content]

    @property
    def condition(self) -> list[Word]:
        return list(dropwhile(lambda word: word.low not in lexicon.SUBORDINATORS, self.words))

    @property
    def is_statement(self) -> bool:
        return self.verb >= 0 and self.words[0].low not in lexicon.PRONOUNS | {"if", "otherwise"}

    @cached_property
    def values(self) -> list[Word]:
        return [word for word in self.words if word.quantity and word.text not in self.labels]

    @cached_property
    def labels(self) -> list[str]:
        """Numbers that name a thing, as in "ticket 17" and "database 0 holds"."""
        return [
            word.text
            for at, (before, word) in enumerate(pairwise(self.words), 1)
            if word.quantity
            if (at < self.verb and before.is_content)
            or (before.key in lexicon.LABELS and word.quantity.dimension == "number")
        ]

    @cached_property
    def is_past(self) -> bool:
        return grammar.is_past(self.words, self.verb)

    @cached_property
    def denials(self) -> list[Denial]:
        return grammar.denials(self.words, self.verb)

    @property
    def has_denying_word(self) -> bool:
        """Even one whose scope was not understood."""
        return any(
            word.low in lexicon.NEGATORS or word.low in lexicon.DENIALS for word in self.words
        )

    @cached_property
    def denied(self) -> set[str]:
        return {key for denial in self.denials for key in denial.keys}


def claims_in(text: str) -> list[Claim]:
    if len(text) > LONGEST_TEXT or "```" in text:
        return []
    text = _CONTRACTION.sub(_spell_out, text.replace("\u2019", "'"))
    sentences = [s for s in _SENTENCE_END.split(text) if s.strip() and s[-1] != "?"]
    if len(sentences) > MOST_SENTENCES:
        return []
    stated = [each for each in sentences if len(sentences) == 1 or each[-1] != "!"]
    claims = (Claim(_REASON.sub("", sentence)) for sentence in stated)
    return [claim for claim in claims if claim.keys]


def shared_lead_in(first: str, second: str) -> str:
    """What both texts have before a colon, unless it names a setting, as in "Port: 80"."""
    for end in reversed(list(re.finditer(r"(?::\**|\*\*)\s", first[:LONGEST_TEXT]))):
        if second.startswith(lead := first[: end.end()]):
            parts = lead, first[len(lead) :], second[len(lead) :]
            is_setting = all(len(part.split()) <= SETTING_WORDS for part in parts)
            return "" if is_setting and not _LISTING.search(lead) else lead
    return ""


def opens_a_list(lead_in: str) -> bool:
    """As against a label such as "Note:" or "Code style:"."""
    words = lead_in.lower().split()
    is_phrase = len(words) > 2 or not lexicon.PREPOSITIONS.isdisjoint(words) or lead_in[:2] == "**"
    return is_phrase or bool(_LISTING.search(lead_in))


def _spell_out(contraction: re.Match[str]) -> str:
    spelled = contraction[0].lower()
    return "" if spelled[-1] != "t" else " not" if spelled == "n't" else "can not"
