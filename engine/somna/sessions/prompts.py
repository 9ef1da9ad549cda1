"""What a user's prompt asks for, and what it lays down."""

from collections.abc import Iterable

from somna.api.reads import Recall
from somna.api.results import Memory
from somna.store.notebook import Notebook
from somna.text.inert import excerpt
from somna.text.instructions import instructions_in, own_words
from somna.text.secrets import find_secret
from somna.text.terms import terms
from somna.workspace import Workspace

QUESTION_CHARACTERS = 1000
MOST_ANSWERS = 3
BEST_SHARE = 0.7  # What scores less than this share of the best answer is not worth the tokens.
TOPIC_CHARACTERS = 140


def answers(ws: Workspace, typed: str) -> list[Memory]:
    """Only what is likely to matter, with the other side of any conflict."""
    from somna.recall.search import recall

    question = excerpt(own_words(typed), QUESTION_CHARACTERS)
    if not _says_something(question):
        return []
    hits = recall(ws, Recall(question, MOST_ANSWERS)).hits
    likely = [h.memory for h in hits if not h.weak and h.score >= BEST_SHARE * hits[0].score]
    wanted = {memory_id for memory in likely for memory_id in (memory.id, *memory.conflicts)}
    return [hit.memory for hit in hits if hit.memory.id in wanted]


def take_notes(ws: Workspace, notebook: Notebook, session: str, typed: Iterable[str]) -> None:
    """Of a prompt that may hold a secret, nothing is kept."""
    for prompt in typed if ws.stores("project") else ():
        words = own_words(prompt)
        found = list(instructions_in(words))
        is_topic = not notebook.notes(session, "topic") and _says_something(words[:1000])
        if (found or is_topic) and not find_secret(prompt):
            for instruction in found:
                notebook.note(session, "instruction", instruction, ws.now)
            if is_topic:
                notebook.note(session, "topic", excerpt(words, TOPIC_CHARACTERS), ws.now)


def _says_something(words: str) -> bool:
    """More than `yes`, `go on` or `/clear`, which some memory is bound to hold."""
    return len({term.key for term in terms(words)}) > 1
