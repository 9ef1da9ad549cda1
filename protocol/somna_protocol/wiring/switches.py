"""Read a host's own settings: whether it runs hooks, and whether it has Somna's plugin."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from somna import SomnaError
from somna.documents import Document
from somna_protocol.wiring import jsonc


def setting(file: Path, *keys: str) -> Any:
    """None if it is not set, or if the file cannot be read."""
    try:
        text = Document.read(file).text
        found = tomllib.loads(text) if file.suffix == ".toml" else jsonc.parse(text).value
    except (ValueError, OSError, SomnaError):
        return None
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def switched_off(files: Iterable[Path], name: str, off: bool) -> str | None:
    """Names the switch, if the first of the files that sets it has it at `off`."""
    for file in files:
        if (value := setting(file, *name.split("."))) is not None:
            return f"`{name}` is {str(off).lower()} in {file}" if value is off else None
    return None


def plugins(files: Iterable[Path], key: str) -> list[Any]:
    """What is set for Somna from each marketplace. The first file that names one counts."""
    found: dict[str, Any] = {}
    for file in files:
        listed = setting(file, key)
        found = (listed if isinstance(listed, dict) else {}) | found
    return [value for name, value in found.items() if name.partition("@")[0] == "somna"]
