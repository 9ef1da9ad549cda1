"""Tell English from other languages, well enough to choose an encoder."""

import re

from somna.text.scripts import latin_share
from somna.text.stopwords import FOREIGN_STOPWORDS, STOPWORDS

READ_CHARACTERS = 400


def is_english(text: str) -> bool:
    """True unless its letters or its function words say otherwise. Code counts as English."""
    start = re.sub(r"`[^`]*`", " ", text[:READ_CHARACTERS]).lower()
    words = set(re.findall(r"(?<![\w./-])[^\W\d_]+(?![\w/-]|\.\w)", start))
    foreign = len(words & FOREIGN_STOPWORDS)
    return latin_share(start) > 0.7 and (foreign < 2 or 2 * foreign <= len(words & STOPWORDS))
