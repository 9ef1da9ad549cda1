"""Let a question use a symbol's new name, which no memory holds."""

import re

from somna.places.finding import anchored
from somna.reading.view import View
from somna.store import catalog, word_index
from somna.text.places import leaf
from somna.text.terms import identifier_key

_IDENTIFIER = re.compile(r"\b\w*(?:[a-z\d][A-Z]|[^\W_]_[^\W_])\w*")


def with_old_names(view: View, question: str) -> str:
    """Anchors are checked only if the question has an identifier that no memory holds."""
    names = set(_IDENTIFIER.findall(question))
    dbs = [store.db for store in view.stores("project") if names and catalog.has_anchors(store.db)]
    unknown = {
        n for db in dbs for n in names if not word_index.latest_holders(db, identifier_key(n), 1)
    }
    if not unknown:
        return question
    old_names = {
        leaf(found.place.symbol): leaf(found.sighting.symbol)
        for _, drifts in anchored(view)
        for found in drifts
        if found.place.symbol and found.sighting.symbol and leaf(found.place.symbol) in unknown
    }
    return _IDENTIFIER.sub(lambda name: old_names.get(name[0], name[0]), question)
