"""Style a line of Markdown. Unlike CommonMark, this leaves `__init__`, `*.py` and `<T>` alone."""

import re

from textual.content import Content

from somna_tui.drawing.lines import MUTED, SECONDARY, text

_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`+)(?P<code>[^`].*?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![^\s(])(?P<stars>\*\*?)(?P<stress>\w(?:[^*\n]*[\w.!?:`])?)(?P=stars)(?![^\s.,;:!?)])"
    r"|(?<![\w\]])\[(?P<label>[^][\n]+)\]\((?P<address>\w+://[^\s)]+)\)"
    r"|(?P<wikilink>\[\[[^][\n]+\]\])"
)


def inline(source: str) -> Content:
    """Style text that has already passed through `inert`."""
    parts, end = [], 0
    for match in _INLINE.finditer(source):
        parts += [Content(source[end : match.start()]), _styled(match)]
        end = match.end()
    return Content().join([*parts, Content(source[end:])])


def _styled(match: re.Match[str]) -> Content:
    if match["code"]:
        return text(match["code"], SECONDARY)
    if match["stress"]:
        return inline(match["stress"]).stylize("bold" if match["stars"] == "**" else "italic")
    if match["label"]:
        return text(match["label"], "underline") + text(f" ({match['address']})", MUTED)
    return text(match["wikilink"], "underline")
