"""An open document, and positions in it. Lines end as LSP says: at CR, LF or both, and no more."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from contextvars import Context, ContextVar
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote_to_bytes, urlsplit

from lsprotocol import types

from somna.text.decoding import decode_source

T = TypeVar("T")

_LARGEST_READ = 8_000_000
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")


def path_of(uri: str) -> Path | None:
    """The local path of a URI, if it has one."""
    try:
        parts = urlsplit(uri)
        path = os.fsdecode(unquote_to_bytes(parts.path))
        if parts.scheme.lower() != "file" or not path:
            return None
        if parts.netloc not in ("", "localhost"):
            return Path(f"//{parts.netloc}{path}") if os.name == "nt" else None
        return Path(os.path.realpath(path.removeprefix("/") if os.name == "nt" else path))
    except ValueError:
        return None


class Document:
    """An immutable document, safe to read from any thread."""

    def __init__(
        self, uri: str, text: str, encoding: str, version: int | None, language: str
    ) -> None:
        self.uri, self.version, self.language = uri, version, language
        self.path = path_of(uri)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        self._encoding = encoding

    @classmethod
    def read(cls, uri: str, encoding: str) -> "Document":
        """Read a document from disk; empty if that fails."""
        path, content = path_of(uri), b""
        with suppress(OSError):
            if path and path.is_file() and path.stat().st_size <= _LARGEST_READ:
                content = path.read_bytes()
        return cls(uri, decode_source(content) or "", encoding, None, "")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def is_markdown(self) -> bool:
        return self.language == "markdown" or self.uri.lower().endswith(_MARKDOWN)

    def edited(self, change: types.TextDocumentContentChangeEvent, version: int) -> "Document":
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self._offset(change.range.start), self._offset(change.range.end)
            text = self.text[:start] + text + self.text[end:]
        return Document(self.uri, text, self._encoding, version, self.language)

    def line(self, row: int) -> str:
        return self.lines[row] if row < len(self.lines) else ""

    def column(self, position: types.Position) -> int:
        """The index in its line of the character at a client's position."""
        codec, width = _CODECS[self._encoding]
        before = _encoded(self.line(position.line), codec)[: position.character * width]
        return len(before.decode(codec, errors="ignore"))

    def range(self, row: int, start: int, end: int) -> types.Range:
        """Some characters of a line, in the client's units."""
        codec, width = _CODECS[self._encoding]
        ends = (len(_encoded(self.line(row)[:at], codec)) // width for at in (start, end))
        return types.Range(*(types.Position(row, units) for units in ends))

    def slice(self, span: types.Range) -> str:
        return self.text[self._offset(span.start) : self._offset(span.end)]

    def _offset(self, position: types.Position) -> int:
        return sum(len(line) + 1 for line in self.lines[: position.line]) + self.column(position)


def _encoded(text: str, codec: str) -> bytes:
    return re.sub("[\ud800-\udfff]", "\ufffd", text).encode(codec)


class Documents(Mapping[Path, str]):
    """The open documents. As a mapping it is what the engine takes as `unsaved`."""

    def __init__(self) -> None:
        self.latest: dict[str, Document] = {}  # By URI. It is replaced, and never changed.
        self._pinned: ContextVar[dict[str, Document]] = ContextVar("documents")

    @property
    def seen(self) -> dict[str, Document]:
        return self._pinned.get(self.latest)

    def keep(self, document: Document) -> None:
        self.latest = {**self.latest, document.uri: document}

    def drop(self, uri: str) -> None:
        self.latest = {key: document for key, document in self.latest.items() if key != uri}

    def as_they_are(self, work: Callable[[], T]) -> Callable[[], T]:
        """Bind `work` to the current documents, so that it does not see later edits."""
        context = Context()
        context.run(self._pinned.set, self.latest)
        return partial(context.run, work)

    def __getitem__(self, path: Path) -> str:
        for document in self.seen.values():
            if document.path == path:
                return document.text
        raise KeyError(path)

    def __iter__(self) -> Iterator[Path]:
        return (document.path for document in self.seen.values() if document.path)

    def __len__(self) -> int:
        return len(list(iter(self)))
