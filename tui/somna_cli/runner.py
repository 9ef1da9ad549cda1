"""Run one command: parse, call the engine, and print the result."""

import sys
from collections.abc import Sequence
from contextlib import closing

import msgspec

from somna import SomnaError
from somna.text.inert import inert_json
from somna_cli import output, parser
from somna_cli.command import Call, Command


def run(command: Command, arguments: Sequence[str]) -> Call:
    with closing(parser.read(command, arguments)) as call:
        try:
            call.result = command.run(call) if command.run else call.operate()
        except SomnaError as error:
            raise parser.in_flag_terms(error, command) from error
        call.progress.clear()
        if command.render and call.options.get("json"):
            write_json(call.result)
        elif command.render:
            output.write(command.render(call.result, call), sys.stdout)
    return call


def write_json(value: object) -> None:
    """Write one line of UTF-8, whatever the locale."""
    import json

    document = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    sys.stdout.buffer.write(f"{inert_json(document)}\n".encode())
