"""Cut a long question, such as a whole prompt, into parts to search for separately.

A prompt holds a task, side orders and pasted output. Any one sentence, or one line of the output,
may be what a memory is about.
"""

import heapq
import re
from collections.abc import Callable
from itertools import groupby

from somna.api.limits import QUESTION_CHARACTERS
from somna.text.chunks import sentences
from somna.text.stopwords import STOPWORDS

SENTENCES_AT_EACH_END = 4
MOST_FROM_THE_MIDDLE = 4
MOST_WEIGHED = 1000
MOST_LOG_LINES = 4
FEWEST_LOG_WORDS = 3
PART_CHARACTERS = 400
GIST_LOG_CHARACTERS = 500
PLAIN_SHARE = 0.6  # Of the words on a line that a person wrote.

_PLAIN_WORD = r"""[("']?[^\W\d_]+(?:['’-][^\W\d_]+)*[)"']?[.,:;?!。，？]*"""
_QUESTION_MARKS = ("?", "？", "؟")
_TROUBLE = r"(?i)error|fail|warn|panic|exception|fatal|cannot|unable|denied|missing|expected|not "


def parts_of(question: str, promise: Callable[[str], float]) -> dict[str, bool]:
    """Each part, with whether it is what is asked: a question, or the only sentence.

    The first is the gist of the whole. A single sentence has no other parts. From the middle of a
    long prompt, only the sentences of most `promise` are taken.
    """
    if len(sentences(question.strip())) < 2:
        return {question[:QUESTION_CHARACTERS]: True}
    prose, log = _split(question)
    trouble = [line for line in log if re.search(_TROUBLE, line)]
    said = [each.strip()[:PART_CHARACTERS] for paragraph in prose for each in sentences(paragraph)]
    inner = slice(SENTENCES_AT_EACH_END, -SENTENCES_AT_EACH_END)
    middle = heapq.nlargest(MOST_FROM_THE_MIDDLE, said[inner][:MOST_WEIGHED], promise)
    del said[inner]
    gist = f"{' '.join(said)}\n{' '.join(trouble or log)[:GIST_LOG_CHARACTERS]}".strip()
    pasted = heapq.nlargest(MOST_LOG_LINES, trouble, len)
    parts = dict.fromkeys([gist or question[:GIST_LOG_CHARACTERS], *pasted], False)
    return parts | {
        each: len(said) == 1 or each.endswith(_QUESTION_MARKS) for each in said + middle
    }


def _split(question: str) -> tuple[list[str], list[str]]:
    """The paragraphs that a person wrote, and the pasted lines that differ in more than numbers."""
    prose: list[str] = []
    log: dict[tuple[str, ...], str] = {}
    every = [line for line in question.splitlines() if line.strip()]
    ends = {*every[:1], *every[-1:]}
    for is_prose, lines in groupby(every, lambda line: _is_prose(line, is_end=line in ends)):
        if is_prose:
            prose.append(" ".join(lines))
        for line in () if is_prose else lines:
            words = tuple(re.findall(r"[^\W\d_]{2,}", line[:PART_CHARACTERS]))
            if len(words) >= FEWEST_LOG_WORDS:
                log.setdefault(words, " ".join(line.split())[:PART_CHARACTERS])
    return prose, list(log.values())


def _is_prose(line: str, *, is_end: bool = False) -> bool:
    """It is mostly plain words. In the middle of a prompt, it must have a function word too."""
    words = line.split()
    plain = [word for word in words if re.fullmatch(_PLAIN_WORD, word)]
    if line[0] in " \t$>" or len(plain) < PLAIN_SHARE * len(words):
        return is_end and line.rstrip().endswith(_QUESTION_MARKS)
    return is_end or not line.isascii() or any(w.lower().strip(".,?!") in STOPWORDS for w in plain)
