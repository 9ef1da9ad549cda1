"""The project's files as the readers see them. One that cannot be read is reported, and empty."""

from collections.abc import Callable
from typing import Any

from somna.code import runners
from somna.code.checkout import Checkout
from somna.text.inert import excerpt


class Files:
    def __init__(self, checkout: Checkout, notice: Callable[[str], None]) -> None:
        self.checkout, self._notice = checkout, notice
        self._parsed: dict[str, Any] = {}
        self.skipped: set[str] = set()

    def first(self, *paths: str) -> str | None:
        return next(filter(self.checkout.exists, paths), None)

    def inside(self, folder: str) -> list[str]:
        try:
            return [f"{folder}/{name}" for name in self.checkout.entries(folder) or ()]
        except OSError as error:
            self._skip(folder, f"cannot be read: {error.strerror}")
            return []

    def text(self, path: str) -> str:
        try:
            source = self.checkout.source(path)
        except OSError as error:
            self._skip(path, f"cannot be read: {error.strerror}")
            return ""
        return source.text.replace("\r\n", "\n") if source else ""

    def data(self, path: str) -> Any:
        if path not in self._parsed:
            self._parsed[path] = self._read(runners.parse, path)
        return self._parsed[path]

    def targets(self, path: str) -> dict[str, runners.Target]:
        return self._read(runners.targets_in, path) or {}

    def _read(self, read: Callable[[str, str], Any], path: str) -> Any:
        try:
            return read(path, text) if (text := self.text(path)) else None
        except ValueError as error:
            self._skip(path, f"does not parse: {excerpt(str(error), 120)}")
            return None

    def _skip(self, path: str, reason: str) -> None:
        if path not in self.skipped:
            self.skipped.add(path)
            self._notice(f"Skipped {path}, which {reason}.")
