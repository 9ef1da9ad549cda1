"""Put users' text into a Markdown page, where it must stay text."""

import re

from somna.text.inert import excerpt

FACT_LINE = r" {0,3}[-*+] +\\?\[(\d[0-9a-z]{9})\\?\] "  # As in a rule file, up to its text.

_SIGNS = frozenset("`<\\@]")
# A whole code span is inert as it is. An underscore inside a word emphasises nothing.
_ACTIVE = r"(?<!`)(`[^`]+`)(?!`)|[\\`*\[\]<&~#]|(?<![^\W_])_|_(?![^\W_])"
_FENCED = r"(?ms)^[ \t]*(`{3,}+|~{3,}+)[^\n`]*\n(.*?)(?:^[ \t]*\1|\Z)"
_RULE = r"^[=-](?=[ =-]*$)|^>"  # It would make a heading of the line above, or nest.


def inline(text: str, length: int) -> str:
    """The start of a text, fit to follow other text on one line."""
    return re.sub(_ACTIVE, lambda match: match[1] or f"\\{match[0]}", excerpt(text, length))


def quote(text: str, length: int, most_lines: int) -> str:
    """The start of a text as a block quote, which nothing in it can end."""
    lines = [line for line in text[:length].splitlines() if line.strip()]
    more = ["…"] if len(text) > length or len(lines) > most_lines else []
    shown = (re.sub(_RULE, r"\\\g<0>", inline(line, length)) for line in lines[:most_lines])
    return "  \n".join(f"> {line}" for line in (*shown, *more))


def code_span(text: str, length: int) -> str:
    """The start of a text as one span of code, which nothing in it can end."""
    return "`" + excerpt(text.replace("`", "'"), length) + "`"


def unfenced(text: str) -> str:
    """Each line of a code block as a span. On one line, a comment would swallow the rest."""

    def spans(block: re.Match[str]) -> str:
        lines = (" ".join(line.replace("`", "'").split()) for line in block[2].split("\n"))
        return "; ".join(f"`{line}`" for line in lines if line)

    return re.sub(_FENCED, spans, text) if "```" in text or "~~~" in text else text


def for_agents(text: str, length: int) -> str:
    """The start of a text on one line, with as few escapes as keep it from doing anything.

    Agents' hosts read `@path` and links as files to load, and drop comments.
    """
    line = excerpt(text, length)
    if _SIGNS.isdisjoint(line) and "somna:" not in line:
        return line
    line = re.sub(r"somna:(?=begin|end)", "somna: ", line)
    parts = re.split(r"((?<!`)`[^`]+`(?!`))", line)
    for place in range(0, len(parts), 2):
        plain = re.sub(r"\\(?=<|$)|<(?![\d\s=])", r"\\\g<0>", parts[place].replace("`", "'"))
        plain = re.sub(
            r"(?<![\w.+-])@(?:[^\s()]*\([^\s()]*\)(?![^\s.,;:!?)])|\S*[^\s.,;:!?)])",
            r"`\g<0>`",
            plain.replace("](", "]\\("),
        )
        plain = f" {plain}" if plain.startswith("`") else plain
        parts[place] = f"{plain} " if plain.endswith("`") else plain
    return "".join(parts).strip()
