"""Cutting long texts and outputs down to what is worth keeping."""

import re

LONGEST_TEXT = 20_000
LONGEST_OUTPUT = 2_000

_GAP = "\n…\n"
_START = 500
_END = 700
_LONGEST_ERROR_LINE = 240
_SEARCHED = 1 << 20
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ERROR = re.compile(
    "error|fail|fatal|panic|exception|traceback|denied|not found|no such|cannot|undefined|assert"
)


def clip(text: str, limit: int = LONGEST_TEXT) -> str:
    """Keep both ends."""
    if len(text) <= limit:
        return text
    half = (limit - len(_GAP)) // 2
    return text[:half] + _GAP + text[-half:]


def clip_output(output: str) -> str:
    """Keep the start, the first error lines and the end."""
    output = clip(output, _SEARCHED)
    if "\x1b" in output:
        output = _COLOUR.sub("", output)
    output = output.strip()
    if len(output) <= LONGEST_OUTPUT:
        return output
    start = output.rfind("\n", _START // 2, _START) + 1 or _START
    end = output.find("\n", -_END, -_END // 2) + 1 or len(output) - _END
    errors = _error_lines(output[start:end], LONGEST_OUTPUT - _START - _END - 2 * len(_GAP))
    if not errors:
        return clip(output, LONGEST_OUTPUT)
    return _GAP.join((output[:start].rstrip(), errors, output[end:]))


def _error_lines(text: str, room: int) -> str:
    kept: list[str] = []
    for line in dict.fromkeys(text.split("\n")):
        if _ERROR.search(line.lower()):
            kept.append(clip(line.strip(), _LONGEST_ERROR_LINE))
            room -= len(kept[-1]) + 1
            if room < 0:
                kept.pop()
                break
    return "\n".join(kept)
