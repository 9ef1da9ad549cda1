"""Write the reference pages from the tables of operations and commands: python docs/generate.py"""

import json
import keyword
import re
from argparse import BooleanOptionalAction
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, inspect

from somna import settings
from somna.api import limits
from somna.api.fields import Field, fields_of
from somna.errors import ERROR_MEANINGS
from somna.operations import OPERATIONS
from somna_cli import parser
from somna_cli.catalogue import GROUPS
from somna_cli.command import Option
from somna_protocol.lsp.schema import ROUTING, schema

NOTICE = "<!-- Written by docs/generate.py. Change the code, then run that. -->"
TYPE_NAMES: dict[type[inspect.Type], str] = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DateTimeType: "time",
    inspect.DictType: "object",
    inspect.LiteralType: "string",
}
LIMITS = {
    "A memory's text": f"{limits.TEXT_CHARACTERS:,} characters",
    "A question": f"{limits.QUESTION_CHARACTERS:,} characters",
    "A reason": f"{limits.REASON_CHARACTERS:,} characters",
    "A title, alias, tag, relation, session or author": f"{limits.LABEL_CHARACTERS} characters",
    "Tags, aliases or ids in one request": f"{limits.LIST_ITEMS:,}",
    "A memory's free fields": f"{limits.FIELDS_BYTES:,} bytes, {limits.FIELDS_DEPTH} levels deep",
    "A file to import": f"{limits.BATCH_BYTES >> 20} MiB, {limits.FILE_RECORDS:,} records",
    "A Markdown file to import": f"{limits.NOTE_BYTES >> 20} MiB",
    "Values in a batch, an editor's message or a file to import": f"{limits.PARSED_VALUES:,}",
    "A dump to load": f"{limits.DUMP_BYTES >> 30} GiB",
    "A file of synonyms": f"{limits.SYNONYMS_BYTES >> 20} MiB",
    "A file of settings": f"{settings.LARGEST_BYTES >> 10} KiB",
    "A batch": f"{limits.BATCH_MEMORIES:,} memories, {limits.BATCH_BYTES >> 20} MiB",
}


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`somna [-C DIR] COMMAND`. The exit status is 0 on success, also with no results; 1 on a "
        "failure or refusal; 2 on misuse. Results go to stdout and all else to stderr. `--` ends "
        "the options. With `--json`, stdout is the [operation's result](operations.md), or "
        '`{"error": {"code", "message"}}`. Every command takes:'
    )
    yield _options(parser.COMMON)
    for group, commands in GROUPS.items():
        yield f"## {group}"
        for command in commands:
            yield f"### somna {command.name}"
            yield command.summary
            if options := parser.options_of(command):
                yield _options(options)
            if command.examples:
                yield "\n".join(["```sh", *command.examples, "```"])


def operations_page() -> Iterator[str]:
    yield "# Operations"
    yield (
        "Each operation is a method of [`Brain`](library.md), and most are also a "
        "[command](commands.md) and a [request](methods.md). Times come back as RFC 3339, in UTC. "
        "Later versions may add fields and new values of `kind`, "
        "`state` and the like, so accept those that you do not know."
    )
    shared: dict[type[Struct], None] = {}
    for operation in OPERATIONS.values():
        method = re.sub("[A-Z]", lambda hump: f"_{hump[0].lower()}", operation.name)
        method += "_" * keyword.iskeyword(method)
        yield f"## {operation.name}"
        yield f"{operation.summary} In Python: `Brain.{method}`."
        if fields := fields_of(operation.request):
            yield _table(("Parameter", "Type", "Default", ""), map(_parameter, fields))
        yield _table(("Result", "Type", ""), map(_result, fields_of(operation.result)))
        shared |= dict.fromkeys(_nested(operation.result))
    yield "# Types"
    for struct in shared:
        yield f"## {struct.__name__}"
        yield struct.__doc__ or ""
        yield _table(("Field", "Type", ""), map(_result, fields_of(struct)))
    yield "# Errors"
    yield "On the command line, `invalid_params` exits with 2 and the others with 1."
    yield _table(("Code", "Meaning"), ((f"`{c}`", text) for c, text in ERROR_MEANINGS.items()))
    yield "# Limits"
    yield _table(("", "At most"), LIMITS.items())


