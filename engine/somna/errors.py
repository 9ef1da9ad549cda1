"""The one exception that the engine raises on purpose."""

import errno
import os
from typing import Literal

ErrorCode = Literal[
    "invalid_params",
    "invalid_input",
    "too_large",
    "secret",
    "not_found",
    "ambiguous",
    "refused",
    "invalid_settings",
    "model_unavailable",
    "remote_failed",
    "store_busy",
    "store_damaged",
    "store_read_only",
    "store_too_new",
    "io_error",
    "internal",
]

ERROR_MEANINGS: dict[ErrorCode, str] = {
    "invalid_params": "A parameter is unknown, missing, of the wrong type or not a date.",
    "invalid_input": "A text is empty or not UTF-8, or a line of a batch is malformed.",
    "too_large": "A text, list or batch is past its limit.",
    "secret": "The input holds something shaped like a credential.",
    "not_found": "No memory or link matches.",
    "ambiguous": "Several match; the message lists them, one to a line.",
    "refused": "The request is well formed, but makes no sense in the present state.",
    "invalid_settings": "A settings file or `SOMNA_` variable cannot be understood.",
    "model_unavailable": "The encoder could not be downloaded or loaded.",
    "remote_failed": "A git remote could not be reached, or refused. Trying again is safe.",
    "store_busy": "Another process held the store for too long. Trying again is safe.",
    "store_damaged": "The store cannot be read. It was left as it is; `recover` is the way back.",
    "store_read_only": "The store can be read but not written.",
    "store_too_new": "A later version of Somna wrote the store.",
    "io_error": "The operating system refused, as with a full disk.",
    "internal": "A fault in Somna.",
}


class SomnaError(Exception):
    """A failure with a stable `code`, and a `message` that gives the cause and what to do.

    `field` is the path of the parameter at fault, such as `memories[3].text`, if there is one.
    """

    def __init__(self, code: ErrorCode, message: str, field: str | None = None) -> None:
        super().__init__(code, message, field)
        self.code: ErrorCode = code
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return self.message


def bad_field(code: ErrorCode, field: str, complaint: str) -> SomnaError:
    return SomnaError(code, f"`{field}` {complaint}", field)


def disk_full(file: object) -> SomnaError:
    place = f"The disk that holds {os.path.dirname(str(file))}" if file else "The disk"
    advice = "What was stored before is safe. Free some space, and try again."
    return SomnaError("io_error", f"{place} is full. {advice}")


def refusal_by_system(error: OSError) -> SomnaError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full(error.filename)
    place = error.filename or "a file"
    return SomnaError("io_error", f"Cannot use {place}: {error.strerror or error}.")


def cause_of(error: Exception) -> str:
    """For a report that names the file already."""
    return f"{error.strerror}." if isinstance(error, OSError) else str(error)
