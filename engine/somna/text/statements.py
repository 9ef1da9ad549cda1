"""What a memory's wording commits it to: a denial, or a list that leaves room for nothing more."""

import re

_DENIAL = r"(?i:\b(?:no|not|never|cannot|nothing|without)\b|n['’]t\b)"
_COUNTS = "two|three|four|five|six|seven|eight|nine|ten"
_LIMIT = f"only|exactly|just|single|one of|{_COUNTS}"
_OPEN = r"(?i)\b(?:such as|includ\w+|among|like|for example|e\.g|etc)\b"
_SENTENCE_END = r"(?<=[.;!?])\s+|\n"


def is_absolute(text: str) -> bool:
    """Whether it denies or limits something, so that merely adding code can make it false."""
    return bool(re.search(_DENIAL, text) or re.search(rf"(?i)\b(?:{_LIMIT})\b", text))


def denied_in(text: str) -> str:
    """The few words after each "no", "not" or "never"."""
    return " ".join(re.findall(rf"{_DENIAL}((?: [^\s,.;:]+){{1,3}})", text[:2000]))


def absent_in(text: str) -> list[str]:
    """The first word of each thing that is said not to exist: "no X", or "X is not supported"."""
    pattern = r"(?i)\bno (?:support for (?:the )?)?`?(\w+)|(\w+)`? (?:is|are) not supported"
    return [one or other for one, other in re.findall(pattern, text[:2000])]


def counted_in(text: str) -> str:
    """The words after a count, such as "user roles" in "three user roles"."""
    return " ".join(re.findall(rf"(?i)\b(?:{_COUNTS})((?: \w+){{1,2}})", text[:2000]))


def closed_lists(text: str) -> list[str]:
    """The members of each list such as "only A and B", or "the modes are A, B and C"."""
    pattern = rf"(?i)\b(?:(?:{_LIMIT})\b(?=.*(?:,| and | or ))|are(?=:? [^,]{{1,40}},))(.*)"
    sentences = (each[:400] for each in re.split(_SENTENCE_END, text[:2000]))
    found = (re.search(pattern, each) for each in sentences if not re.search(_OPEN, each))
    return [match[1] for match in found if match]
