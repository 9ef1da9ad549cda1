"""The commands that a project defines for itself, in task runners and entry scripts."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from somna.code.runners import RUNNERS, Target, runner_of, strings_in, table_at
from somna.exchange.manifests.files import Files
from somna.exchange.manifests.stacks import NODE, Stack, node_manager, python_prefix

MOST_INCLUDED = 20
SCRIPT_FOLDERS = ("script", "bin", "scripts")

_PROGRAMS = {"just": "just", "task": "task", "mise": "mise run", "make": "make"}
_INCLUDE = re.compile(r"^(?:-?include|import\??) +(.+)", re.M)
_TOX_SECTION = re.compile(r"^\[testenv(?::([\w-]+))?\].*((?:\n(?!\[).*)*)", re.M)
_TOX_COMMANDS = re.compile(r"^commands *=(.*(?:\n[ \t].*)*)", re.M)
_NOX_SESSION = re.compile(r"^@(?:nox\.)?session\b((?s:.{0,500}?))^def (\w+)", re.M)


class Task(NamedTuple):
    command: str  # What to type.
    file: str
    target: Target

    @property
    def anchor(self) -> str:
        return f"{self.file}::{self.target.key}" if self.target.key else self.file


Tasks = dict[str, Task]  # Those of one runner, by name and by alias.


def runner_tasks(files: Files) -> Iterator[Tasks]:
    """Those of each runner that belongs to no one language."""
    for runner, program in _PROGRAMS.items():
        yield _tasks(files, program, *_files_of(files, runner))


def stack_tasks(files: Files, stack: Stack) -> list[Tasks]:
    if stack.platform.topic == NODE:
        scripts = _tasks(files, f"{node_manager(files)} run", "package.json")
        return [scripts, _tasks(files, "deno task", *RUNNERS["deno"].files)]
    if stack.platform.topic == "PHP":
        return [_tasks(files, "composer", "composer.json")]
    if stack.platform.topic == "Python":
        poe = _tasks(files, f"{python_prefix(files)}poe", "pyproject.toml")
        return [poe, _nox(files), _tox(files)]
    return []


def script_tasks(files: Files, is_wanted: re.Pattern[str]) -> Tasks:
    """Scripts such as `script/test` and `bin/lint.sh`."""
    found: Tasks = {}
    for path in (path for folder in SCRIPT_FOLDERS for path in files.inside(folder)):
        name = re.sub(r"\.(sh|bash)$", "", path.rpartition("/")[2])
        if is_wanted.fullmatch(name) and (text := files.text(path)):
            is_shell = path.endswith("sh") or re.match(r"#!.*sh\b", text)
            runs = os.access(files.checkout.root / path, os.X_OK)
            if runs or is_shell:
                task = Task(path if runs else f"bash {path}", path, Target(text, name=name))
                found.setdefault(name, task)
    return found


def _files_of(files: Files, runner: str) -> list[str]:
    """Its files whose targets can be run from the root by their own names."""
    if runner == "mise":
        near = (p for p in files.checkout.files if re.match(r"(\.config/)?\.?mise[-./]", p))
        return [
            p for p in near if runner_of(p) == "mise" and not re.search(r"\.\w+\.toml|\.ps1", p)
        ]
    names = files.checkout.entries(".") or ()  # Some file systems ignore case.
    shared = [name for name in names if ".dist." in name and runner_of(name) == runner]
    main = next((name for name in (*RUNNERS[runner].files, *shared) if name in names), None)
    if main is None:
        return []
    named = " ".join(_INCLUDE.findall(files.text(main))).split()[:MOST_INCLUDED]
    included = (name.strip("\"'").removeprefix("./") for name in named)
    return [main, *(path for path in included if runner_of(path) == runner)]


def _tasks(files: Files, program: str, *paths: str) -> Tasks:
    return {
        name: Task(f"{program} {name}", path, target)
        for path in reversed(paths)
        for name, target in files.targets(path).items()
        if (target.body or target.needs) and "no test specified" not in target.body
    }


def _nox(files: Files) -> Tasks:
    found = {}
    for options, function in _NOX_SESSION.findall(files.text("noxfile.py")):
        named = re.search(r"""\bname *= *["']([\w-]+)""", options)
        name = named[1] if named else function
        found[name] = Task(f"nox -s {name}", "noxfile.py", Target("", name=name, key=function))
    return found


def _tox(files: Files) -> Tasks:
    """Its default environment is taken to run the tests."""
    found: list[tuple[str, str, str, str | None]] = [
        ("tox.ini", name, commands[1], None)
        for name, section in _TOX_SECTION.findall(files.text("tox.ini"))
        if (commands := _TOX_COMMANDS.search(section))
    ]
    for file, prefix in (("tox.toml", ""), ("pyproject.toml", "tool.tox.")):
        keys = {name: f"{prefix}env.{name}" for name in table_at(files.data(file), f"{prefix}env")}
        for name, key in {"": f"{prefix}env_run_base", **keys}.items():
            if strings_in(table_at(files.data(file), key), "commands"):
                found.append((file, name, "", f"{key}.commands"))
    return {
        name or "test": Task(f"tox -e {name or 'py'}", file, Target(body, name=name, key=key))
        for file, name, body, key in found
    }
