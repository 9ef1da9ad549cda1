"""What the fuzz tests share: their settings, awkward values, and a way to damage a file.

They are short and repeatable. With `EXAMPLES=N`, each tries N new random examples.
"""

import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from somna import Brain

NOW = "2026-09-01T12:00:00Z"  # So that a date such as `now` is the same on a second reading.


def fuzz(examples):
    wanted = os.environ.get("EXAMPLES")
    return settings(
        max_examples=int(wanted or examples),
        derandomize=not wanted,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@contextmanager
def scratch_brain():
    """An empty project, and a folder beside it."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, SOMNA_NOW=NOW):
        folder = Path(scratch).resolve()
        (folder / "project").mkdir()
        with Brain(folder / "project", home=folder / "home") as brain:
            yield brain, folder


def stored(brain):
    return brain.list(all=True).memories


def spliced(*pieces, most=12, joint=""):
    """Texts made of the pieces that a grammar cares about, and a few others."""
    piece = st.sampled_from(pieces)
    return st.lists(st.one_of(piece, piece, piece, st.text(max_size=3)), max_size=most).map(
        joint.join
    )


def awkward(values):
    """Hypothesis prefers the start of a list, and every one of these is as telling."""
    return st.integers(0, 1 << 30).map(lambda number: values[number * 7919 % len(values)])


DATES = [
    *("2026-03-14", "2026-02-30", "0000-00-00", "0001-01-01", "1900-01-01", "1969-12-31"),
    *("1900-01-01T00:00+23:59", "9998-12-31T23:59:59-23:59", "9999-12-31", "2026-W53-7"),
    *("01/02/2026", "31.12.99", "March 3rd, 2026 25:61", "99999 years ago", "in 99999 days"),
    *("99999 hours ago", "2026年3月4日", "1e400", "45000.5", "99999999999", "9" * 19, "never"),
    *("2026-03-14 09:30 +99:99", "3 March 2026 100h", "1970-01-01T00:00Z", "now"),
]
WORDS = [
    *("", " ", "\n", "a", "b", "The queue is Redis", "The queue is NATS", "todo", "doing", "done"),
    *("superseded", "archived", "user", "rfc", "true", "NaN", "50%", "[[a]]", "[[b|c]]", "[["),
    *("a.py::f", "../..", "/", ".", "::", "a/" * 200, "x" * 301, "\0", "\x1b[2J", "\u2028", "ß"),
    *("\ud800", "\udc80", "\U0001f600", "²", "٣", "#", "---", "password=hunter2hunter2"),
]
NUMBERS = [0, 1, -1, 0.5, 1e308, -1e308, 1e-320, 2**31, 2**63 - 1, 2**63, -(2**63), 2**64, 10**400]
KEYS = [
    *("text", "content", "id", "title", "aliases", "tags", "kind", "scope", "pinned", "private"),
    *("confidence", "importance", "created", "valid_from", "expires", "status", "due", "assignee"),
    *("archived", "anchors", "project", "supersedes", "superseded_by", "depends_on", "relates_to"),
    *("context_for", "links", "fields", "metadata", "path", "symbol", "globs", "paths", "own key"),
]


def _nested(depth):
    value = "a"
    for _ in range(depth):
        value = [value]
    return value


SCALARS = st.one_of(
    awkward(WORDS),
    awkward(DATES),
    awkward([None, True, False, float("nan"), float("inf"), *NUMBERS]),
    st.text(max_size=8),
)
VALUES = st.one_of(
    SCALARS,
    SCALARS,
    st.lists(SCALARS, max_size=3),
    st.dictionaries(awkward(KEYS + WORDS), SCALARS | st.lists(SCALARS, max_size=2), max_size=3),
    st.lists(st.dictionaries(awkward(KEYS), SCALARS, max_size=2), max_size=2),
    st.sampled_from([17, 200]).map(_nested),
)
ALIASES_THAT_EXPAND = (
    "[&a0 [x, x], " + ", ".join(f"&a{n + 1} [*a{n}, *a{n}]" for n in range(60)) + "]"
)
YAML = st.one_of(
    VALUES.map(json.dumps),
    awkward(WORDS + DATES),
    awkward(
        [
            *(ALIASES_THAT_EXPAND, "&a [*a]", "!!python/name:os.system", '"\\UFFFFFFFF"', ".nan"),
            *("[ " * 2000 + "]" * 2000, "[ " * 2000 + " ]" * 2000, "\n" + "- " * 2000 + "a"),
            *("{" * 30 + '"\'\\""' + "}" * 30, "|\n  a\n  b", "\n  - [[a]]\n  - b", "\n  a: b"),
        ]
    ),
)
FRONT_MATTER = st.dictionaries(awkward(KEYS), YAML, max_size=4).map(
    lambda said: "---\n" + "".join(f"{key}: {value}\n" for key, value in said.items()) + "---\n"
)
_INSERTS = [
    *(b"", b"\0", b"\xff", b"\xed\xa0\x80", b"\xef\xbb\xbf", b"\r", b"\n", b"\n---\n", b'"', b"'"),
    *(b"\\ud800", b"[" * 3000, b'{"a":' * 3000, b"9" * 5000, b"1e999", b"null", b",", b"}", b"-"),
]


def as_bytes(text):
    return text.encode(errors="surrogatepass")


@st.composite
def damaged(draw, content):
    """With a few stretches replaced, repeated or cut off."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(awkward(range(len(content) + 1)))
        end = start + draw(st.sampled_from([0, 1, 5, 40, len(content)]))
        insert = draw(awkward([*_INSERTS, 2 * content[start:end]]) | st.binary(max_size=3))
        content = content[:start] + insert + content[end:]
    return content


@st.composite
def reshaped(draw, value):
    """A JSON value with one of its parts replaced or dropped, or with one more key."""
    if not value or not isinstance(value, dict | list) or draw(awkward(range(8))) == 7:
        return draw(VALUES)
    copy = value.copy()
    key = draw(awkward(list(value) if isinstance(value, dict) else range(len(value))))
    way = draw(awkward(range(8)))
    if way == 7:
        del copy[key]
    elif way == 6 and isinstance(value, dict):
        copy[draw(awkward(KEYS))] = draw(VALUES)
    else:
        copy[key] = draw(reshaped(value[key]))
    return copy
