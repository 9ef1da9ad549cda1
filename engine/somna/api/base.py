"""What requests and results have in common."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

Kind = Literal[
    "fact",
    "decision",
    "convention",
    "preference",
    "command",
    "gotcha",
    "insight",
    "goal",
    "episode",
    "relationship",
    "observation",
    "note",
    "rfc",
    "reference",
]
State = Literal[
    "live", "dormant", "superseded", "expired", "forgotten", "pending", "archived", "elsewhere"
]
Scope = Literal["project", "user"]
Decision = Literal["accept", "reject", "keep_both", "edit"]
Status = Literal["todo", "doing", "done", "dropped"]
Actor = Literal["person", "agent"]

DOCUMENTS = ("note", "rfc", "reference")  # The kinds that are long, and do not fade.
NO_CLAIMS = ("episode", *DOCUMENTS)  # The kinds that are never doubted or contradicted.
OPEN = ("todo", "doing")
STALE = ("changed", "missing")  # The states of an anchor that make its memory stale.

NEEDING_REVIEW = ("conflict", "propose_merge", "stale")  # A dream's actions that leave a question.
# The activity names that a dream passes to `on_progress`.
DREAM_ACTIVITIES = COMPARING, DREAMING = "Comparing memories", "Dreaming"

Count = Annotated[int, Meta(ge=0, le=10**9)]
Share = Annotated[float, Meta(ge=0, le=1)]


def doc(description: str) -> Meta:
    """Describe a field once, for the reference, `--help` and JSON schemas."""
    return Meta(description=description)


Id = Annotated[str, doc("A memory's id, or a unique prefix of it.")]
AllProjects = Annotated[bool, doc("Include every other project that you have written to.")]
Skipped = Annotated[Sequence[str], doc("With `all_projects`, why a project was skipped.")]


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Result(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A field that has a default is left out of JSON while it holds that default."""
