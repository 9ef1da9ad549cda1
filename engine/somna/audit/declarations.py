"""Tell by patterns whether some text declares a name. Parsing each old file would take too long."""

import re
from collections.abc import Iterator

LONGEST_LINE = 500

_TYPE = rb"\b(?:class|struct|interface|type|module|enum|trait|object|impl(?:<[^>]*>)?) +(?:\w+::)*@"
_FUNCTION = rb"\b(?:def|fn|fun|func|function|macro_rules!)\*?(?: \([^)]*\))? +(?:self\.)?@"
_MODIFIERS = rb"(?:(?:pub|public|private|protected|readonly|static|async|override|get) )*"
_METHOD = rb"^\s+%b@(?:<.*>)?\((?:.*\{|)\s*$" % _MODIFIERS
_AT_TOP = rb"^(?:(?:export|pub|const|let|var|static) )*@ *[:=\w*\[]"
_MEMBER = rb"^(?:\t| {2}| {4})%b(?:const )?@\??(?::| +[=\w*\[])" % _MODIFIERS
_SETTING = rb"[\"'.]@|@ *="  # Such as a variable of the environment.

_IS_TYPE = re.compile(_TYPE)
_IS_FUNCTION = re.compile(b"|".join((_FUNCTION, _METHOD)))
_IS_OUTER = re.compile(b"|".join((_TYPE, _FUNCTION, _METHOD, _AT_TOP)))
_IS_ANY = re.compile(b"|".join((_IS_OUTER.pattern, _MEMBER)))
_IS_SETTING = re.compile(b"|".join((_IS_ANY.pattern, _SETTING)))
_IS_USE = re.compile(rb"^(?!\s*(?://|/?\*|# |--))")


def declares(content: bytes, word: str) -> bool:
    """At the top of a file or class. A function's own variables do not count."""
    return _has(content, word, _IS_SETTING if word.isupper() else _IS_ANY)


def declares_outer(content: bytes, word: str) -> bool:
    """Not as a field or a parameter, whose names any example may use."""
    return _has(content, word, _IS_OUTER)


def declares_type(content: bytes, word: str) -> bool:
    return _has(content, word, _IS_TYPE)


def declares_function(content: bytes, word: str) -> bool:
    return _has(content, word, _IS_FUNCTION)


def uses(content: bytes, word: str) -> bool:
    """Elsewhere than on a comment's own line."""
    return _has(content, word, _IS_USE)


def _has(content: bytes, word: str, pattern: re.Pattern[bytes]) -> bool:
    return any(map(pattern.search, _lines(content, word.encode())))


def _lines(content: bytes, word: bytes) -> Iterator[bytes]:
    """The code around each use of a word, with `@` in its place."""
    for match in re.finditer(rb"%b(?<!\w%b)(?!\w)" % (word, word), content):
        before = content[max(match.start() - LONGEST_LINE, 0) : match.start()].rpartition(b"\n")[2]
        after = content[match.end() : match.end() + LONGEST_LINE].partition(b"\n")[0]
        yield before.replace(b"@", b" ") + b"@" + after.replace(b"@", b" ")
