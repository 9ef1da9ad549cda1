"""Task runners: which files define their targets, and what each target runs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

LARGEST = 2_000_000  # Characters of a data file, with its YAML aliases written out.
MOST_GROWTH = 100  # How many times larger its aliases may make it.
DEEPEST = 32  # Lists and mappings within each other.


class Runner(NamedTuple):
    files: tuple[str, ...]  # The usual names of its main file, in the order that it tries them.
    table: str = ""  # The key that holds its targets; empty if they are rules, as in a Makefile.
    others: str = ""  # A pattern for the paths of its other files.


class Target(NamedTuple):
    body: str  # Its commands, one to a line.
    about: str = ""  # Its description, or the comment above it.
    needs: tuple[str, ...] = ()  # The targets that it depends on or calls.
    name: str = ""  # Its own name, also when it is listed under an alias.
    key: str | None = None  # Where a data file defines it, as in `scripts.test`.


RUNNERS = {
    "make": Runner(
        ("GNUmakefile", "makefile", "Makefile"), others=r"[^/]*\.(mk|make)|Makefile\.[\w-]+"
    ),
    "just": Runner(("justfile", "Justfile", ".justfile"), others=r"[^/]*\.just|JUSTFILE"),
    "task": Runner(
        ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"),
        "tasks",
        r"[^/]*[Tt]askfile[^/]*\.ya?ml|\.?taskfiles/.+\.ya?ml",
    ),
    "mise": Runner(
        ("mise.toml", ".mise.toml"),
        "tasks",
        r"\.?mise(\.[\w.-]+|/config(\.[\w.-]+)?|/conf\.d/[^/]+)?\.toml",
    ),
    "npm": Runner(("package.json",), "scripts"),
    "composer": Runner(("composer.json",), "scripts"),
    "deno": Runner(("deno.json", "deno.jsonc"), "tasks"),
    "poe": Runner(("pyproject.toml",), "tool.poe.tasks"),
}
INCLUDED_RULES = (".mk", ".just")

_RULE = re.compile(r"^(?:alias +(\S+) *:=|@?(\w[^:\n]{0,300}):(?!=)).*(?:\n+[ \t].*)*", re.M)
_NOT_A_RULE = re.compile(r"(?:ifn?eq|ifn?def|else|define|vpath) +[^\s:]|[^:]*(?:=|::=)")
_REST_OF_RECIPE = re.compile(r"(?:\n+(?:\t|#|ifn?eq\b|ifn?def\b|else\b|endif\b).*)*")
_TARGET_NAME = re.compile(r"[\w./%+-]+")
_MISE_SCRIPT = re.compile(r"(?:^|/)\.?mise[-/]tasks/(.+?)(?:/_default)?(?:\.\w+)?$")
_COMMANDS = ("cmd", "cmds", "run", "command", "shell", "script", "sequence", "parallel", "file")
_NEEDS = ("deps", "depends", "dependencies")
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){32}""")
_JSONC = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[\]}])')


def runner_of(path: str) -> str | None:
    """The runner whose targets a file can define. Each script in mise's task folders is one."""
    if _MISE_SCRIPT.search(path):
        return "mise"
    for name, runner in RUNNERS.items():
        if is_main_file(path, name) or (
            runner.others and re.search(rf"(?:^|/)(?:{runner.others})$", path)
        ):
            return name
    return None


def is_main_file(path: str, runner: str) -> bool:
    return path.rpartition("/")[2] in RUNNERS[runner].files


def targets_in(path: str, text: str) -> dict[str, Target]:
    """By name and by alias. Raises `ValueError` if the file does not parse."""
    runner, text = runner_of(path), text.removeprefix("\ufeff").replace("\r\n", "\n")
    if runner is None:
        return {}
    if script := _MISE_SCRIPT.search(path):
        found = [_script(script[1].replace("/", ":"), text)]
    elif table := RUNNERS[runner].table:
        found = list(_entries(parse(path, text), table))
    else:
        return _just_targets(text) if runner == "just" else _make_targets(text)
    by_alias = {alias: target for target, aliases in found for alias in aliases}
    return by_alias | {target.name: target for target, _ in found}


