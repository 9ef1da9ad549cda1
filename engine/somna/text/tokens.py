"""Count tokens without knowing the reader's tokenizer."""

from math import ceil

ASCII_CHARACTERS_PER_TOKEN = 3.5  # Between English prose and source code.


def estimate_tokens(text: str) -> int:
    """Estimate a text's cost to a language model. Each character outside ASCII counts as one."""
    plain = len(text.encode("ascii", "ignore"))
    return ceil(plain / ASCII_CHARACTERS_PER_TOKEN) + len(text) - plain
