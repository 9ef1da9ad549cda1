"""What differs between writing systems: folding, stemming, and scripts without spaces."""

import threading
import unicodedata
from functools import lru_cache

import Stemmer

# Regular-expression ranges.
IDEOGRAPHS = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
UNSPACED = (
    IDEOGRAPHS
    + "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"  # kana
    + "\uac00-\ud7a3"  # Hangul, whose particles are written on to the word
    + "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
)
# Vowel signs and accents, which `\w` does not count as part of a word.
MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0df3"

_STEMMER_RANGES = (
    (0x0000, 0x024F, "english"),
    (0x0370, 0x03FF, "greek"),
    (0x0400, 0x04FF, "russian"),
    (0x0900, 0x097F, "hindi"),
    (0x0B80, 0x0BFF, "tamil"),
)
_LETTER_FOLDS = str.maketrans(
    {
        **dict(zip("\u0131øłđ", "iold", strict=True)),
        "æ": "ae",
        "œ": "oe",
        "\u0640": None,  # tatweel
        "\u0671": "\u0627",  # alef wasla to alef
        "\u0649": "\u064a",  # alef maksura to yeh
        "\u06cc": "\u064a",  # Persian yeh
        "\u06a9": "\u0643",  # Persian kaf
        "\u0629": "\u0647",  # teh marbuta to heh
        **{chr(zero + n): str(n) for zero in (0x0660, 0x06F0) for n in range(10)},
    }
)
_ARABIC_PREFIXES = ("وال", "بال", "كال", "فال", "ولل", "لل", "ال", "و")
_ARABIC_SUFFIXES = ("ها", "ان", "ات", "ون", "ين", "يه", "هم", "نا", "ه", "ي")
_SHORTEST_ARABIC_STEM = 3
_FIRST_INDIC = "\u0900"
_LAST_LATIN = "\u024f"

_per_thread = threading.local()  # A Snowball stemmer must not be shared between threads.


def fold(word: str) -> str:
    """Remove case, accents and spelling variants of one letter."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold())
    # From the Indic scripts on, a combining mark is a vowel and not an accent.
    bare = "".join(c for c in letters if c >= _FIRST_INDIC or not unicodedata.combining(c))
    return unicodedata.normalize("NFC", bare).translate(_LETTER_FOLDS)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Reduce a word to the folded form that its inflections share."""
    folded = fold(word)
    if not folded:
        return word
    first = ord(folded[0])
    if 0x0600 <= first <= 0x06FF:
        return _stem_arabic(folded)
    for low, high, language in _STEMMER_RANGES:
        if low <= first <= high:
            # Russian endings are told apart by the breve that folding removes.
            return fold(_snowball(language, word.lower() if language == "russian" else folded))
    return folded


def _snowball(language: str, word: str) -> str:
    stemmers = vars(_per_thread)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)
    return str(stemmers[language].stemWord(word)) or word


def _stem_arabic(word: str) -> str:
    """Strip the article, conjunctions and common endings, leaving the root pattern alone."""
    for prefix in _ARABIC_PREFIXES:
        if word.startswith(prefix) and len(word) - len(prefix) >= _SHORTEST_ARABIC_STEM:
            word = word.removeprefix(prefix)
            break
    for suffix in _ARABIC_SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= _SHORTEST_ARABIC_STEM:
            word = word.removesuffix(suffix)
    return word


def latin_share(text: str) -> float:
    """The share of a text's letters that are Latin; 1 if it has none."""
    letters = [c for c in text if c.isalpha()]
    return sum(c <= _LAST_LATIN for c in letters) / len(letters) if letters else 1.0
