"""A procedure's text: a paragraph on when it applies, and then its steps."""

import re

FEWEST_STEPS = 2  # Lines. A single one is a command, which is cheaper to give than to point to.

_FENCES = ("```", "~~~")
_BLOCK = re.compile(r"[-*+] |\d+[.)] |#{1,6} |```|~~~|$")


def occasion_of(text: str) -> str | None:
    """When it applies, which may be left unsaid. `None` if the text has no steps."""
    lines = [line.strip() for line in text.strip().splitlines()]
    if lines and lines[0].startswith("# "):
        lines = lines[next((n for n, line in enumerate(lines) if n and line), 1) :]
    start = next((n for n, line in enumerate(lines) if _BLOCK.match(line)), len(lines))
    steps = [line for line in lines[start:] if line and not line.startswith(_FENCES)]
    return " ".join(lines[:start]) if len(steps) >= FEWEST_STEPS else None


def steps_note(memory_id: str) -> str:
    return f"(steps: `somna context {memory_id}`)"
