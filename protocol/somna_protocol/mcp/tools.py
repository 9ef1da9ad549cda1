"""The tools. Each is an operation with its most useful parameters, and a short answer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec import inspect

from somna import Brain, SomnaError, operations
from somna.api.fields import Field, fields_of
from somna.errors import bad_field
from somna.operations import Operation
from somna.text.inert import excerpt
from somna_protocol.mcp import answers

_TYPES = {inspect.BoolType: "boolean", inspect.IntType: "integer", inspect.FloatType: "number"}


class Tool(NamedTuple):
    name: str
    operation: Operation[..., Any]
    description: str
    parameters: str
    answer: Callable[[Any, Brain], str]
    defaults: Mapping[str, object] = {}
    unlisted: str = ""  # Parameters that are taken, but not worth every session's tokens.

    def describe(self) -> dict[str, Any]:
        fields = [f for f in fields_of(self.operation.request) if f.name in self.parameters.split()]
        schema = {
            "type": "object",
            "properties": {field.name: _schema(field) for field in fields},
            **({"required": names} if (names := [f.name for f in fields if f.required]) else {}),
        }
        hint = {"destructiveHint": False} if self.operation.writes else {"readOnlyHint": True}
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            "annotations": {**hint, "openWorldHint": False},
        }

    def run(self, brain: Brain, arguments: object) -> str:
        given = {} if arguments is None else arguments
        if not isinstance(given, dict):
            raise SomnaError("invalid_params", "`arguments` must be an object.")
        for name in given.keys() - {*self.parameters.split(), *self.unlisted.split()}:
            known = ", ".join(self.parameters.split())
            raise bad_field("invalid_params", excerpt(name, 40), f"is unknown. Use: {known}.")
        params = {**self.defaults, **{k: v for k, v in given.items() if v is not None}}
        return self.answer(brain.call(self.operation.name, params), brain)


TOOLS = (
    Tool(
        "orient",
        operations.BRIEF,
        "Get the project's most valuable memories. Call it first, unless you have them already.",
        "budget",
        answers.brief,
    ),
    Tool(
        "recall",
        operations.RECALL,
        "Search the project's long-term memory by meaning: decisions, conventions, gotchas, "
        "commands. Use it before exploring, or saying that you don't know.",
        "query limit at known_at",
        answers.hits,
        {"limit": 5},
        unlisted="kinds tags scope since until task file",
    ),
    Tool(
        "about",
        operations.ABOUT,
        "List the memories of some code, before you change it.",
        "target",
        answers.about,
    ),
    Tool("show", operations.SHOW, "Read one memory in full.", "id", answers.whole),
    Tool(
        "remember",
        operations.REMEMBER,
        "Save one lasting fact. Code named in `backticks` is tied to it. No secrets or guesses.",
        "text kind tags pinned scope title anchors valid_from session",
        answers.remembered,
        unlisted="aliases private confidence importance expires_at",
    ),
    Tool(
        "confirm",
        operations.CONFIRM,
        "Say that memories helped, so that they last.",
        "ids wrong reason",
        answers.counted,
    ),
    Tool(
        "correct",
        operations.CORRECT,
        "Replace a wrong or outdated memory. The old one stays as history.",
        "id text",
        answers.corrected,
        unlisted="valid_from title anchors",
    ),
    Tool(
        "verify",
        operations.VERIFY,
        "Say that stale memories still hold, once you have checked the code.",
        "ids",
        answers.counted,
    ),
    Tool(
        "link",
        operations.LINK,
        "Link two memories, so that one brings up the other.",
        "source target relation",
        answers.linked,
    ),
)


def offered(read_only: bool) -> dict[str, Tool]:
    return {tool.name: tool for tool in TOOLS if not (read_only and tool.operation.writes)}


def _schema(field: Field) -> dict[str, Any]:
    one: dict[str, Any] = {"type": _TYPES.get(type(field.type), "string")}
    one |= {"enum": list(field.choices)} if field.choices else {}
    shape = {"type": "array", "items": one} if field.many else one
    return {**shape, "description": field.description}
