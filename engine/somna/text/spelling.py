"""Whether two texts differ only in case, spacing or end punctuation, outside code."""

import re

END_PUNCTUATION = ".!;。！"

# Fences, spans, quoted strings, indented lines, and words that look like identifiers or flags.
_CODE = r"""(?smx)(```.*?(?:```|\Z)|`[^`]*`|"[^"\n]*"|(?<!\w)'[^'\n]*'|^(?:[ ]{2}|\t)[^\n]*\n?
    |(?<!\S)(?=\S*(?:[_/\\=$]|\w\.\w|[a-z][A-Z]|\d[A-Za-z])|-)\S+|(?<=\d\s)[A-Za-z]{2}\b)"""


def plain_spelling(text: str) -> tuple[str, ...]:
    """Normalise case, spacing and end punctuation, outside code."""
    # A stop that stands alone, as in `git add .`, is no punctuation.
    body = re.sub(rf"(?<=[^\s{END_PUNCTUATION}])[{END_PUNCTUATION}]+$", "", text.strip())
    parts = re.split(_CODE, body)
    return tuple(p if n % 2 else " ".join(p.casefold().split()) for n, p in enumerate(parts))


def may_be_a_correction(first: str, second: str) -> bool:
    """Whether only the last word differs, in a way that matters to a name: `debug`, `String!`."""
    (*start, last), (*other_start, other_last) = (
        t.strip().rstrip(".").split() or [""] for t in (first, second)
    )
    is_plain = all(word.rstrip("!").isalpha() and word.islower() for word in (last, other_last))
    return bool(start) and start == other_start and last != other_last and not is_plain
