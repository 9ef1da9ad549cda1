"""Find the memories that a user's prompt needs, and note the standing instructions in it."""

from collections.abc import Iterable

from somna.api.reads import Recall
from somna.api.results import Hit
from somna.places.rules import Audience
from somna.reading import lookup
from somna.reading.view import View
from somna.store.notebook import Notebook
from somna.text.inert import excerpt
from somna.text.instructions import instructions_in, own_words, sentences_in, telling, users_part
from somna.text.secrets import find_secret, is_like_a_secret
from somna.truth.catching_up import catch_up
from somna.workspace import Workspace

MOST_ANSWERS = 3
COMMITS_PER_PROMPT = 10
BEST_SHARE = 0.8  # What scores less than this share of the best answer is not worth the tokens.
TOPIC_CHARACTERS = 140


def answers(ws: Workspace, typed: str, audience: Audience) -> list[Hit]:
    """Only what is likely to matter, with the other side of any conflict."""
    from somna.recall.search import recall

    if not telling(question := users_part(typed)):
        return []
    catch_up(ws, COMMITS_PER_PROMPT)  # The encoder is loaded here anyway.
    hits = [
        hit for hit in recall(ws, Recall(question, MOST_ANSWERS)).hits if not hit.memory.unvetted
    ]
    likely = [
        hit.memory for hit in hits if not hit.weak and hit.score >= BEST_SHARE * hits[0].score
    ]
    stored = lookup.with_ids(ws.view, [memory.id for memory in likely if memory.rule_line])
    likely = [
        m for m in likely if m.stale or not (m.id in stored and audience.has_loaded(stored[m.id]))
    ]
    wanted = {memory_id for memory in likely for memory_id in (memory.id, *memory.conflicts)}
    return [hit for hit in hits if hit.memory.id in wanted]


def note_correction(notebook: Notebook, session: str, typed: str) -> None:
    """A memory that the agent has just relied on may have misled it."""
    if cited := notebook.notes(session, "just cited"):
        from somna.history.stretches import is_correction

        for memory_id in cited if is_correction(typed) else ():
            notebook.mark(session, memory_id, "corrected")
        notebook.strike(session, "just cited")


def take_notes(view: View, notebook: Notebook, session: str, typed: Iterable[str]) -> None:
    """An instruction stays out of the topic, which agents are told before anyone approves it."""
    for prompt in typed if view.stores("project") else ():
        sentences = list(sentences_in(words := own_words(prompt)))
        found = instructions_in(words)
        rest = " ".join(sentence for sentence, instruction in sentences if not instruction)
        topic = excerpt(rest, TOPIC_CHARACTERS)
        is_topic = not notebook.notes(session, "topic") and telling(topic)
        if (found or is_topic) and not (find_secret(prompt) or is_like_a_secret(prompt)):
            for instruction in found:
                notebook.note(session, "instruction", instruction, view.now)
            if is_topic:
                notebook.note(session, "topic", topic, view.now)