def methods_page() -> Iterator[str]:
    described = schema()

    def fields(node: dict[str, Any]) -> str:
        node = described["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        names = [name for name, field in node["properties"].items() if field != ROUTING.get(name)]
        return ", ".join(f"`{n}{'' if n in node.get('required', ()) else '?'}`" for n in names)

    yield "# Methods"
    yield (
        f"Version {described['version']} of what [`somna lsp`](server.md) speaks. `somna schema` "
        "prints it as JSON Schema. A name with `?` may be left out. Any request may also have:"
    )
    yield _table(("", ""), ((f"`{name}`", each["description"]) for name, each in ROUTING.items()))
    yield "## Requests"
    rows = []
    for name, method in described["methods"].items():
        link = f"[`{name}`](operations.md#{name.removeprefix('memory/').lower()})"
        rows.append((link, fields(method["params"]), fields(method["result"])))
    yield _table(("Method", "Parameters", "Result"), rows)
    yield "## Notifications"
    for name, notification in described["notifications"].items():
        yield f"`{name}`, with {fields(notification['params'])}: {notification['description']}"
    yield "## Errors"
    yield (
        "An error of the engine has `data`, with its `code` by name and the `field` at fault. "
        "The other codes are those of JSON-RPC and LSP."
    )
    errors = described["errors"].items()
    yield _table(
        ("Code", "Name", ""), ((str(e["code"]), f"`{n}`", e["description"]) for n, e in errors)
    )
    yield "## A client"
    yield f"```python\n{Path(__file__).with_name('client.py').read_text()}```"


def pages() -> dict[Path, str]:
    sources = {
        "commands.md": commands_page(),
        "operations.md": operations_page(),
        "methods.md": methods_page(),
    }
    return {
        Path(__file__).with_name(name): "\n\n".join([NOTICE, *blocks]) + "\n"
        for name, blocks in sources.items()
    }


def _options(options: Iterable[Option]) -> str:
    def spelled(option: Option) -> str:
        value = option.settings.get("metavar", "")
        if option.settings.get("action") is BooleanOptionalAction:
            return f"{option.name}`, `--no-{option.name[2:]}"
        if option.name.startswith("-"):
            return f"{option.name} {value}".strip()
        return {"?": f"[{value}]", "+": f"{value}..."}.get(option.settings.get("nargs", ""), value)

    return _table(("", ""), ((f"`{spelled(each)}`", each.settings["help"]) for each in options))


def _parameter(field: Field) -> tuple[str, ...]:
    default = "required" if field.required else f"`{json.dumps(field.default)}`"
    choices = f" One of: {', '.join(field.choices)}." if field.choices else ""
    return f"`{field.name}`", _type(field), default, field.description + choices


def _result(field: Field) -> tuple[str, ...]:
    omitted = "" if field.required else f" Left out while `{json.dumps(field.default)}`."
    kind = _type(field) + (" or null" if field.nullable and field.required else "")
    return f"`{field.name}`", kind, (field.description + omitted).strip()


def _type(field: Field) -> str:
    if isinstance(field.type, inspect.StructType):
        name = field.type.cls.__name__
        name = f"[{name}](#{'remember' if name == 'NewMemory' else name.lower()})"
    else:
        name = TYPE_NAMES[type(field.type)]
    return f"list of {name}" if field.many else name


def _nested(struct: type[Struct]) -> Iterator[type[Struct]]:
    for field in fields_of(struct):
        if isinstance(field.type, inspect.StructType):
            yield field.type.cls
            yield from _nested(field.type.cls)


def _table(header: tuple[str, ...], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    for path, content in pages().items():
        path.write_text(content, "utf-8")
