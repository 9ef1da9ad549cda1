"""Pick out, from what a user typed, the sentences that are meant to hold from now on."""

import re
from collections.abc import Iterator

SHORTEST_WORDS = 3
LONGEST_CHARACTERS = 300
LONGEST_PROMPT = 4000  # Beyond this, most of it was pasted.

# Code, quotations, what a host wraps in tags, and Somna's own block and lines.
_BORROWED = re.compile(
    r"<!-- somna:begin.*?(?:somna:end -->|\Z)|(?:```|~~~).*?(?:```|~~~|\Z)"
    r"|<([a-z]+[-_][\w-]+)[^>]*>.*?(?:</\1>|\Z)"
    r"|^(?:[ ]*>|[ ]{4}|\t|[^\n]*\[\d[0-9a-z]{9}\]|Last session:|Themes:)[^\n]*"
    r"|\A\s*/[\w:-]+(?!\S)",
    re.S | re.M,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n")
_FILLER = re.compile(
    r"(?i)(?:[-*•]\s+|\d+[.)]\s+)?"
    r"(?:(?:ok(?:ay)?|no|yes|also|and|but|so|oh|please|btw|by the way|fyi|note|important)"
    r"\b[\s,:!-]*)*"
)
_TO_REMEMBER = re.compile(r"(?i)(?:remember|keep in mind|don'?t forget)(?: that |[:,] *)")
_STANDING = re.compile(
    r"""(?ix)
    (?:(?:in|for)\s+this\s+(?:project|repo(?:sitory)?|codebase),?\s+)?
    (?: (?:(?:you|we)\s+(?:should\s+|must\s+)?|make\s+sure\s+(?:to|you)\s+)?(?:always|never)\s
        (?!mind\b|(?:\w+[^e]ed|been|seen|saw|got|had|heard|thought|said|told|knew|seem|forget|the)\b)
      | (?:do\s+not|don'?t)\s+ever\s
      | we(?:'ve|\s+have)?\s+(?:decided|agreed|settled\s+on|standardi[sz]ed\s+on)\s
      | (?:from\s+now\s+on|going\s+forward|in\s+(?:the\s+)?future|as\s+a\s+rule)\b
      | (?:our|the)\s+(?:convention|rule|policy)\s+(?:here\s+)?is\s
      | I\s+(?:always\s+)?prefer\s
    )
    | .*\b(?:from\s+now\s+on|going\s+forward)\W*$"""
)
_PASSING = re.compile(
    r"(?i)\?$|:$|\b(?:for now|right now|today|this time|just this once|this (?:task|session|PR))\b"
)


def own_words(prompt: str) -> str:
    return _BORROWED.sub("\n", prompt).strip()


def instructions_in(words: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(words) if len(words) <= LONGEST_PROMPT else ():
        plain = sentence.strip().replace("’", "'")
        start = _FILLER.match(plain).end()  # type: ignore[union-attr]
        asked = _TO_REMEMBER.match(plain, start)
        body = sentence.strip()[asked.end() if asked else start :]
        is_standing = asked or _STANDING.match(plain, start)
        fits = len(body.split()) >= SHORTEST_WORDS and len(body) <= LONGEST_CHARACTERS
        if is_standing and fits and not _PASSING.search(body):
            yield body if asked else body[0].upper() + body[1:]


def kind_of(instruction: str) -> str:
    if re.search(r"(?i)\b(?:decided|agreed|settled)\b", instruction):
        return "decision"
    return "preference" if re.match(r"I\b", instruction) else "convention"
