"""Settings: one optional TOML file beside each store. The project's win over the user's."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import msgspec

from somna.documents import Document
from somna.errors import SomnaError

FILE_NAME = "settings.toml"
LARGEST_BYTES = 16 << 10  # tomllib's memory grows with the square of a dotted key's length.
# They send history elsewhere, and a project's file could have come with a clone.
USERS_OWN = ("distil_model", "distil_url", "distil_at_end")


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    model: str | None = None  # A hub name, a folder or "none"; by default the built-in choice.
    user_store: bool = True
    review_agents: bool = False
    auto_sync: bool = False
    rule_facts_tokens: Annotated[int, msgspec.Meta(ge=0, le=5000)] = 200
    theme: str | None = None  # Of the TUI, which reads it from the user's settings alone.
    history_in_prompts: bool = True
    distil_model: str | None = None
    distil_url: str | None = None
    distil_at_end: bool = False


def user_folder() -> Path:
    if home := os.environ.get("SOMNA_HOME"):
        return Path(home).expanduser().absolute()
    if sys.platform == "linux":  # platformdirs takes a tenth of a hook's time to load.
        data = os.environ.get("XDG_DATA_HOME", "")
        return Path(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "somna")
    from platformdirs import user_data_path

    return user_data_path("somna", appauthor=False)


def load(user: Path, project: Path | None = None) -> Settings:
    """Combine the files of two folders. The project's wins, but cannot set `USERS_OWN`."""
    values = _read(user / FILE_NAME)
    if project:
        values |= {k: v for k, v in _read(project / FILE_NAME).items() if k not in USERS_OWN}
    return msgspec.convert(values, Settings)


def save(folder: Path, key: str, value: str | bool | None) -> None:
    """Set one key, or remove it with `None`, keeping the file's other lines."""
    path = folder / FILE_NAME
    others = _read(path)
    if others.pop(key, None) == value:
        return
    text = (document := Document.read(path)).text
    lines = text.removesuffix("\n").split("\n") if text else []
    lines = [line for line in lines if not re.match(rf"""\s*["']?{key}["']?\s*=""", line)]
    if not _say("\n".join(lines), others):  # The key did not have one line to itself.
        lines = [_line(*each) for each in others.items()]
    if value is not None:
        lines.append(_line(key, value))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    document.write("".join(f"{line}\n" for line in lines), 0o600)


def _line(key: str, value: object) -> str:
    """JSON is TOML, but for one control character."""
    return f"{key} = {msgspec.json.encode(value).decode()}".replace("\x7f", "\\u007f")


def _say(text: str, values: dict[str, object]) -> bool:
    import tomllib

    try:
        return tomllib.loads(text) == values
    except ValueError:
        return False


def _read(path: Path) -> dict[str, object]:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    import tomllib

    try:
        if not path.is_file() or found.st_size > LARGEST_BYTES:
            raise ValueError(f"it is not a file of at most {LARGEST_BYTES >> 10} KiB")
        values = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
        msgspec.convert(values, Settings)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        known = ", ".join(Settings.__struct_fields__)
        message = f"Cannot use {path}: {error}. Fix or remove it; the settings are {known}."
        raise SomnaError("invalid_settings", message) from None
    return values
