"""Check that what is distilled was really said, and by someone whose words count."""

from somna.errors import bad_field
from somna.history import excluding
from somna.history import index as history_file
from somna.history.searching import Question
from somna.history.threads import thread_of
from somna.history.wording import letters, prose
from somna.text.instructions import own_words
from somna.workspace import Workspace

FEWEST_WORDS = 4
RULES = ("convention", "preference")


def checked_ref(
    ws: Workspace, passage: str, quotation: str, kind: str | None, *, by_model: bool = False
) -> str:
    """Tools' output never counts. A rule must come from the user or a commit, not the agent."""
    ref, wanted = excluding.spelled(passage) or "", letters(quotation)
    if (ws.is_agent or by_model) and len(wanted.split()) < FEWEST_WORDS:
        raise bad_field("invalid_input", "quotation", f"needs at least {FEWEST_WORDS} words.")
    where, parameters = excluding.condition(ref)
    with history_file.opened(ws.project) as index:
        first = index.select(where, parameters, "entries.id LIMIT 1") if ":" in ref else []
        if not first:
            raise bad_field("not_found", "passage", "is no `ref` of this project's history.")
        if not wanted:  # A person needs none.
            return ref
        thread = thread_of(index, first[0], Question(index, "").rarity)
    speakers = ("typed", "commit") if kind in RULES else ("typed", "commit", "answer")
    for said in (said for turn in thread for said in turn if said.kind in speakers):
        words = own_words(said.text) if said.kind == "typed" else said.text
        if wanted in letters(words) or wanted in letters(prose(words)):
            return ref
    whose = "the user or a commit says" if kind in RULES else "is said"
    raise bad_field("refused", "quotation", f"is not what {whose} at {ref}. Copy it exactly.")