def rule_text(path: str, text: str, target: str) -> str:
    """A target's line and its commands in a Makefile or justfile; empty if it has none."""
    count = 1 if is_main_file(path, "just") else None  # Then come parameters.
    rules = _RULE.finditer(text) if target in text else ()
    return "\n".join(rule[0] for rule in rules if target in (rule[1] or rule[2]).split()[:count])


def parse(path: str, text: str) -> Any:
    """A JSON, TOML or YAML file, within limits. Raises `ValueError` if it does not parse."""
    if len(text) > LARGEST:
        raise ValueError("it is too large")
    try:
        if path.endswith(".toml"):
            return _toml(text)
        return _yaml(text) if path.endswith((".yml", ".yaml")) else _json(path, text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def value_at(data: Any, key: str) -> Any:
    """What parsed data holds at a dotted key, or `None`."""
    for name in key.split("."):
        data = data.get(name) if isinstance(data, dict) else None
    return data


def table_at(data: Any, key: str) -> dict[str, Any]:
    value = value_at(data, key)
    return value if isinstance(value, dict) else {}


def strings_in(value: Any, *keys: str) -> list[str]:
    """A string, those of a list, or those that mappings hold under some keys."""
    found, waiting = [], [value]
    while waiting:  # YAML's aliases can nest deeper than Python's stack.
        item = waiting.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, list | dict):
            waiting += reversed(item) if isinstance(item, list) else map(item.get, keys[::-1])
    return found


def _make_targets(text: str) -> dict[str, Target]:
    found: dict[str, list[Target]] = {}
    text = re.sub(r"\\\n[ \t]*", " ", text)
    rules = [rule for rule in _RULE.finditer(text) if rule[2] and not _NOT_A_RULE.match(rule[0])]
    for rule, end in zip(rules, [*(r.start() for r in rules[1:]), len(text)], strict=False):
        rest = _REST_OF_RECIPE.match(text, rule.end(), end)
        head, *lines = (rule[0] + (rest[0] if rest else "")).split("\n")
        head, _, remark = head[len(rule[2]) :].lstrip(":").partition("#")
        needs, _, inline = head.partition(";")
        target = Target(
            _commands([inline, *(line for line in lines if line[:1].isspace())]),
            remark.strip("# \t") or _comment_above(text, rule.start()),
            () if "=" in needs else tuple(filter(_TARGET_NAME.fullmatch, needs.split())),
        )
        for name in filter(_TARGET_NAME.fullmatch, rule[2].split()):
            found.setdefault(name, []).append(target)
    return {name: _merged(name, parts) for name, parts in found.items()}


def _merged(name: str, rules: list[Target]) -> Target:
    """Several rules of a Makefile may speak of one target."""
    return Target(
        "\n".join(rule.body for rule in rules if rule.body),
        next((rule.about for rule in rules if rule.about), ""),
        tuple(need for rule in rules for need in rule.needs),
        name,
    )


def _just_targets(text: str) -> dict[str, Target]:
    found = {name: Target("", name=name) for name in re.findall(r"(?m)^mod\?? +([\w-]+)", text)}
    aliases = {}
    for rule in _RULE.finditer(text):
        head, *lines = rule[0].split("\n")
        head = re.sub(r""""[^"]*"|'[^']*'|#.*""", "", head)
        if rule[1]:
            aliases[rule[1]] = head.partition(":=")[2].strip()
        elif ":" in head and ":=" not in head:
            name, needs = rule[2].split()[0], re.findall(r"[\w-]+", head.partition(":")[2])
            found[name] = Target(
                _commands(lines), _comment_above(text, rule.start()), tuple(needs), name
            )
    return {a: found.get(name, Target("", name=name)) for a, name in aliases.items()} | found


def _commands(lines: list[str]) -> str:
    commands = (line.strip().lstrip("@-+") for line in lines)
    return "\n".join(command for command in commands if command and command[0] != "#")


