"""Say which commands CI checks a pull request with, and what they need."""

import posixpath
import re
from collections.abc import Iterator

from somna.exchange.manifests.facts import Fact, is_quotable, listed, quoted
from somna.exchange.manifests.files import Files
from somna.exchange.manifests.stacks import Stack
from somna.exchange.manifests.workflows import Job, Need, Script, Workflow, workflows_of

MOST_COMMANDS, MOST_NEEDS, MOST_LINES = 7, 6, 20
UNQUOTABLE = ""  # Stands for the checks that cannot be typed as they are written.

_TESTS = re.compile(r"\b(?:tests?|pytest|vitest|jest|rspec|phpunit|nextest|tox|nox)\b")
_CHECKS = re.compile(
    r"\b(?:\w*lint|\w*check|\w*fmt|format|vet|verify|audit|tsc|mypy|pyright|ruff|flake8|clippy"
    r"|rubocop|brakeman|pre-commit|tidy -diff|phpstan)\b"
)
# `&&` and line breaks part commands, but not in a subshell or in quotes.
_COMMAND = re.compile(r"""(?:\([^()\n]*\)|"[^"\n]*"|'[^'\n]*'|[^&\n]|(?<!&)&(?!&))+""")
_SHELL_LOGIC = re.compile(r"(?m)^[ \t]*(?:if|for|while|case|import|function|pushd)\b|<<|\(\) *\{")
_NOT_A_CHECK = re.compile(
    r"\|\| *true|&$|/tmp/|\b(?:install|publish|deploy|upload)\b|--version"
    r"|\b(?:uv sync|npm (?:ci|i))\b"
    r"|^(?:#|(?:echo|printf|test|cp|mv|rm|ln|ls|cat|mkdir|touch|chmod|export|source|sudo|git|gh"
    r"|curl|wget|sed|grep|tar|docker|rustup|\w+ add)\b)"
)


def check_facts(files: Files, stacks: list[Stack]) -> Iterator[Fact]:
    """A fact for the best workflow, and another if that leaves out the tests or the linters."""
    wanted = {"service", "image", *(stack.platform.runtime for stack in stacks)}
    found = [(each, _commands(each)) for each in workflows_of(files) if is_quotable(each.path)]
    found.sort(key=lambda pair: (pair[0].is_filtered, -len(_kinds(*pair[1])), -len(pair[1])))
    said: set[str] = set()
    for workflow, commands in found:
        if _kinds(*commands) - _kinds(*said):
            yield _fact(workflow, {c: job for c, job in commands.items() if c not in said}, wanted)
            said.update(filter(None, commands))


def _kinds(*commands: str) -> set[str]:
    """Go by the program and its task, and not by the paths and strings that it is given."""
    actions = (re.sub(r"""^\(?cd .* && |"[^"]*"|'[^']*'""", "", each).split() for each in commands)
    words = " ".join(w for each in actions for n, w in enumerate(each) if n < 2 or "/" not in w)
    return {kind for kind, cue in (("test", _TESTS), ("check", _CHECKS)) if cue.search(words)}


def _commands(workflow: Workflow) -> dict[str, Job]:
    found: dict[str, Job] = {}
    for job in workflow.jobs:
        for script in job.scripts:
            for command in _checks_in(script):
                found.setdefault(command, job)
    return found


def _checks_in(script: Script) -> Iterator[str]:
    """Those of its lines that test or check."""
    lines, folder = _COMMAND.findall(script.text.replace("\\\n", " ")), script.folder
    is_simple = len(lines) <= MOST_LINES and not _SHELL_LOGIC.search(script.text)
    for line in (" ".join(line[:1000].split()) for line in lines[:MOST_LINES]):
        command = line if folder in ("", ".", "./") else f"cd {folder} && {line}"
        if line.startswith("cd "):
            folder = posixpath.normpath(posixpath.join(folder, line[3:]))
        elif _kinds(line) and not _NOT_A_CHECK.search(line):
            yield command if is_simple and _is_literal(command) else UNQUOTABLE


def _fact(workflow: Workflow, commands: dict[str, Job], wanted: set[str]) -> Fact:
    tests = [command for command in commands if "test" in _kinds(command)][:2]
    kept = list(dict.fromkeys(filter(None, [*tests, *commands])))[:MOST_COMMANDS]
    ordered = sorted(commands, key=lambda command: command not in kept)
    jobs = [commands[command] for command in ordered[: len(kept)]]
    needs = [n for job in jobs for n in job.needs if n.name in wanted and _is_literal(n.value)]
    which = "pull requests that change certain paths" if workflow.is_filtered else "pull requests"
    text = f"CI (`{workflow.path}`) checks {which} with {quoted(ordered, MOST_COMMANDS)}."
    if needs:
        text += f" It uses {_described(needs)}."
    anchors, cites = tuple(need.anchor for need in needs), tuple(job.anchor for job in jobs)
    return Fact(f"{workflow.path} CI", text, "command", anchors[: 2 * MOST_NEEDS], cites)


def _is_literal(value: str) -> bool:
    return is_quotable(value) and not re.search("[$|;]| [<>]", value)


def _described(needs: list[Need]) -> str:
    parts = []
    for name in dict.fromkeys(need.name for need in needs):
        values = list(dict.fromkeys(need.value for need in needs if need.name == name))
        if name in ("service", "image"):
            parts.append(f"the {name}{'s' if values[1:] else ''} {quoted(values, MOST_NEEDS)}")
        else:
            values.sort(key=lambda version: [part.zfill(9) for part in version.split(".")])
            parts.append(f"{name} {listed(values)}")
    return ", and ".join(parts)
