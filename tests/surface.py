"""The public surface, as one line for each thing that a program may rely on.

`python tests/surface.py` adds what is new to tests/promises/surface.txt. It removes nothing.
"""

import inspect
import json
import re
from argparse import BooleanOptionalAction
from pathlib import Path

import msgspec

import somna
from somna.api import results
from somna.api.fields import fields_of
from somna.operations import OPERATIONS
from somna.settings import Settings
from somna_cli import parser
from somna_cli.catalogue import COMMANDS
from somna_protocol.hooks.run import DEADLINES
from somna_protocol.lsp import commands as editor
from somna_protocol.lsp.schema import schema
from somna_protocol.mcp.tools import TOOLS

ROOT = Path(__file__).parent.parent
FILE = ROOT / "tests" / "promises" / "surface.txt"
NEEDS = " needs "  # Such a line is a demand on the caller: it may go, and none may be added.


def surface():
    parts = (_commands(), _operations(), _types(), _library(), _protocols(), _environment())
    return {line for part in parts for line in part}


def broken(promised, present):
    """What has gone, and what is newly demanded of the callers of something that was promised."""
    gone = {line for line in promised - present if NEEDS not in line}
    demands = {line for line in present - promised if NEEDS in line}
    return sorted(gone | {line for line in demands if line.partition(NEEDS)[0] in promised})


def promised():
    return set(FILE.read_text("utf-8").splitlines())


def _commands():
    yield from (f"option {name}" for name, _ in parser.COMMON)
    for name, command in COMMANDS.items():
        yield (head := f"command {name}")
        yield from [f"{head} runs {command.operation.name}"] if command.operation else []
        for place, (flag, settings) in enumerate(parser.options_of(command), 1):
            if not flag.startswith("-"):
                yield f"{head} argument {place} is {flag}"
                yield from [f"{head} takes many {flag}"] * (settings.get("nargs") in ("+", "*"))
                yield from [f"{head}{NEEDS}{flag}"] * (settings.get("nargs") in (None, "+"))
                continue
            yield f"{head} {flag}{' VALUE' * ('metavar' in settings)}"
            yield from [f"{head} --no-{flag[2:]}"] * (
                settings.get("action") is BooleanOptionalAction
            )


def _operations():
    for name, operation in OPERATIONS.items():
        yield f"operation {name} gives {operation.result.__name__}"
        yield from _parameters(f"operation {name}", operation.request)


def _parameters(head, struct):
    yield head
    for field in fields_of(struct):
        yield f"{head} takes {field.name}: {_type(field)}"
        yield from [f"{head} takes {field.name}: null"] * field.nullable
        yield from (f"{head} takes {field.name} = {choice}" for choice in field.choices)
        default = f"{head} defaults {field.name} to {json.dumps(field.default)}"
        yield f"{head}{NEEDS}{field.name}" if field.required else default


def _types():
    for name in results.__all__:
        yield f"library somna.api.results.{name}"
        for field in fields_of(getattr(results, name)):
            yield (head := f"field {name}.{field.name}: {_type(field)}")
            yield from [f"{head}, always there"] * field.required
            yield from [f"{head}, never null"] * (not field.nullable)


def _type(field):
    is_struct = isinstance(field.type, msgspec.inspect.StructType)
    name = field.type.cls.__name__ if is_struct else type(field.type).__name__.removesuffix("Type")
    return "list of " * field.many + name.replace("Literal", "Str")


def _library():
    yield from (f"library somna.{name}" for name in (*somna.__all__, "__version__"))
    yield from (f"library SomnaError.{name}" for name in vars(somna.SomnaError("refused", "")))
    brain = somna.Brain()
    public = {f"Brain.{name}": getattr(brain, name) for name in dir(brain) if name[0] != "_"}
    for name, member in {"Brain": somna.Brain, "NewMemory": somna.NewMemory, **public}.items():
        yield (head := f"library {name}")
        parameters = inspect.signature(member).parameters.values() if callable(member) else ()
        for place, each in enumerate(parameters, 1):
            is_placed = each.kind is not each.KEYWORD_ONLY
            yield from [f"{head} argument {place} is {each.name}"] * is_placed
            yield f"{head} takes {each.name}"
            yield from [f"{head}{NEEDS}{each.name}"] * (each.default is each.empty)


def _protocols():
    described = schema()
    yield from (f"method {name}" for name in (*described["methods"], *described["notifications"]))
    yield from (f"error {name} is {error['code']}" for name, error in described["errors"].items())
    yield from (f"editor command {name}" for name in editor.COMMANDS)
    yield from _parameters("editor commands", editor.Arguments)
    yield from (f"hook {event}" for event in DEADLINES)
    for tool in TOOLS:
        yield (head := f"tool {tool.name}")
        inputs = tool.describe()["inputSchema"]
        yield from (f"{head} takes {n}" for n in (*inputs["properties"], *tool.unlisted.split()))
        yield from (f"{head}{NEEDS}{name}" for name in inputs["required"])


def _environment():
    yield from _parameters("settings", Settings)
    for folder in ("engine", "protocol/somna_protocol", "tui"):
        for file in (ROOT / folder).rglob("*.py"):
            read = re.findall(r'environ\.get\("(SOMNA_\w+)"', file.read_text("utf-8"))
            yield from (f"variable {name}" for name in read)


if __name__ == "__main__":
    before = promised() if FILE.exists() else set()
    if faults := broken(before, surface()):
        raise SystemExit("\n".join(["This breaks a promise:", *faults]))
    FILE.write_text("".join(f"{line}\n" for line in sorted(before | surface())), "utf-8")
