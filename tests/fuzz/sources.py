"""Awkward source files, and all that Somna asks of one. Run it to try them in a process of its own.

Usage: python sources.py SEED COUNT. It prints each case before it tries it, so the last line names
the one that crashed or hung.
"""

import os
import random
import re
import sys
from pathlib import Path

from somna.code.languages import LANGUAGES
from somna.code.limits import LimitError
from somna.code.outline import Outline

FIXTURES = Path(__file__).parents[1] / "code" / "languages"
PIECES = [
    *"()[]{}<>\"'`\\#@$%&|?:;,.=/*-\n\r\t\f é\u2028",
    *("- ", "? ", ": ", "<<A ", "<<-'ABCDEFG'\n", "<<~ABCDEFG,", "<<<A\n", "\nA\n", '"#{', "${"),
    *('f"{', '$"{', '"\\(', "$(", 'R"a(', 'r#"', '"""', "/*", "//", "<a>", "\n@a", "@a(", "%w["),
    *("\n#if a\n", "=begin\n", "?>", "<?php ", "&a ", "|\n", "if a:\n", "a.", "a+", "case a in "),
]


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(text) + 1)
        own = text[start : start + chance.randint(1, 30)]
        unit = "".join(chance.choices([*PIECES, *[own] * 10], k=chance.randint(1, 2)))
        times = chance.choice([1, 1, 2, 30, 130, 260, 520])
        if chance.random() < 0.15:
            insert = "".join(f"\n{' ' * depth}{unit}" for depth in range(times))
        else:
            insert = unit * times
        text = text[:start] + insert + text[start + chance.choice([0, 0, 0, 5, len(text)]) :]
    return text


def use(outline):
    assert outline.errors >= 0
    assert isinstance(outline.code, str)
    assert isinstance(outline.names, set)
    assert outline.at_line(3) in (None, *outline.definitions)
    for name in list(outline.definitions)[-3:]:
        outline.shape(name).fingerprint()
        outline.digest(name)
        assert outline.name_at(name)[0] >= outline.lines(name)[0][0]


def main(seed, count):
    for language in LANGUAGES:
        fixture = (FIXTURES / f"{language.name}.txt").read_text("utf-8")
        sound = re.split(r"^--- \w+\n", fixture, flags=re.M)[2]
        earlier = Outline(language, sound.encode())
        for number in range(count):
            case = f"{seed} {language.name} {number}"
            os.write(1, f"{case}\n".encode())
            text = damaged(sound, random.Random(case))
            try:
                use(Outline(language, text.encode(), earlier if number % 2 else None))
            except LimitError as limit:
                os.write(2, f"{case} {limit}\n".encode())


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