def _comment_above(text: str, start: int) -> str:
    said: list[str] = []
    for line in reversed(text[max(start - 1000, 0) : start].split("\n")[:-1]):
        if doc := re.match(r"""\[doc[(:] *["'](.*)["']""", line):
            return doc[1]
        if line.startswith("#"):
            said.insert(0, line.strip("# \t"))
        elif not line.startswith(("[", ".PHONY")):
            break
    return " ".join(said).strip()


def _script(name: str, text: str) -> tuple[Target, list[str]]:
    """A script gives its settings in comments, such as `#MISE depends=["build"]`."""
    lines = re.findall(r"(?mi)^(?:#|//) ?\[?mise\]? +(\w+) *=(.*)", text)
    settings = {key: re.findall(r'"([^"]*)"', value) for key, value in lines}
    about, needs = " ".join(settings.get("description", ())), settings.get("depends", ())
    target = Target(_commands(text.split("\n")), about, tuple(needs), name)
    return target, settings.get("alias", [])


def _entries(data: Any, table: str) -> Iterator[tuple[Target, list[str]]]:
    """Each target of a data file, with its aliases."""
    for name, entry in table_at(data, table).items():
        settings = entry if isinstance(entry, dict) else {}
        about = strings_in(settings, "desc", "description", "help", "summary")
        needs = strings_in([settings.get(key) for key in _NEEDS], "task")
        commands = strings_in(entry, *_COMMANDS)
        steps = [entry, *(settings.get(key) for key in _COMMANDS)]
        calls = (step for each in steps if isinstance(each, list) for step in each)
        needs += strings_in([c for c in calls if isinstance(c, dict)], "task", "tasks", "ref")
        if table == RUNNERS["poe"].table:  # A string in a sequence names another task.
            listed = strings_in(entry if isinstance(entry, list) else settings.get("sequence"))
            needs, commands = needs + listed, [c for c in commands if c not in listed]
        body = "\n".join(command.strip() for command in commands)
        target = Target(body, "".join(about[:1]).strip(), tuple(needs), name, f"{table}.{name}")
        yield target, strings_in(settings, "alias", "aliases")


def _json(path: str, text: str) -> Any:
    import json

    if path.endswith((".jsonc", "deno.json")):
        text = _LAST_COMMA.sub(r"\1", _JSONC.sub(r"\1", text))
    return json.loads(text)


def _toml(text: str) -> Any:
    import tomllib

    if _DEEP_KEY.search(text):  # tomllib's memory grows with the square of a key's length.
        raise ValueError("a key has too many parts")
    return tomllib.loads(text)


def _yaml(text: str) -> Any:
    """Every scalar is a string, so the version 3.10 and the key `on` stay as they are written."""
    import yaml

    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return _built(events, min(LARGEST, MOST_GROWTH * (len(text) + 1)))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"bad YAML at line {mark.line + 1}" if mark else "bad YAML") from None


def _built(events: Iterator[Any], largest: int) -> Any:
    """The last document. An alias counts for all that it stands for, so no walk can be long."""
    import yaml

    items: list[Any] = []
    opened: list[tuple[Any, list[Any], int]] = []
    anchored: dict[str, tuple[Any, int]] = {}
    size = 0
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event, items, size))
            items, size = [], size + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            value = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
            start, items, before = opened.pop()
            items.append(value)
            anchored[start.anchor or ""] = value, size - before
        elif isinstance(event, yaml.ScalarEvent):
            items.append(event.value)
            anchored[event.anchor or ""] = event.value, len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            shared, weight = anchored.get(event.anchor or "", ("", 1))
            items.append(shared)
            size += weight
        if len(opened) > DEEPEST:
            raise ValueError("it is nested too deeply")
        if size > largest:
            raise ValueError("its aliases make it too large")
    return items[-1] if items else None


def _mapping(items: list[Any]) -> dict[str, Any]:
    own = {k: value for k, value in zip(items[::2], items[1::2], strict=True) if isinstance(k, str)}
    merged = own.pop("<<", [])
    bases = reversed(merged) if isinstance(merged, list) else [merged]
    return {k: value for base in bases if isinstance(base, dict) for k, value in base.items()} | own
