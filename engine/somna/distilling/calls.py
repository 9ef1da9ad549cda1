"""What the two ways to reach a model have in common."""

from typing import NamedTuple

KEY_VARIABLE = "SOMNA_DISTIL_KEY"
ANSWER_TOKENS = 1500
LARGEST_BYTES = 1 << 20


class Reply(NamedTuple):
    text: str
    tokens: int | None = None  # Of the prompt and the answer, if they were counted.


class CallError(Exception):
    """No answer came. The message says why."""
