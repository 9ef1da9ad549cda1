"""Pick out, from what a user typed, the sentences that are meant to hold from now on."""

import re
from collections.abc import Iterator
from itertools import takewhile

from somna.text.terms import terms, word_keys

SHORTEST_WORDS = 3
LONGEST_CHARACTERS = 300
LONGEST_REASONED = 600
MOST_REASONS = 3
LONGEST_PROMPT = 4000  # Beyond this, most of it was pasted.

_SOMNAS = (
    r"<!-- somna:begin.*?(?:somna:end -->|\Z)|<somna-history>.*?(?:</somna-history>|\Z)"
    r"|^(?:[^\n]*\[\d[0-9a-z]{9}\]|Last session:|Themes:)[^\n]*"
)
# That, what a host wraps in tags, and the name of a slash command.
_NOT_THE_USERS = rf"{_SOMNAS}|<([a-z]+[-_][\w-]++)[^<>]*>.*?(?:</\1>|\Z)|\A\s*/[\w:-]+(?!\S)"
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
_TO_REMEMBER = re.compile(r"(?i)(?:remember|don['’]?t forget)(?: that |[:,] *)")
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
# A ban or a choice lasts if it comes with its reason, and points at nothing in the conversation.
_REASONED = r"""(?ix)
    (?: (?:do\s+not|don['’]?t)\s+(?!worry|bother|know|think)
      | (?:let['’]?s|we(?:['’]ll|\s+will|\s+should))\s+(?:use|go\s+with|stick\s+with|switch\s+to)\s
    )
    (?:(?!\b(?:this|that|it|these|those|them|here|yet|anything)\b).){3,}?
    (?:\b(?:because|since)\s|(?:,|\s[-–—])\s(?:it|they|too)\b)"""
_GIVES_CAUSE = r"(?i)\b(?:because|cause[ds]?|reason|that['’]?s why|turns? out|due to)\b"
_LOOKS_BACK = r"(?i)\b(?:before|last time|tried|broke|failed|didn['’]?t|did not)\b"
_FOLLOWS = r"(?i)(?:because|otherwise|it|they|that|the reason|last time)\b"
# Sentences that are temporary, or that depend on the conversation.
_PASSING = re.compile(
    r"(?i)[?:]!?$|\b(?:(?<!from )now\b|(?:always|never) \w+ (?:it|them)\b|today|yesterday"
    r"|just this once|option \w\b"
    r"|this (?:time|task|session|PR)\b|(?:that|this|first|second|last) (?:one|again|way)\b"
    r"|(?:do|with|prefer|use) (?:that|this|it)\W*$)"
)


# The words that drive an agent along, and say nothing of the subject.
_CHATTER = """again ahead all bug change check clear code commit continue done error fine finish fix
go good great issue keep look make next now ok okay please problem proceed push right run same
sound start step stop sure test thank thing try undo update use work wrong yeah yes"""


def telling(words: str) -> set[str]:
    """The terms that say what a prompt is about."""
    return {term.key for term in terms(words)} - word_keys(_CHATTER)


def without_somna(text: str) -> str:
    """Without Somna's own block and lines."""
    return re.sub(_SOMNAS, "", text, flags=re.S | re.M).strip()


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


def instructions_in(words: str) -> list[str]:
    """Each with its reason: the sentences beside it that give one, or are on the same subject."""
    said, found = list(sentences_in(words)), []
    for place, (_, instruction) in enumerate(said):
        if instruction:
            before = list(takewhile(_is_plain, reversed(said[:place])))[:MOST_REASONS]
            while before and not _explains(before[-1][0], instruction):
                before.pop()
            after = [each for each, given in said[place + 1 : place + 2] if not given]
            after = [each for each in after if re.match(_FOLLOWS, each) and not each.endswith("?")]
            whole = " ".join(
                [*(_closed(each) for each, _ in before[::-1]), _closed(instruction), *after]
            )
            found.append(
                whole if (before or after) and len(whole) <= LONGEST_REASONED else instruction
            )
    return found


def _is_plain(said: tuple[str, str | None]) -> bool:
    return not said[1] and not said[0].endswith("?")


def _explains(sentence: str, instruction: str) -> bool:
    is_shared = not telling(sentence).isdisjoint(telling(instruction))
    return bool(
        re.search(_GIVES_CAUSE, sentence) or (is_shared and re.search(_LOOKS_BACK, sentence))
    )


def _closed(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:] + ("" if sentence[-1] in ".!" else ".")


def _instruction(sentence: str) -> str | None:
    plain = _FILLER.sub("", re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", sentence), count=1)
    asked = _TO_REMEMBER.match(plain)
    body = plain[asked.end() :] if asked else plain[:1].upper() + plain[1:]
    fits = len(body.split()) >= SHORTEST_WORDS and len(body) <= LONGEST_CHARACTERS
    lasts = asked or _STANDING.match(plain) or re.match(_REASONED, plain)
    return body if lasts and fits and not _PASSING.search(body) else None


def kind_of(instruction: str) -> str:
    if re.search(r"(?i)\b(?:decided|agreed|settled)\b|\Alet|\Awe(?:['’]ll| will)", instruction):
        return "decision"
    return "preference" if re.match(r"I\b", instruction) else "convention"
