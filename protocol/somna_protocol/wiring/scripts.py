"""The adapters: scripts that a host loads, and that pass its events to `somna hook`."""

import json
import zlib
from collections.abc import Sequence
from importlib.resources import files

_FIRST_LINE = "// Written by `somna setup`, which updates it unless you change it. Checksum: "


def adapter(host: str, command: Sequence[str]) -> str:
    """One file that needs no other, so that a project can commit it."""
    folder = files("somna_protocol.wiring") / "adapters"
    names = f"const SOMNA = {json.dumps(list(command))};\nconst AGENT = {json.dumps(host)};\n"
    parts = ((folder / f"{name}.mjs").read_text("utf-8") for name in ("relay", host))
    return _signed("\n".join([names, *parts]))


def is_untouched(text: object) -> bool:
    """Whether this is an adapter just as some release wrote it. Git may change its line ends."""
    if not isinstance(text, str):
        return False
    text = text.replace("\r\n", "\n")
    return text == _signed(text.partition("\n")[2])


def _signed(script: str) -> str:
    return f"{_FIRST_LINE}{zlib.crc32(script.encode(errors='replace')):08x}\n{script}"
