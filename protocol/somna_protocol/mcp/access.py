"""Who can reach the HTTP server: its address, and its token."""

import errno
import os
import re
import secrets
import socket
from pathlib import Path

from filelock import FileLock

from somna import SomnaError, settings
from somna.documents import Document, name_for, overwrite

VARIABLE = "SOMNA_MCP_TOKEN"
LOOPBACK = "127.0.0.1"

_ADDRESS = re.compile(r"(?:(?:\[([\w:.%]+)\]|([\w.-]+)):)?(\d{1,5})", re.ASCII)
_TOKEN = re.compile(r"[\w.~+/=-]{16,512}", re.ASCII)


def listen(address: str) -> tuple[socket.socket, str]:
    """A listening socket, and its host as a URL spells it."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts[3]) > 65_535:
        raise SomnaError("invalid_params", "--http takes PORT or HOST:PORT, such as [::1]:8100.")
    host, port = parts[1] or parts[2] or LOOPBACK, int(parts[3])
    spelled, family = (f"[{host}]", socket.AF_INET6) if parts[1] else (host, socket.AF_INET)
    try:
        return socket.create_server((host, port), family=family), spelled
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        if error.errno == errno.EADDRINUSE:
            cause = "The port is in use. Stop what has it, or give another: --http PORT"
        raise SomnaError("io_error", f"Cannot listen at {spelled}:{port}. {cause}.") from None


def host_name(given: str) -> str:
    if not re.fullmatch(r"\[[\w:.%]+\]|[\w.-]+", given, re.ASCII):
        raise SomnaError("invalid_params", "--allow-host takes a name, with no scheme or port.")
    return given


def token_for(root: str, *, read_only: bool) -> tuple[str, str]:
    """The token, and where it is kept. One that only reads must not open a server that writes."""
    if given := os.environ.get(VARIABLE):
        return _checked(given, VARIABLE), VARIABLE
    file = settings.user_folder() / "tokens" / f"{name_for(root)}{'-read-only' * read_only}"
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(Path(f"{file}.lock"), mode=0o600):
        if not file.exists():
            overwrite(file, f"{secrets.token_urlsafe(32)}\n".encode())
    return _checked(Document.read(file).text, str(file)), str(file)


def _checked(token: str, place: str) -> str:
    if not _TOKEN.fullmatch(token.strip()):
        form = "16 to 512 letters, digits or any of -._~+/="
        advice = "Remove it, and Somna makes one."
        raise SomnaError("invalid_settings", f"The token in {place} must be {form}. {advice}")
    return token.strip()
