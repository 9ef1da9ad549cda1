"""The ways in which a source says that something is not to be shared."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from somna.exchange import values
from somna.text.spaces import plain_spaces

LONGEST_MARK = 80

_PRIVATE = "private|sensitive|confidential|secret|restricted|pii|localonly|donotshare|nosync"
_FLAGS = re.compile(_PRIVATE)
_OPPOSITES = ("public", "shared", "shareable", "sharable")
_LEVELS = ("visibility", "sensitivity", "privacy", "confidentiality")
# These keys have other uses too, so only a plain word in them counts.
_GENERAL = ("classification", "access", "audience", "sharing", "scope", "status", "type")
_TAGS = ("tags", "tag", "labels", "label", "keywords", "categories", "category")
_OPEN = re.compile(
    "public|internal|shared|team|project|repo(?:sitory)?|workspace|org(?:ani[sz]ation)?"
    "|all|everyone|open|visible|low|normal|standard|default|unrestricted|nonsensitive"
)
_CLOSED = re.compile(rf"(?:strictly|highly|top)?(?:{_PRIVATE})|onlyme")
_AFFIXES = re.compile(r"^(?:(?:is|x|meta|metadata|data)_)+|_(?:level|label|flag|\d+)$")
_LABELLED = re.compile(r"[\W_]*+([^\W_][\w-]*?)[*_\"']*+ *([:=|：]| )[\W_]*+(\w.*)")
_BANNER = re.compile(rf"(?i)[\W_]*+(?:strictly )?({_PRIVATE})\b(?:[\W_]++do not share)?[\W_]*+")
_ASIDE = re.compile(rf"(?i)[\[(<](?:{_PRIVATE})[\])>]")


def in_fields(fields: Mapping[str, Any], warn: Callable[[str], None] | None = None) -> bool:
    """A mark that cannot be read counts too, and `warn` is told."""
    verdicts = [(key, _says_private(key, value)) for key, value in _pairs(fields)]
    if any(verdict for _, verdict in verdicts):
        return True
    unreadable = next((key for key, verdict in verdicts if verdict is None), None)
    if unreadable and warn:
        warn(f"Its `{_name(unreadable)}` is not understood, so it was made private.")
    return unreadable is not None


def in_tags(tags: Iterable[str]) -> bool:
    """Also in a nested tag, such as `private/health` or `visibility:private`."""
    return any(_CLOSED.fullmatch(_squashed(part)) for tag in tags for part in re.split("[/:]", tag))


def in_heading(heading: str) -> bool:
    return bool(_ASIDE.search(heading) or _BANNER.fullmatch(heading))


def in_front_matter(block: str) -> bool:
    """Line by line, since a parser loses a key that is repeated, misplaced or has no colon."""
    lines = [line for line in _short_lines(block) if line[0] != "#" and line[-1] != ":"]
    found = filter(None, map(_LABELLED.fullmatch, lines))
    return any(map(_BANNER.fullmatch, lines)) or any(_says_private(f[1], f[3]) for f in found)


def in_prose(prose: str) -> bool:
    """A line such as `**Visibility:** private`, `CONFIDENTIAL` or `<!-- private -->`."""
    for line in _short_lines(prose):
        banner, pair = _BANNER.fullmatch(line), _LABELLED.fullmatch(line)
        if banner and not line.startswith(("#", "-", "+", "* ")) and ":" not in line:
            return True
        is_label = pair and pair[2] != " " and _name(pair[1]) not in _GENERAL[1:]
        if pair and is_label and _says_private(pair[1], pair[3]):
            return True
    return "<private>" in prose


def _short_lines(text: str) -> Iterator[str]:
    lines = (line.strip() for line in plain_spaces(text).split("\n"))
    return (line for line in lines if 0 < len(line) <= LONGEST_MARK)


def _pairs(fields: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """With those of nested objects, which a table holds as JSON in a cell."""
    pairs = list(fields.items())
    for _, value in pairs:
        inner = value
        if isinstance(value, str) and value.startswith('{"'):
            with suppress(ValueError, RecursionError):
                inner = msgspec.json.decode(value)
        if isinstance(inner, Mapping):
            pairs += inner.items()
    return pairs


def _says_private(key: str, value: Any) -> bool | None:
    """`None` if the key is about privacy and its value cannot be read."""
    name = _name(key)
    is_flag = bool(_FLAGS.fullmatch(name))
    if values.is_blank(value):
        return False
    if name in _TAGS or name in _GENERAL:
        return in_tags(map(str, value) if isinstance(value, list) else values.words(str(value)))
    if not (is_flag or name in _OPPOSITES or name in _LEVELS):
        return False
    word = _squashed(str(value))
    with suppress(ValueError):
        said = values.flag(value if isinstance(value, int | float) else word or value)
        return said != (name in _OPPOSITES or name == "visibility")
    if _CLOSED.fullmatch(word) or (name in _LEVELS and word in ("high", "personal", "hidden")):
        return True
    return False if name in _LEVELS and _OPEN.fullmatch(word) else None


def _name(key: str) -> str:
    return _AFFIXES.sub("", values.key_name(key)).replace("_", "")


def _squashed(word: str) -> str:
    return values.key_name(word).replace("_", "")
