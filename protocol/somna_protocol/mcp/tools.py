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
from somna_protocol.mcp.arguments import as_flag, typed

_TYPES = {inspect.BoolType: "boolean", inspect.IntType: "integer", inspect.FloatType: "number"}


class Tool(NamedTuple):
    name: str
    operation: Operation[..., Any]
    description: str
    parameters: str
    answer: Callable[[Any, Brain], str]
    defaults: Mapping[str, object] = {}
    unlisted: str = ""  # Parameters that are taken, but not worth every session's tokens.
    # A tool to run instead, when a parameter with that tool's name is given.
    other: "Tool | None" = None

    @property
    def writes(self) -> bool:
        return self.operation.writes or bool(self.other and self.other.writes)

    def describe(self) -> dict[str, Any]:
        own = self.listed()
        fields = (self.other.listed() if self.other else {}) | own
        properties = {name: _schema(field) for name, field in fields.items()}
        if self.other:
            properties.setdefault(self.other.name, {"type": "boolean"})
        required = [name for name, field in own.items() if field.required]
        hint = {"destructiveHint": False} if self.writes else {"readOnlyHint": True}
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": {"type": "object", "properties": properties, "required": required},
            "annotations": {**hint, "openWorldHint": False},
        }

    def listed(self) -> dict[str, Field]:
        names = self.parameters.split()
        return {f.name: f for f in fields_of(self.operation.request) if f.name in names}

    def run(self, brain: Brain, arguments: object) -> str:
        given = {} if arguments is None else arguments
        if not isinstance(given, dict):
            raise SomnaError("invalid_params", "`arguments` must be an object.")
        given = {name: value for name, value in given.items() if value is not None}
        if (other := self.other) and other.name in given:
            is_switch = other.name not in other.listed()
            switch = as_flag(given.pop(other.name)) if is_switch else True
            if not isinstance(switch, bool):
                raise bad_field("invalid_params", other.name, "must be true or false.")
            if switch:
                return other.run(brain, given)
        for name in given.keys() - {*self.parameters.split(), *self.unlisted.split()}:
            known = ", ".join(self.describe()["inputSchema"]["properties"])
            raise bad_field("invalid_params", excerpt(name, 40), f"is unknown. Use: {known}.")
        params = {**self.defaults, **typed(given, fields_of(self.operation.request))}
        return self.answer(brain.call(self.operation.name, params), brain)


READY = Tool(
    "tasks",
    operations.READY,
    "List the tasks that are ready, best first.",
    "",
    answers.ready,
    {"limit": answers.MOST_LISTED},
    unlisted="limit assignee all_projects",
)
SET_TASK = Tool("id", operations.TASK, "", "id status", answers.task, unlisted="due assignee")
APPEND = Tool("append", operations.APPEND, "", "id text", answers.extended)
HISTORY = Tool(
    "history", operations.HISTORY, "", "query", answers.passages, unlisted="limit budget"
)
NEXT_STRETCH = Tool("distil", operations.DISTIL, "", "", answers.stretch, {"next": True})
TOOLS = (
    Tool(
        "orient",
        operations.BRIEF,
        "Get the project's most valuable memories. Call it first, unless you have them.",
        "budget",
        answers.brief,
    ),
    Tool(
        "recall",
        operations.RECALL,
        "Search the project's memory by meaning: decisions, conventions, gotchas, commands. "
        "Use it before exploring, or saying you don't know. "
        "`history`: past sessions and commits.",
        "query limit at known_at",
        answers.hits,
        {"limit": 5},
        unlisted="kinds tags scope since until task file all_projects",
        other=HISTORY,
    ),
    Tool(
        "about",
        operations.ABOUT,
        "List the memories of some code, before you change it.",
        "target",
        answers.about,
        unlisted="history",
    ),
    Tool(
        "context",
        operations.CONTEXT,
        "Read a memory, task or procedure in full, with what is linked to it.",
        "topic budget",
        answers.bundle,
        unlisted="all_projects",
    ),
    READY._replace(
        description="List the tasks that are ready, or set one's status: `doing` claims it. "
        "Then get its `context`.",
        other=SET_TASK,
    ),
    Tool(
        "remember",
        operations.REMEMBER,
        "Save one lasting fact, and cite its code. No secrets or guesses. "
        "A procedure is a titled `command`: say when, then the steps.",
        "text kind tags pinned scope title anchors cites replaces valid_from session status",
        answers.remembered,
        unlisted="aliases private confidence importance expires_at due assignee both_hold "
        "everywhere passage quotation",
    ),
    Tool(
        "confirm",
        operations.CONFIRM,
        "Say that memories helped, so they last.",
        "ids wrong reason question",
        answers.counted,
    ),
    Tool(
        "correct",
        operations.CORRECT,
        "Replace a wrong or outdated memory. The old one stays as history. "
        "To add to its end instead, set `append`.",
        "id text",
        answers.corrected,
        unlisted="valid_from title anchors cites everywhere",
        other=APPEND,
    ),
    Tool(
        "verify",
        operations.VERIFY,
        "Say that stale or doubted memories still hold, after checking the code.",
        "ids",
        answers.counted,
        unlisted="commit place",
    ),
    Tool(
        "link",
        operations.LINK,
        "Link two memories, so one brings up the other.",
        "source target relation",
        answers.linked,
    ),
)


def offered(read_only: bool) -> dict[str, Tool]:
    tools = [*(tool for tool in TOOLS if not tool.writes), READY] if read_only else TOOLS
    return {tool.name: tool for tool in tools}


def _schema(field: Field) -> dict[str, Any]:
    one: dict[str, Any] = {"type": _TYPES.get(type(field.type), "string")}
    one |= {"enum": list(field.choices)} if field.choices else {}
    shape = {"type": "array", "items": one} if field.many else one
    return {**shape, "description": field.description}
