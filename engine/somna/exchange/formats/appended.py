"""One Markdown file that a tool keeps adding entries to, each after a line that marks it."""

import re
from collections.abc import Iterator

from somna.exchange import values
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item
from somna.exchange.formats.sections import Divisible, parts_of
from somna.exchange.formats.source import Note
from somna.exchange.formats.vocabulary import hashtags, prose_of

_COMMENT = re.compile(r"(?m)^[ \t]*<!--(?:(?!-->).)*-->[ \t]*$")


def entries(note: Note, mark: re.Pattern[str]) -> Iterator[tuple[re.Match[str] | None, Item]]:
    """The memories of each entry, with its mark. What comes before the first has none."""
    marks = [None, *mark.finditer(note.body)]
    starts = [each.end() if each else 0 for each in marks]
    ends = [*(each.start() for each in marks if each), len(note.body)]
    line, counted = note.line, 0
    for found, start, end in zip(marks, starts, ends, strict=True):
        line, counted = line + note.body.count("\n", counted, start), start
        for item in _memories(note, _COMMENT.sub("", note.body[start:end]), line):
            item.private |= privacy.in_fields(note.properties)
            yield found, item


def _memories(note: Note, text: str, line: int) -> Iterator[Item]:
    """An entry is cut as a note is, and each piece is known by its text."""
    prose = prose_of(text)
    whole = Divisible(text=text, file=note.file, first_line=line, private=privacy.in_prose(prose))
    for part in parts_of(whole, "", always=True):
        item = Item(text=values.body_of(part.text), file=note.file, within=note.file)
        item.line, item.title, item.tags = part.line, part.title, part.tags
        item.kind, item.state = values.kind_of_note(item.text), part.state
        item.private = part.private or privacy.in_tags(hashtags(prose_of(item.text)))
        yield item
