"""Find the memories that a user's prompt needs, and note the standing instructions in it."""

import re
from collections.abc import Iterable

from somna.api.reads import Recall
from somna.api.results import Hit
from somna.places.rules import Audience
from somna.reading import lookup
from somna.reading.view import View
from somna.store.notebook import Notebook
from somna.text.inert import excerpt
from somna.text.instructions import own_words, sentences_in, users_part
from somna.text.secrets import find_secret
from somna.text.terms import terms
from somna.truth.catching_up import catch_up
from somna.workspace import Workspace

MOST_ANSWERS = 3
COMMITS_PER_PROMPT = 10
BEST_SHARE = 0.8  # What scores less than this share of the best answer is not worth the tokens.
TOPIC_CHARACTERS = 140

# The words that drive an agent along, and say nothing of the subject.
_CHATTER = """again ahead all bug change check clear code commit continue done error fine finish fix
go good great issue keep look make next now ok okay please problem proceed push right run same
sound start step stop sure test thank thing try undo update use work wrong yeah yes"""
_CHATTER_KEYS = {term.key for term in terms(_CHATTER)}
# Stricter than the write gate, since nobody asked for this to be kept.
_LIKE_A_SECRET = r"(?i)\b(?:pass(?:word|phrase|wd)|secret|token|api.key|pin)\b.{0,30}?\s\S*\d"


def answers(ws: Workspace, typed: str, audience: Audience) -> list[Hit]:
    """Only what is likely to matter, with the other side of any conflict."""
    from somna.recall.search import recall

    if not _telling(question := users_part(typed)):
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


def take_notes(view: View, notebook: Notebook, session: str, typed: Iterable[str]) -> None:
    """An instruction stays out of the topic, which agents are told before anyone approves it."""
    for prompt in typed if view.stores("project") else ():
        sentences = list(sentences_in(own_words(prompt)))
        found = [instruction for _, instruction in sentences if instruction]
        rest = " ".join(sentence for sentence, instruction in sentences if not instruction)
        topic = excerpt(rest, TOPIC_CHARACTERS)
        is_topic = not notebook.notes(session, "topic") and _telling(topic)
        if (found or is_topic) and not (find_secret(prompt) or re.search(_LIKE_A_SECRET, prompt)):
            for instruction in found:
                notebook.note(session, "instruction", instruction, view.now)
            if is_topic:
                notebook.note(session, "topic", topic, view.now)


def _telling(words: str) -> set[str]:
    return {term.key for term in terms(words)} - _CHATTER_KEYS
