"""The memories that bear on one shell command, or on its error. No encoder is loaded for these."""

import re
from collections.abc import Iterator

from somna.reading.view import Located, View
from somna.store import catalog, word_index
from somna.text.chunks import sentences
from somna.text.instructions import telling
from somna.text.shell import commands_in
from somna.text.terms import terms

MOST_COMMANDS = 8
MOST_CANDIDATES = 300
MOST_GIVEN = 2
PHRASE_WORDS = 4  # So many of an error's words in a row are a quotation of it.
FEWEST_WORDS = 3  # These are enough if they are a whole clause.
RAREST = 3  # An error's code in more memories than this tells little.

_SPANS = r"`[^`\n]+`(?:,? (?:or |and |nor )?`[^`\n]+`)*"
_FORBIDDEN = (
    r"(?i)(?:\b(?:never|don['’]t|do not|must not|avoid|instead of|rather than)|(?:, |\()not)"
    r"[* ]+(?:(?:ever|directly|run|running|use|using|call|invoke|execute|plain|bare|a|the) +)*"
    rf"({_SPANS}|[\w./-]*\w(?: [\w./=-]*\w){{0,3}}?"
    r"(?=[,;:)!]|\.(?!\w)|$| (?:here|in|on|for|directly)\b))"
)
_NEEDS = (
    r"(?i)\b(?:before|after) (?:running |you run )?`([^`\n]+)`"
    r"|`([^`\n]+)` (?:needs|requires|fails|hangs|breaks|deletes|wipes|must|only works|does not)\b"
)
_BETWEEN_PHRASES = r"""[^\s/]{0,200}/\S*|\b\d+\b|[`"“”:;,()\[\]\n]|\. """
_UNLESS = r"(?i)\bwithout `([^`\n]+)`"
_CODE = r"\b(?:E[A-Z]{4,}|[A-Z]{1,3}\d{3,5}|ERR_[A-Z_]+)\b(?<!ERROR)(?<!ERRORS)"


def on_command(view: View, line: str) -> list[Located]:
    """Those that forbid a command of the line, or say what it needs."""
    commands = commands_in(line)[:MOST_COMMANDS]
    keys = {term.key for words in commands for term in terms(words[0])}
    found = (m for m in _holding(view, keys) if any(_is_about(m.record.text, c) for c in commands))
    return _current(view, list(found))


def on_error(view: View, error: str) -> list[Located]:
    """Those that quote the error, or name its code."""
    phrases = {phrase for line in error.splitlines() for phrase in _phrases(line)}
    keys = {max((term.key for term in terms(phrase)), key=len) for phrase in phrases}
    found = [m for m in _holding(view, keys) if not phrases.isdisjoint(_phrases(m.record.text))]
    for code in dict.fromkeys(re.findall(_CODE, error)):
        naming = [m for m in _holding(view, {next(terms(code)).key}) if code in m.record.text]
        found += naming if len(naming) <= RAREST else []
    return _current(view, found)


def _phrases(text: str) -> Iterator[str]:
    """Runs of words between paths and numbers: the short ones whole, and each stretch of others."""
    for clause in re.split(_BETWEEN_PHRASES, text.casefold()):
        words = re.findall(r"[\w'.-]*\w", clause)
        for start in range(max(len(words) - PHRASE_WORDS, 0) + 1):
            run = words[start : start + PHRASE_WORDS]
            if len(run) >= FEWEST_WORDS and len(telling(phrase := " ".join(run))) > 1:
                yield phrase


def _is_about(text: str, command: list[str]) -> bool:
    for sentence in sentences(text):
        if any(set(span.split()) <= set(command) for span in re.findall(_UNLESS, sentence)):
            continue
        forbidden = re.findall(_FORBIDDEN, sentence.strip())
        named = [each for said in forbidden for each in re.findall(r"`([^`]+)`", said) or [said]]
        named += [span for pair in re.findall(_NEEDS, sentence) for span in pair if " " in span]
        if any(_runs(command, words) for words in map(str.split, named) if words):
            return True
    return False


def _runs(command: list[str], named: list[str]) -> bool:
    """It begins with the named words, and has the named flags anywhere."""
    plain, start = ([word for word in each if word[0] != "-"] for each in (named, command))
    return start[: len(plain)] == plain != [] and set(named) <= set(command)


def _holding(view: View, keys: set[str]) -> list[Located]:
    return [
        Located(store, record)
        for store in view.stores()
        for record in catalog.by_keys(
            store.db,
            {k for key in keys for k in word_index.latest_holders(store.db, key, MOST_CANDIDATES)},
        ).values()
    ]


def _current(view: View, memories: list[Located]) -> list[Located]:
    unique = {memory.record.id: memory for memory in memories}.values()
    live = [memory for memory in unique if view.state(memory.record) in ("live", "dormant")]
    return sorted(live, key=lambda memory: memory.record.rank, reverse=True)[:MOST_GIVEN]
