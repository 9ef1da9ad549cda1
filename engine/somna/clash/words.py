"""Split a sentence into words, each with the part that it plays."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from somna.clash import lexicon, quantities
from somna.clash.quantities import Quantity
from somna.text.scripts import MARKS, UNSPACED
from somna.text.stopwords import STOPWORDS
from somna.text.terms import terms
from somna.text.tools import jobs_of

Role = Literal["function", "plain", "name", "value"]

_LETTER = rf"(?:[^\W{UNSPACED}]|[{MARKS}])"
_TOKEN = (
    r"(?:{quantity})|(?:--?|[./~$@]+)?{letter}+(?:[./:-]+{letter}+)*(?:\+\+|#)?|[,;:=(%#`]{more}"
)
_CODE_SHAPE = re.compile(r"\w[_./:]|[a-z][A-Z]|[A-Z]{2}|[A-Za-z]-?\d|\d[A-Za-z]|^[-./~$@]|[+#]$")
_IDENTIFIER = re.compile(r"[_/]|^[a-z]+[A-Z]")  # `get_user` is not `get_users`.
_ADJECTIVE = re.compile(r"(?:ed|ing|ble|less|ive|al|ent|ant|ous|ful|ic|y|slow|fast|safe)$")


class Word(NamedTuple):
    text: str
    low: str
    key: str
    role: Role
    is_content: bool = False
    quantity: Quantity | None = None

    @property
    def is_adjective(self) -> bool:
        return self.role == "plain" and bool(_ADJECTIVE.search(self.low))


@lru_cache(maxsize=2)
def _tokenizer(ascii_only: bool) -> re.Pattern[str]:
    letter, more = (r"\w", "") if ascii_only else (_LETTER, f"|[{UNSPACED}]")
    return re.compile(_TOKEN.format(quantity=quantities.PATTERN, letter=letter, more=more))


def read_words(sentence: str) -> list[Word]:
    found = _tokenizer(sentence.isascii()).findall(sentence)
    tokens = [part for token in found for part in (_parts(token) if "-" in token else (token,))]
    words: list[Word] = []
    at, quoted = 0, False
    while at < len(tokens):
        word, may_count = _classify(tokens[at], quoted, not words)
        length = 1
        if may_count and (read := quantities.read(tokens, at)):
            quantity, length = read
            text = " ".join(tokens[at : at + length]).replace(" %", "%")
            word = Word(text, word.low, "0", "value", False, quantity)
        if word.text == "`":
            quoted = not quoted
        else:
            words.append(word)
        at += length
    return words


def _parts(token: str) -> list[str]:
    """`case-sensitive` is two words, and `eu-west-1` is one."""
    is_prose = re.fullmatch(r"(?:\d+-)?[^\W\d_]+(?:-[^\W\d_]+)*", token) and not jobs_of(token)
    return token.split("-") if is_prose else [token]


@lru_cache(maxsize=1 << 16)
def _classify(token: str, quoted: bool, first: bool) -> tuple[Word, bool]:
    low = token.lower()
    key = low if _IDENTIFIER.search(token) else lexicon.key_of(token)
    closed = (STOPWORDS, lexicon.FINITE, lexicon.PREPOSITIONS, lexicon.CONDITIONS)
    role: Role = "plain"
    if any(low in each for each in closed) or not any(map(str.isalnum, token)):
        is_name = token in ("IT", "US", "GET", "MIT") or (token == "A" and not first)
        role = "name" if is_name else "function"
    elif low in lexicon.LIGHT and not (quoted or (jobs_of(token) and not first)):
        role = "function"
    elif (
        quoted or jobs_of(token) or _CODE_SHAPE.search(token) or (token[0].isupper() and not first)
    ):
        role = "name"
    if low in lexicon.MARKERS:
        role = "function"
    return Word(token, low, key, role, role != "function"), quantities.may_start(token)


@lru_cache(maxsize=1 << 16)
def parts_of(name: str) -> tuple[str, ...]:
    """An identifier also counts by its parts: `MEDIA_ROOT` is the media root."""
    is_compound = not name.isalpha() or _IDENTIFIER.search(name)
    return tuple(term.key for term in terms(name) if not term.whole) if is_compound else ()
