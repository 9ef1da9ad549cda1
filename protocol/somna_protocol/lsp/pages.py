"""Memories as files, since a file is the one thing that every editor can open.

They lie in a private temporary folder that goes when the server ends.
"""

import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from somna import Brain, Memory, SomnaError
from somna.text.decoding import decode
from somna_protocol.lsp import rendering


class Draft(NamedTuple):
    root: Path
    memory_id: str
    text: str
    saved: bytes  # What the file held when it was last looked at.


class Pages:
    def __init__(self) -> None:
        self._shown: dict[Path, tuple[Path, list[str]]] = {}
        self._drafts: dict[Path, Draft] = {}
        self._lock = threading.RLock()

    @cached_property
    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="somna-"))

    def show(self, root: Path, memories: Sequence[Memory]) -> str:
        """The URI of a page to read."""
        ids = [memory.id for memory in memories]
        with self._lock:
            file = self._folder / f"{'+'.join(ids[:8])}.md"
            self._shown[file] = (root, ids)
            _write(file, rendering.page(memories).encode(), 0o400)
        return file.as_uri()

    def draft(self, root: Path, memory: Memory) -> str:
        """The URI of a file that corrects the memory each time that it is saved."""
        with self._lock:
            file = self._folder / f"correct-{memory.id}.md"
            if file not in self._drafts or self._drafts[file].memory_id != memory.id:
                self._drafts[file] = Draft(root, memory.id, memory.text, memory.text.encode())
                _write(file, memory.text.encode(), 0o600)
        return file.as_uri()

    def saved_drafts(self) -> Iterator[tuple[Path, Draft]]:
        """Yield changed drafts. Skip empty ones: some editors truncate before writing."""
        with self._lock:
            drafts = dict(self._drafts)
        for file, draft in drafts.items():
            with suppress(OSError):
                if (saved := file.read_bytes()) != draft.saved and saved.strip():
                    self._drafts[file] = draft._replace(saved=saved)
                    yield file, self._drafts[file]

    def correct(self, brain: Brain, file: Path, draft: Draft) -> Memory | None:
        text = decode(draft.saved, "the draft")
        if text.rstrip() == draft.text.rstrip():
            return None
        text = text if draft.text.endswith("\n") else text.removesuffix("\n").removesuffix("\r")
        memory = brain.correct(draft.memory_id, text).memory
        self._drafts[file] = draft._replace(memory_id=memory.id, text=text)
        return memory

    def refresh(self, root: Path, brain: Brain) -> None:
        """Bring a project's pages up to date. Nothing stays of a memory that was purged."""
        with self._lock:
            shown = {file: ids for file, (at, ids) in self._shown.items() if at == root}
            drafts = {file: [d.memory_id] for file, d in self._drafts.items() if d.root == root}
            for file, ids in (shown | drafts).items():
                try:
                    memories = [brain.show(memory_id).memory for memory_id in ids]
                except SomnaError as error:
                    if error.code == "not_found":
                        (self._shown if file in shown else self._drafts).pop(file)
                        _remove(file)
                    continue
                if file in shown:
                    self.show(root, memories)

    def close(self) -> None:
        if "_folder" in vars(self):
            for file in list(self._shown):
                with suppress(OSError):
                    _remove(file)
            shutil.rmtree(self._folder, ignore_errors=True)


def _remove(file: Path) -> None:
    with suppress(FileNotFoundError):
        file.chmod(0o600)  # Windows will not delete a read-only file.
        file.unlink()


def _write(file: Path, content: bytes, mode: int) -> None:
    with suppress(OSError):
        if file.read_bytes() == content:
            return
        file.chmod(0o600)
    file.parent.mkdir(0o700, exist_ok=True)  # A cleaner of temporary files may have removed it.
    file.write_bytes(content)
    file.chmod(mode)
