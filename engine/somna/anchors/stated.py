"""The numbers, names and strings that a memory states, and whether some code holds them."""

import re
from collections.abc import Sequence

from somna.anchors.mentions import Mention, mentions_in, prose_of
from somna.code.words import words_in
from somna.text.stopwords import STOPWORDS

MOST_STATED = 200
SHORTEST_LONE_NUMBER = 3  # A shorter one is in a lot of code by chance.

_MEASURE = re.compile(r"^(\d+)[A-Za-z]{1,3}$")
_COUNTING = "two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {"twice": "2", **{word: str(n) for n, word in enumerate(_COUNTING.split(), 2)}}
_NUMBER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)*)")
_STRING = re.compile(r"""(?<!\w)["'“‘]([^"'”’\n]{1,80})["'”’](?!\w)""")
_SPAN = re.compile(r"(?<!`)`([^`\s]{2,80})`")
# A flag, a route, a header, or a word in capitals.
_BARE = re.compile(
    r"(?<![\w/.~-])(?:--[a-z][\w-]*|/[a-z][\w/-]*\w|X(?:-[A-Z]\w*)+|[A-Z]{3,}\b(?!-))"
)
_FACTORS = {
    "second": (1000,),
    "minute": (60, 60_000),
    "hour": (3600,),
    "day": (86_400,),
    "%": (0.01,),
    "percent": (0.01,),
}


def values_in(code: str) -> list[str]:
    """The words of code, with `10_000` as `10000` and `30s` as `30`."""
    return [
        _MEASURE.sub(r"\1", word.replace("_", ""))
        if word[0].isdigit() and not word.isdigit()
        else word
        for word in words_in(code)
    ]


def numbers_in(text: str) -> list[str]:
    """In digits. A step's number is not one, and neither is the 2 of "v2"."""
    text = re.sub(r"(?<=\d)[,_](?=\d{3})", "", _without_steps(text))
    spelled = (_NUMBER_WORDS[word] for word in words_in(text.lower()) if word in _NUMBER_WORDS)
    return list(dict.fromkeys([*_NUMBER.findall(text), *spelled]))[:MOST_STATED]


def names_in(text: str) -> list[str]:
    """Identifiers, flags, and whatever stands in quotes or backticks."""
    prose = prose_of(text)
    spans = (re.sub(r"\(\)$|(?<=\w)=.*", "", span) for span in _SPAN.findall(prose))
    names = (m.name for m in mentions_in(text) if m.called or Mention(m.name, False, False).is_code)
    bare = _BARE.findall(prose)
    bare += [
        flag[2:] for flag in bare if flag[:2] == "--" and "-" in flag[2:]
    ]  # As code declares it.
    found = dict.fromkeys([*spans, *bare, *_STRING.findall(prose), *names])
    kept = (name for name in found if name.lower() not in STOPWORDS and not is_number(name))
    return [name for name in kept if words_in(name)][:MOST_STATED]


def is_number(item: str) -> bool:
    return _NUMBER.fullmatch(item) is not None


def is_distinctive(item: str) -> bool:
    """Whether code that holds it is unlikely to do so by chance."""
    if is_number(item):
        return len(item) >= SHORTEST_LONE_NUMBER
    return (len(item) > 2 and not item.isalnum()) or Mention(item, False, False).is_code


def holds(code: str, item: str) -> bool:
    return bool(held(code, [item]))


def held(code: str, items: Sequence[str]) -> list[str]:
    """Those that stand in the code whole. The number 18 is also held by the version 18.2."""
    plain = code.replace("_", "")
    present = [item for item in items if item in code or item in plain]
    numbers: set[str] = set()
    for value in set(values_in(code)) if any(map(is_number, present)) else ():
        parts = value.split(".")
        numbers.update(
            ".".join(parts[:n]) for n in (1, 2, len(parts)) if parts[:n] != ["0"] or not parts[1:]
        )
    return [i for i in present if (i in numbers if is_number(i) else pattern_of(i).search(code))]


def conversions(text: str) -> list[str]:
    """How code may spell a text's durations and percentages: 5 seconds as 5000, 15% as 0.15."""
    found = re.findall(rf"(?<![\w.])(\d{{1,6}}) ?({'|'.join(_FACTORS)})", text)
    return [f"{int(number) * factor:.10g}" for number, unit in found for factor in _FACTORS[unit]]


def pattern_of(name: str) -> re.Pattern[str]:
    start, end = (bool(re.match(r"\w", edge)) for edge in (name[0], name[-1]))
    before, after = r"(?<!\w)" if start else "", r"(?!\w|-[A-Za-z])" if end else ""
    return re.compile(f"{before}{re.escape(name)}{after}")


def _without_steps(text: str) -> str:
    """Remove the numbers of a list, also of one that is run into a line: "1. Pause 2. Promote"."""
    is_run_in = re.search(r"(?<!\S)1[.)] .{1,400} 2[.)] ", text)
    return re.sub(r"(?<!\S)\d[.)] " if is_run_in else r"(?m)^[ \t>]*\d{1,2}[.)] ", " ", text)
