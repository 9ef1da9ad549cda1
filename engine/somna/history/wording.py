"""Turn what was said into plain passages of whole sentences."""

import re
from collections.abc import Iterator

from somna.text.chunks import sentences
from somna.text.inert import excerpt

PASSAGE_CHARACTERS = 320
LONGEST_CODE = 160  # A short block is often the answer, and a long one seldom.

_FENCED = r"(?s)```[^\n`]*\n(.*?)(?:```|\Z)"
_NARRATION = r"(?:Now,? |First,? )?(?:[Ll]et me|I['’]ll|I need to) "  # Of what it is about to do.
_LAYOUT = r"(?m)^[ \t]*(?:#{1,6} +|[|:=─ -]{3,}$)|\*\*"


def prose(text: str) -> str:
    """Without Markdown's layout and long blocks of code."""

    def short(block: re.Match[str]) -> str:
        code = " ".join(block[1].replace("`", "'").split())
        return f"`{code}`" if 0 < len(code) <= LONGEST_CODE else ""

    return re.sub(_LAYOUT, "", re.sub(_FENCED, short, text)).strip()


def passages(text: str, *, is_agents: bool = False) -> Iterator[str]:
    """Runs of whole sentences, each on one line. A lead-in stays with what it leads to."""
    passage = ""
    for sentence in sentences(prose(text)):
        if is_agents and re.match(_NARRATION, sentence):
            continue
        is_lead = passage.rstrip().endswith(":") and len(passage) < PASSAGE_CHARACTERS
        if len(passage + sentence) > PASSAGE_CHARACTERS and passage and not is_lead:
            yield excerpt(passage, 2 * PASSAGE_CHARACTERS)
            passage = ""
        passage += sentence
    yield from filter(None, [excerpt(passage, 2 * PASSAGE_CHARACTERS)])


def letters(text: str) -> str:
    """Its words between spaces, whatever their case and markup."""
    return f" {words} " if (words := " ".join(re.findall(r"[^\W_]+", text.casefold()))) else ""
