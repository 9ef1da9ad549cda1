"""Commands for programs, and not for people."""

import json
import sys
from pathlib import Path

from somna_cli.command import Call, Command, switch


def _lsp(call: Call) -> None:
    from somna_protocol.lsp.server import serve

    call.failed = bool(serve(Path(call.options.get("directory", ".")), call.agent))


def _schema(call: Call) -> None:
    from somna_protocol.lsp.schema import schema

    sys.stdout.write(json.dumps(schema(), indent=2) + "\n")


COMMANDS = (
    Command(
        "lsp",
        None,
        options=[switch("--stdio", "Ignored: stdio is the only transport.")],
        run=_lsp,
        about="Serve an editor or an agent over stdin and stdout.",
    ),
    Command("schema", None, run=_schema, about="Print the JSON Schema of what `somna lsp` speaks."),
)
