"""Read a shell command line, well enough to tell what it runs and which files it shows."""

import re
import shlex
from contextlib import suppress
from itertools import dropwhile, groupby

LONGEST_LINE = 4000

_SHOWING = ("cat", "head", "tail", "sed", "less", "more", "bat", "nl")
_LOOKING = (
    *_SHOWING,
    *("cd", "ls", "grep", "rg", "find", "echo", "pwd", "which", "wc", "sleep", "file", "stat"),
    *("tree", "sort", "uniq", "true", "export", "diff", "jq", "awk"),
)
_GIT_LOOKING = ("status", "diff", "log", "show", "branch", "rev-parse", "blame", "ls-files")
_BEFORE_THE_PROGRAM = r"\w+=.*|sudo|env|time|exec|command|then|do"


def commands_in(line: str) -> list[list[str]]:
    """The words of each simple command. Quoted text is one word, and a here-document is skipped."""
    line = re.sub(r"(?s)<<-? *['\"]?(\w+)['\"]?.*?(?:\n\s*\1\b|\Z)", "", line[:LONGEST_LINE])
    line = re.sub(r"(?m)^[ \t]*#.*|\\\n|\d?>&\d", " ", line).replace(">", " >")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    with suppress(ValueError):  # A quote is left open.
        words.extend(lexer)
    runs = groupby(words, lambda word: bool(word.strip(";&|()\n")))
    found = (list(dropwhile(_is_prefix, run)) for is_command, run in runs if is_command)
    return [command for command in found if command]


def programs(line: str) -> set[str]:
    names = [words[0] for words in commands_in(line)]
    return {name for name in names if name not in _LOOKING} or set(names)


def is_everyday(line: str) -> bool:
    """It works the same in every project."""
    return programs(line) <= {"git", "rm", "mv", "cp", "mkdir", "touch", "chmod", "kill", "pkill"}


def only_looks(line: str) -> bool:
    return all(
        program in _LOOKING or (program == "git" and any(w in _GIT_LOOKING for w in rest[:1]))
        for program, *rest in commands_in(line)
    )


def writes_file(line: str) -> bool:
    return bool(re.search(r"\b(?:cat|tee)\b.*<<|\bsed +-i|\bapply_patch\b", line))


def files_shown(line: str) -> list[str]:
    """The arguments of `cat` and its like. Some may be no files."""
    found: list[str] = []
    folder = ""
    for program, *rest in commands_in(line):
        if program == "cd" and rest:
            folder = f"{rest[0]}/" if rest[0].startswith("/") else f"{folder}{rest[0]}/"
        elif program in _SHOWING:
            names = (word for word in rest if word[0] not in "-<>")
            found += (name if name.startswith("/") else folder + name for name in names)
    return found


def _is_prefix(word: str) -> bool:
    return bool(re.fullmatch(_BEFORE_THE_PROGRAM, word))
