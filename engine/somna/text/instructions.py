"""Pick out, from what a user typed, the sentences that are meant to hold from now on."""

import re
from collections.abc import Iterator

SHORTEST_WORDS = 3
LONGEST_CHARACTERS = 300
LONGEST_PROMPT = 4000  # Beyond this, most of it was pasted.

# What a host wraps in tags, the name of a slash command, and Somna's own block and lines.
_NOT_THE_USERS = (
    r"<!-- somna:begin.*?(?:somna:end -->|\Z)|<([a-z]+[-_][\w-]++)[^<>]*>.*?(?:</\1>|\Z)"
    r"|^(?:[^\n]*\[\d[0-9a-z]{9}\]|Last session:|Themes:)[^\n]*|\A\s*/[\w:-]+(?!\S)"
)
_PASTED = r"(?:```|~~~).*?(?:```|~~~|\Z)|^(?:[ ]*>|[ ]{4}|\t)[^\n]*"  # Code and quotations.
_WRAPPED = re.compile(r"(?m)(^.{55,}[\w,])\n(?=[a-z`])")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+|\n|(?:;|, and|, but) (?=(?:always|never) )"
)
_FILLER = re.compile(
    r"(?i)(?:[-*•]\s+|\d+[.)]\s+)?"
    r"(?:(?:ok(?:ay)?|no|yes|also|and|but|so|oh|please|btw|by the way|fyi|note|important)"
    r"\b[\s,:!-]*)*"
)
_TO_REMEMBER = re.compile(r"(?i)(?:remember|keep in mind|don['’]?t forget)(?: that |[:,] *)")
# After `always` or `never`, only the plain form of a verb that one does on purpose gives an order.
_STANDING = re.compile(
    r"""(?ix)
    (?:(?:in|for)\s+this\s+(?:project|repo(?:sitory)?|codebase),?\s+)?
    (?: (?:we\s+|(?:you|we)\s+(?:should|must)\s+|make\s+sure\s+(?:to|you)\s+)?(?:always|never)\s+
        (?!(?:\w+[^eb]ed|\w{3,}ing|\w+[^su]s|mind|been|seen?|saw|got|get|had|have|heard|thought|said
            |told|knew|ran|seem|forget|end|the)\b)
      | use\s[^,]+,\s+never\s
      | (?:do\s+not|don['’]?t)\s+ever\s
      | we(?:['’]ve|\s+have)?\s+(?:decided|agreed|settled\s+on|standardi[sz]ed\s+on)\s
      | (?:from\s+now\s+on|going\s+forward|in\s+(?:the\s+)?future|as\s+a\s+rule)\b
      | (?:our\s+(?:rule|policy|convention)|the\s+convention)\s+(?:here\s+)?is\s
      | I\s+(?:always\s+)?prefer\s
    )
    | (?!I\b|it\b|this\b).*\b(?:from\s+now\s+on|going\s+forward)\W*$"""
)
# Sentences that are temporary, or that depend on the conversation.
_PASSING = re.compile(
    r"(?i)[?:]$|\b(?:for now|right now|today|yesterday|just this once|option \w\b"
    r"|this (?:time|task|session|PR)\b|(?:that|this|first|second|last) (?:one|again|way)\b"
    r"|(?:do|with|prefer|use) (?:that|this|it)\W*$)"
)


def users_part(prompt: str) -> str:
    """What the user typed or pasted."""
    return re.sub(_NOT_THE_USERS, "\n", prompt, flags=re.S | re.M).strip()


def own_words(prompt: str) -> str:
    """What the user typed."""
    return re.sub(f"{_NOT_THE_USERS}|{_PASTED}", "\n", prompt, flags=re.S | re.M).strip()


def sentences_in(words: str) -> Iterator[tuple[str, str | None]]:
    """Each sentence, with the instruction that it gives, if any."""
    for sentence in filter(
        None, map(str.strip, _SENTENCE_END.split(_WRAPPED.sub(r"\1 ", words[:LONGEST_PROMPT])))
    ):
        yield sentence, _instruction(sentence) if len(words) <= LONGEST_PROMPT else None


def _instruction(sentence: str) -> str | None:
    plain = _FILLER.sub("", re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", sentence), count=1)
    asked = _TO_REMEMBER.match(plain)
    body = plain[asked.end() :] if asked else plain[:1].upper() + plain[1:]
    fits = len(body.split()) >= SHORTEST_WORDS and len(body) <= LONGEST_CHARACTERS
    return (
        body if (asked or _STANDING.match(plain)) and fits and not _PASSING.search(body) else None
    )


def kind_of(instruction: str) -> str:
    if re.search(r"(?i)\b(?:decided|agreed|settled)\b", instruction):
        return "decision"
    return "preference" if re.match(r"I\b", instruction) else "convention"
