"""Tags, titles and other one-line names."""

import re
from collections.abc import Iterable


def one_line(label: str) -> str:
    return " ".join(label.split())


def distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Put each label on one line. Drop empty ones, and those that repeat in all but case."""
    first: dict[str, str] = {}
    for label in filter(None, map(one_line, labels)):
        first.setdefault(label.casefold(), label)
    return tuple(first.values())


def tag_names(tags: Iterable[str]) -> tuple[str, ...]:
    """Tags are shown as `#name`, so they may be typed that way too."""
    return distinct(tag.strip().removeprefix("#") for tag in tags)


def slug(title: str) -> str:
    """Spell a title so that `Release steps` and `release-steps` are one."""
    return "-".join(re.findall(r"[^\s_-]+", title.casefold()))
