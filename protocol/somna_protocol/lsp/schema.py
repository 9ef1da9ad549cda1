"""The `memory/*` methods, and their JSON Schema. Both come from the table of operations."""

from typing import Annotated, Any

import msgspec

from somna.api.base import doc
from somna.errors import ERROR_MEANINGS
from somna.operations import OPERATIONS, PURGE
from somna_protocol.lsp.errors import CODES

VERSION = 1  # Within one version, methods and fields are only added.
DID_CHANGE = "memory/didChange"
METHODS = {f"memory/{name}": each for name, each in OPERATIONS.items() if each is not PURGE}

# What any request may add to its operation's parameters.
ROUTING: dict[str, dict[str, Any]] = {
    "uri": {"type": "string", "description": "A file or folder whose project is meant."},
    "workDoneToken": {"type": ["integer", "string"], "description": "A token for `$/progress`."},
}


class DidChange(msgspec.Struct):
    """Some process has changed the project's store or the user's."""

    uri: Annotated[str, doc("The project's folder.")]
    revision: Annotated[str, doc("As from `memory/revision`.")]


def schema() -> dict[str, Any]:
    structs = [struct for each in METHODS.values() for struct in (each.request, each.result)]
    references, definitions = msgspec.json.schema_components([*structs, DidChange])
    methods = {}
    for (name, operation), request, result in zip(
        METHODS.items(), references[::2], references[1::2], strict=False
    ):
        params = definitions[request["$ref"].rpartition("/")[2]]
        params = {**params, "properties": params["properties"] | ROUTING}
        methods[name] = {"description": operation.summary, "params": params, "result": result}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Somna's memory protocol",
        "version": VERSION,
        "methods": methods,
        "notifications": {DID_CHANGE: {"description": DidChange.__doc__, "params": references[-1]}},
        "errors": {
            name: {"code": n, "description": ERROR_MEANINGS[name]} for name, n in CODES.items()
        },
        "$defs": definitions,
    }
