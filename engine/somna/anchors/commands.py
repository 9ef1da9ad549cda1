"""Find the make, just, Task and mise targets and the npm scripts that a memory runs."""

import re
from collections.abc import Iterator, Sequence

from somna.code.checkout import Checkout
from somna.code.runners import INCLUDED_RULES, RUNNERS, is_main_file, rule_text
from somna.code.source import Source
from somna.text.places import Place

MOST_COMMANDS = 50

# The runner of each program that a memory may name.
_RUNNERS = {
    **{name: name for name in ("make", "just", "task", "mise")},
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "npm"),
}
_NAME = r"\w(?:[\w:./-]*\w)?"
_COMMAND = re.compile(
    rf"(?<![\w-])({'|'.join(_RUNNERS)}) (?:run |-\w+ )?({_NAME})((?: {_NAME})+`)?"
)
_CALLED = re.compile(rf"`({_NAME})` (target|recipe|task|script)\b")
_RUNNER_OF = {"target": "make", "recipe": "just", "task": "task", "script": "npm"}
# "make", "just" and "task" are English too, so without backticks they need a cue.
_CUE = re.compile(r"(?:`|^\s*|\$ |&& |\b(?i:runs?|running|use|with|via|call) )\Z", re.M)


def places_in(checkout: Checkout, text: str) -> Iterator[Place]:
    """A target of the project's root wins over those of the same name in its folders."""
    for runner, name in _commands(text):
        files, table, _ = RUNNERS[_RUNNERS[runner]]
        paths = [path for file in files for path in checkout.ending_with(file)]
        for among in ([path for path in paths if "/" not in path], paths[:MOST_COMMANDS]):
            sources = filter(None, map(checkout.source, among))
            found = [
                Place(source.path, f"{table}.{name}" if table else None)
                for source in sources
                if (source.defines(f"{table}.{name}") if table else recipe(source, name))
            ]
            if len(found) == 1:
                yield found[0]
                break


def is_target(place: Place) -> bool:
    table = (place.symbol or "").partition(".")[0]
    return any(table == RUNNERS[r].table and is_main_file(place.path, r) for r in _RUNNERS.values())


def targets_in(text: str, source: Source) -> tuple[str, ...]:
    """Those of a Makefile or justfile, whose targets Somna does not read as symbols."""
    runners = [r for r in RUNNERS if not RUNNERS[r].table and is_main_file(source.path, r)]
    names = (name for runner, name in _commands(text) if runner in runners) if runners else ()
    return tuple(name for name in names if recipe(source, name))


def code_of(source: Source, symbol: str | None, targets: Sequence[str]) -> str:
    """What an anchor covers."""
    return "\n".join(recipe(source, each) for each in targets) if targets else source.code(symbol)


def recipe(source: Source, target: str) -> str:
    return rule_text(source.path, source.text, target)


def is_now_a_file(checkout: Checkout, place: Place) -> bool:
    """mise also takes each script in a folder such as `mise-tasks` for a target."""
    name = (place.symbol or "").partition(".")[2].replace(":", "/")
    return is_target(place) and any("tasks/" in path for path in checkout.ending_with(name))


def is_defined(checkout: Checkout, source: Source, target: str) -> bool:
    """In the file, or in one that it may include."""
    if recipe(source, target):
        return True
    others = (path for path in checkout.files if path.endswith(INCLUDED_RULES))
    return any(recipe(other, target) for other in map(checkout.source, others) if other)


def _commands(text: str) -> list[tuple[str, str]]:
    found = [(_RUNNER_OF[word], name) for name, word in _CALLED.findall(text)]
    for match in _COMMAND.finditer(text):
        runner, name, more = match.groups("")
        is_english = runner in ("make", "just", "task") and name.isalpha()
        if not is_english or _CUE.search(text, max(match.start() - 10, 0), match.start()):
            names = [name, *(more.rstrip("`").split() if runner == "make" else ())]
            found += ((runner, each) for each in names)
    return list(dict.fromkeys(found))[:MOST_COMMANDS]
