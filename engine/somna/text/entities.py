"""Find the things that a text names. Memories that name the same thing are neighbours."""

import re

from somna.text.stopwords import STOPWORDS
from somna.text.terms import identifier_key

MOST_ENTITIES = 64

_NAME = re.compile(r"[^\W\d_]\w*(?:[./:-]\w+)*", re.ASCII)
_CODE_SHAPE = re.compile(r"[a-z][A-Z]|[A-Za-z\d][_./:-][A-Za-z]|[A-Za-z]\d|^[A-Z]{2,}")


def entities(text: str) -> dict[str, str]:
    """Map the key of each identifier, path, acronym and capitalised name to its spelling."""
    found: dict[str, str] = {}
    for match in _NAME.finditer(text):
        name = match[0]
        if len(name) > 1 and name.lower() not in STOPWORDS:
            if name[0].isupper() or _CODE_SHAPE.search(name):
                found.setdefault(identifier_key(name), name)
            if len(found) == MOST_ENTITIES:
                break
    return found
