"""The file access and problem reports that the format readers share."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from somna.api.base import Scope
from somna.api.exchange import Import
from somna.api.limits import BATCH_BYTES, NOTE_BYTES
from somna.api.parsing import require_few_values
from somna.api.results import Problem
from somna.code import git
from somna.errors import SomnaError, cause_of
from somna.exchange import files
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item
from somna.store import location
from somna.text import frontmatter
from somna.text.mending import mend
from somna.workspace import Workspace

MOST_REPLACED = 3  # Prose with more stray bytes is in another encoding.

AUTO = "auto"
# What a file of an unexpected shape makes a reader raise.
_MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError, OverflowError)
# Between JSON's strings: an odd space, a control character, a stray byte or a last comma.
_STRING_OR_LITTER = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|[^ -~\n]+|,(?=\s*+[\]}])', re.S)


class Note(NamedTuple):
    file: Path
    properties: dict[str, Any]
    body: str
    line: int = 1  # The first of its body.


class Source:
    def __init__(self, ws: Workspace, request: Import) -> None:
        self.now = ws.now
        self.view = ws.view
        self.dates = request.dates
        self.text_field = request.text_field
        self.root = ws.project.root
        self.boundary = ws.project.root  # The path being imported.
        self.is_for_user, self.is_auto = request.user, request.path == AUTO
        self.followed: dict[tuple[Scope, str], int] = {}  # The checksum of each rule file read.
        self.skipped: list[Problem] = []
        self.warnings: list[Problem] = []
        self._project = ws.project
        self._locate = cache(location.locate)

    def skip(self, file: Path, line: int | None, cause: str) -> None:
        self.skipped.append(Problem(file=self.shown(file), line=line, cause=cause))

    def warn(self, file: Path, line: int | None, cause: str) -> None:
        self.warnings.append(Problem(file=self.shown(file), line=line, cause=cause))

    @contextmanager
    def attempt(self, file: Path, line: int | None = None, what: str = "") -> Iterator[None]:
        """Record an error in the block as a skipped file or record, and go on."""
        try:
            yield
        except (SomnaError, OSError) as error:
            self.skip(file, line, f"{what}: {cause_of(error)}" if what else cause_of(error))
        except _MISSHAPEN as error:
            self.skip(file, line, f"{what or 'It'} is not of the expected shape ({error!r:.80}).")

    def shown(self, file: Path) -> str:
        path = file.relative_to(self.root) if file.is_relative_to(self.root) else file
        return os.fsencode(path.as_posix()).decode(errors="replace")

    def raw_text(self, file: Path, most_bytes: int = BATCH_BYTES) -> str:
        """With any stray bytes. The gate refuses the text or the field that holds one."""
        if file.is_symlink() and not file.resolve().is_relative_to(self.boundary):
            raise SomnaError("refused", "It is a link to a file elsewhere. Import that by name.")
        return files.read_text(file, most_bytes)

    def text(self, file: Path, most_bytes: int = BATCH_BYTES) -> str:
        """For prose, in which a stray byte is reported and replaced."""
        text = self.raw_text(file, most_bytes)
        found = islice(files.STRAY.finditer(text), MOST_REPLACED + 1)
        lines = [text.count("\n", 0, stray.start()) + 1 for stray in found]
        if len(lines) > MOST_REPLACED:
            cause = f"Line {lines[0]} of the file is not valid UTF-8, nor is more of it."
            raise SomnaError("invalid_input", f"{cause} Convert it to UTF-8 and try again.")
        for line in dict.fromkeys(lines):
            self.warn(file, line, "A byte that is not UTF-8 text was read as \ufffd.")
        return files.STRAY.sub("\ufffd", text) if lines else text

    def lines(self, file: Path) -> list[str]:
        text = self.raw_text(file)
        files.require_count(text.count("\n"), "lines")
        require_few_values(text, "It")
        return text.split("\n")

    def note(self, file: Path) -> Note:
        text = self.text(file, NOTE_BYTES)
        mended = mend(text)
        for line, cause in mended.problems:
            self.warn(file, line, cause)
        said, body = frontmatter.split(mended.text)
        if privacy.in_front_matter(mended.block):
            said["private"] = True
        return Note(file, said, body, text.count("\n") - body.count("\n") + 1)

    def notes(self, folder: Path, skipping: Iterable[str] = ()) -> Iterator[Note]:
        found: list[Path] = []
        with self.attempt(folder):
            found.extend(files.notes_under(folder, files.NOTES))
        for file in found:
            if file.name not in skipping:
                with self.attempt(file):
                    yield self.note(file)

    def table(self, file: Path, key: str | None = None) -> Any:
        """Read an optional JSON object, or its value at `key`; `{}` if it is missing."""
        with self.attempt(file):
            if file.exists():
                found = {**parse_json(self.raw_text(file))}
                return found.get(key) or {} if key else found
        return {}

    def rows(self, file: Path) -> Iterator[tuple[int, Any]]:
        """The values of a JSON Lines file, each with its line. The file may be missing."""
        lines: list[str] = []
        with self.attempt(file):
            lines = self.lines(file) if file.exists() else []
        for number, line in enumerate(lines, 1):
            with self.attempt(file, number):
                content = line.strip().removeprefix("\ufeff").removesuffix(",")
                if content and (row := parse_json(content)) is not None:
                    yield number, row

    def label(self, item: Item, project: str, *marks: str) -> None:
        """`marks` are the project's paths, names or remotes, as far as the source knows them."""
        item.foreign = self.marks.isdisjoint(marks)
        item.project = project if item.foreign else self.name

    def label_by_place(self, item: Item, folder: Path) -> None:
        """Label an item with the project that contains `folder`."""
        there = self._locate(folder)
        is_inside = folder.is_relative_to(self.root)
        if there.git_dir or is_inside:
            item.foreign = there.folder != self._project.folder and not is_inside
            item.project = there.root.name if item.foreign else self.name
        else:
            item.project = folder.name

    @cached_property
    def name(self) -> str:
        return (location.main_checkout(self._project) or self.root).name

    @cached_property
    def listed(self) -> set[str]:
        """The project's files, without those that git ignores."""
        return set(self.view.checkout.files)

    @cached_property
    def checkouts(self) -> list[str]:
        return [str(each) for each in location.checkouts(self._project)]

    @cached_property
    def marks(self) -> set[str]:
        """The names, paths and remotes by which other tools may know this project."""
        paths = self.checkouts
        urls = (git.run(self.root, "remote", "-v") or b"").decode(errors="replace").split()[1::3]
        remotes = (re.sub(r"^\w+://|^[^/@]*@|(?<=://)[^/@]*@|\.git/?$", "", url) for url in urls)
        keys = (f"git:{re.sub(r'^[^/@]*@', '', each).replace(':', '/', 1)}" for each in remotes)
        return {self.name.casefold(), *paths, *map(dashed, paths), *keys}


def dashed(path: str) -> str:
    """A path as Claude Code names its folder, short of the hash that it adds to a long one."""
    return re.sub(r"[^A-Za-z0-9]", "-", path)[:200]


def parse_json(text: str) -> Any:
    require_few_values(text, "It")
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeEncodeError, RecursionError) as error:
        cause = str(error).removeprefix("JSON is malformed: ")
    try:  # This parser lets control characters and stray bytes through, inside their strings.
        tidied = _STRING_OR_LITTER.sub(lambda found: found[1] or " ", text)
        return json.loads(tidied, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        raise SomnaError("invalid_input", f"It is not valid JSON ({cause}).") from None
