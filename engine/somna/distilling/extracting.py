"""Have a model read one stretch, and propose what it can back with a quotation."""

from typing import Literal

import msgspec

from somna.api.quoting import to_distil
from somna.api.results import Stretch
from somna.api.writes import NewMemory
from somna.distilling.model import Form, Line, Model, Text
from somna.errors import SomnaError
from somna.history.evidence import checked_ref
from somna.history.stretches import LONGEST_PROPOSAL
from somna.workspace import Workspace
from somna.writing import gate
from somna.writing.proposing import Offer, propose

_QUOTABLE = ("user", "agent", "commit")
_REFUSALS = ("invalid_input", "not_found", "refused")
_ORDERS = """\
Read this stretch of a software project's history. Find what will matter in later sessions: a \
decision with its reason, a dead end, a gotcha, or a rule that the user gave. Report how the \
matter ended, never an idea that was dropped as if it held. Most stretches hold nothing: skip \
progress notes, and what the code plainly says.

Answer only with JSON: {"memories": [{"quotation": "...", "text": "...", "kind": "..."}]}
- Give at most three memories, and an empty list if there is nothing.
- quotation: 4 to 20 words in a row that back it, copied exactly from what the user, the agent or \
a commit says. A convention or a preference must quote the user or a commit.
- text: one fact that stands alone, in one or two sentences.
- kind: decision, convention, preference, gotcha, command or fact.
"""


class _Claim(msgspec.Struct):
    quotation: Line
    text: Text
    kind: Literal["decision", "convention", "preference", "gotcha", "command", "fact"]


_FORM = Form(_ORDERS, "memories", _Claim, 3)


def extract(ws: Workspace, model: Model, stretch: Stretch) -> list[str]:
    if not any(quote.who in _QUOTABLE for quote in stretch.passage.outcome):
        return []
    claims, ref = model.ask(_FORM, to_distil(stretch)), stretch.passage.ref
    reason = f"{stretch.reason}, read by {model.name}"
    offers = [Offer(c.text.strip(), c.kind, ref, reason) for c in claims if _holds(ws, c, ref)]
    ids = propose(ws, ws.store_for_writing("project"), offers)
    model.dropped += len(claims) - len(ids)
    return ids


def is_storable(text: str) -> bool:
    """Whether a model's text is short, and would pass as the text of `remember`."""
    try:
        gate.admit(NewMemory(text), stored=True)
    except SomnaError:
        return False
    return len(text) <= LONGEST_PROPOSAL


def _holds(ws: Workspace, claim: _Claim, ref: str) -> bool:
    try:
        checked_ref(ws, ref, claim.quotation, claim.kind, by_model=True)
    except SomnaError as error:
        if error.code in _REFUSALS:
            return False
        raise
    return is_storable(claim.text)
