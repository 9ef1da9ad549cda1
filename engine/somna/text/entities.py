"""Find the things that a text names. Memories that name the same thing are neighbours."""

import re

from somna.text.stopwords import STOPWORDS
from somna.text.terms import identifier_key

MOST_ENTITIES = 64

_NAME = r"(?a)[^\W\d_]\w*(?:[./:-]\w+)*"
_CODE_SHAPE = r"[a-z][A-Z]|[A-Za-z\d][_./:-][A-Za-z]|[A-Za-z]\d|^[A-Z]{2,}"


def entities(text: str) -> dict[str, str]:
    """Map the key of each identifier, path, acronym and capitalised name to its spelling."""
    found: dict[str, str] = {}
    for name in re.findall(_NAME, text):
        if (
            len(name) > 1
            and not (name.isalpha() and name.islower())
            and name.lower() not in STOPWORDS
        ):
            if name[0].isupper() or re.search(_CODE_SHAPE, name):
                found.setdefault(identifier_key(name), name)
            if len(found) == MOST_ENTITIES:
                break
    return found
