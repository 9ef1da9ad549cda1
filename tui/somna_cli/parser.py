"""Read a command's arguments. Its flags and their help come from its operation's request."""

import argparse
import re
import textwrap
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NoReturn

from msgspec import inspect

from somna import SomnaError
from somna.api.fields import Field, fields_of
from somna.operations import Operation
from somna_cli.command import Call, Command, Option, option, switch

COMMON = (
    option("-C", "Run as if started in this folder.", dest="directory", metavar="DIR"),
    switch("--json", "Print the result, or the error, as JSON."),
    option("--agent", "Write as this agent, and not as a person.", metavar="NAME"),
)

# Where a flag is not simply the field's name. A list is given by repeating its flag.
_FLAGS = {
    "tags": "--tag",
    "kinds": "--kind",
    "states": "--state",
    "aliases": "--alias",
    "anchors": "--anchor",
    "cites": "--cite",
    "authors": "--author",
    "expires_at": "--expires",
}
_TIMES = ("at", "known_at", "since", "until", "valid_from", "expires_at", "due")
_METAVARS = {
    **dict.fromkeys(_TIMES, "TIME"),
    "budget": "TOKENS",
    "file": "PATH",
    "cites": "PLACE",
    "replaces": "ID",
    "both_hold": "ID",
    "commit": "REV",
    "by": "NAME",
    "authors": "NAME",
    "assignee": "NAME",
}
_NUMBERS: dict[type[inspect.Type], type] = {inspect.IntType: int, inspect.FloatType: float}
_Formatter = argparse.RawDescriptionHelpFormatter
_LITERAL = "\0"  # Marks an argument as no flag. The system lets no real argument hold it.


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **settings: Any) -> None:
        settings |= {"allow_abbrev": False, "argument_default": argparse.SUPPRESS}
        # argparse makes a formatter for each argument, and finding the terminal's width is slow.
        super().__init__(prog, formatter_class=partial(_Formatter, width=80), **settings)

    def format_help(self) -> str:
        self.formatter_class = _Formatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        cause = message.replace(_LITERAL, "").replace("\\x00", "")
        if unknown := re.match(r"unrecognized arguments: (-[^\s=]{1,40})?", message):
            cause = self._unknown(unknown[1]) if unknown[1] else self._surplus()
        elif "--kind: invalid choice: 'task'" in cause:
            cause += ". `somna remember TEXT --status todo` makes a task"
        message = f"{cause[:1].upper()}{cause[1:]}. See `{self.prog} --help`."
        raise SomnaError("invalid_params", message)

    def _unknown(self, flag: str) -> str:
        from somna_cli.guesses import advice_on_flag

        known = [name for action in self._actions for name in action.option_strings]
        return f"unknown option {flag} ({advice_on_flag(flag, known)})"

    def _surplus(self) -> str:
        names = [str(action.metavar) for action in self._actions if not action.option_strings]
        if set(names) <= {"ID"}:
            return f"too many arguments (it takes {'one ID' if names else 'none'})"
        return "too many arguments (put a text of several words in quotes)"


def read(command: Command, arguments: Sequence[str]) -> Call:
    parser = Parser(f"somna {command.name}")
    describe(parser, command)
    if not {"-h", "--help"} & set(arguments):
        parser.usage = ""  # Otherwise argparse formats it on every run.
    parsed = vars(parser.parse_intermixed_args(_mark_literals(arguments)))
    given = {name: _unmark(value) for name, value in parsed.items()}
    for name in command.arguments:
        if name.endswith("..."):
            given[name.rstrip(".")] = " ".join(given[name.rstrip(".")])
    params = {f.name: given.pop(f.name) for f in _fields(command.operation) if f.name in given}
    return Call(command, params, given)


def describe(parser: argparse.ArgumentParser, command: Command) -> None:
    """Give a parser a command's arguments, flags and help."""
    parser.description = textwrap.fill(command.summary, 78)
    if command.examples:
        parser.epilog = "\n  ".join(["examples:", *command.examples])
    for name, settings in options_of(command):
        parser.add_argument(name, **settings)
    common = parser.add_argument_group("for every command")
    for name, settings in COMMON:
        common.add_argument(name, **settings)


def options_of(command: Command) -> list[Option]:
    """A command's arguments in order, then its flags. Its own replace those of the same field."""
    fields = {field.name: field for field in _fields(command.operation)}
    arguments = [_argument(spec, fields.pop(spec.rstrip("?."))) for spec in command.arguments]
    own = {settings.get("dest"): Option(name, settings) for name, settings in command.options}
    flags = [own[name] if name in own else _flag(field) for name, field in fields.items()]
    return [*arguments, *flags, *(each for each in command.options if each not in flags)]


def in_flag_terms(error: SomnaError, command: Command) -> SomnaError:
    """Reword an error to name flags and arguments, where the engine names its fields."""
    if error.field is None:
        return error
    names = {
        settings.get("dest", name): name if name.startswith("-") else settings["metavar"]
        for name, settings in options_of(command)
    }
    message = re.sub(r"`(\w+)(?:\[\d+\])?`", lambda m: names.get(m[1], m[0]), error.message)
    return SomnaError(error.code, message, error.field)


@cache
def _fields(operation: Operation[..., Any] | None) -> list[Field]:
    return fields_of(operation.request) if operation else []


def _argument(spec: str, field: Field) -> Option:
    count = "+" if field.many or spec.endswith("...") else None
    count = ("*" if count else "?") if spec.endswith("?") else count
    return option(field.name, _help(field), metavar=_metavar(field), nargs=count)


def _flag(field: Field) -> Option:
    name = _FLAGS.get(field.name, "--" + field.name.replace("_", "-"))
    settings: dict[str, Any]
    if isinstance(field.type, inspect.BoolType):
        settings = {"action": argparse.BooleanOptionalAction if field.nullable else "store_true"}
    else:
        settings = {
            "action": "append" if field.many else "store",
            "metavar": _metavar(field),
            "type": _NUMBERS.get(type(field.type)),
            "choices": field.choices or None,
        }
    return option(name, _help(field), dest=field.name, **settings)


def _metavar(field: Field) -> str:
    if type(field.type) in _NUMBERS:
        return _METAVARS.get(field.name, "N")
    singular = _FLAGS.get(field.name, field.name.removesuffix("s") if field.many else field.name)
    return _METAVARS.get(field.name, singular.lstrip("-").upper())


def _help(field: Field) -> str:
    choices = f" One of: {', '.join(field.choices)}." if len(field.choices) > 1 else ""
    default = f" Default: {field.default}." if field.default else ""
    return f"{field.description}{choices}{default}"


def _mark_literals(arguments: Sequence[str]) -> list[str]:
    """Mark what follows `--`, and prose that starts with a dash.

    Left to argparse, both are misread in ways that differ between versions of Python.
    """
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [
        _LITERAL + argument if place > end or re.match(r"-[^=]*\s", argument) else argument
        for place, argument in enumerate(arguments)
        if place != end
    ]


def _unmark(value: object) -> Any:
    if isinstance(value, list):
        return [_unmark(item) for item in value]
    return value.removeprefix(_LITERAL) if isinstance(value, str) else value
