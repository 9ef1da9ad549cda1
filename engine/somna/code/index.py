"""The code index: which files define which names and hold which words.

It is a cache beside the store, keyed by content, so worktrees and branches share their work.
Nothing is lost by deleting it.
"""

import os
import stat
import sys
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from somna.code import listing, scanning
from somna.code.source import Source
from somna.errors import SomnaError
from somna.store.connection import Connection, as_json
from somna.text.places import Place, leaf

FILE_NAME = "code-3.db"  # Renumber it with any change to its tables, or to what a scan finds.
SPARE_CONTENTS = 2000  # Unused entries to keep, for other branches.
FILES_PER_COMMIT = 400
PROBES = 8
SEARCHES_WORTH_SORTING = 40  # Each of these reads all the words of all the files.
MOST_LIKELY_FILES = 6

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (
        checkout BLOB, path TEXT, stamp TEXT, digest TEXT, PRIMARY KEY (checkout, path)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS files_by_digest ON files (digest);
    CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, marks BLOB);
    CREATE TABLE IF NOT EXISTS symbols (
        leaf TEXT, content INTEGER, name TEXT, PRIMARY KEY (leaf, content, name)
    ) WITHOUT ROWID
"""
_IN_CHECKOUT = "CROSS JOIN files USING (digest) WHERE +checkout = :checkout"


class Index:
    def __init__(self, root: Path, file: Path | None) -> None:
        """Without a file, the index lives in memory."""
        self._root = root
        self._checkout = os.fsencode(root)
        self.parsed = self.searches = 0
        self._today = time.strftime(" %Y-%m-%d")  # Ends the stamp of a file to try again tomorrow.
        self._replaced: dict[str, scanning.Scan] = {}
        if file and not file.exists():
            file.touch(0o600)
        self._db = Connection(file)
        try:
            self._db.script(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
        except SomnaError:
            self.close()
            raise

    def refresh(self, paths: Sequence[str], advance: Callable[[int, int], None]) -> None:
        """Bring the index up to date with the checkout's files, parsing only new content."""
        known = dict(self._rows("SELECT path, stamp FROM files WHERE checkout = :checkout"))
        stamps = {p: s for p in paths if not listing.is_foreign(p) and (s := self._stamp(p))}
        changed = [
            path
            for path, (stamp, _) in stamps.items()
            if not stamp or known.get(path) not in (stamp, stamp + self._today)
        ]
        gone = known.keys() - stamps.keys()
        if not changed and not gone:
            return
        digests = self._known_digests(changed)
        with self._db.transaction(write=True):
            self._put_files([(path, stamps[path][0], digest) for path, digest in digests.items()])
            self._db.each(
                "DELETE FROM files WHERE checkout = ? AND path = ?",
                [(self._checkout, path) for path in gone],
            )
        new = [path for path in changed if path not in digests]
        scans: list[scanning.Scan] = []
        try:
            for batch in scanning.scan(self._root, {path: stamps[path][1] for path in new}):
                scans += batch
                self.parsed += len(batch)
                if len(scans) >= FILES_PER_COMMIT:
                    self._put_scans(scans, stamps)
                advance(self.parsed, len(new))
        finally:  # One that is cut short keeps its work.
            self._put_scans(scans, stamps)
        if new:
            self._tidy()

    def places_named(self, name: str) -> list[Place]:
        """The symbols with this unqualified name."""
        self.searches += 1
        sql = f"""SELECT path, name FROM symbols CROSS JOIN contents ON id = content {_IN_CHECKOUT}
                  AND leaf = :name ORDER BY path, name"""
        found = [Place(*row) for row in self._rows(sql, name=name) if row[0] not in self._replaced]
        others = (Place(path, n) for path, scan in self._replaced.items() for n in scan.symbols)
        return found + [place for place in others if leaf(place.symbol or "") == name]

    def with_other_files(self, scans: Iterable[scanning.Scan]) -> "Index":
        """One that is searched as if some files were different. It is open while this one is."""
        other = copy(self)
        vars(other).pop("_sorted", None)
        other._replaced = {scan.path: scan for scan in scans}
        other._marks = [each for each in self._marks if each[0] not in other._replaced]
        other._marks += [(path, scan.marks) for path, scan in other._replaced.items()]
        return other

    def names(self) -> list[str]:
        sql = (
            f"SELECT DISTINCT leaf FROM symbols CROSS JOIN contents ON id = content {_IN_CHECKOUT}"
        )
        return [name for (name,) in self._rows(sql)]

    def size(self) -> tuple[int, int]:
        """How many files and symbols there are."""
        [(files,)] = self._rows("SELECT count(digest) FROM files WHERE checkout = :checkout")
        sql = f"SELECT count(*) FROM symbols CROSS JOIN contents ON id = content {_IN_CHECKOUT}"
        return files, self._rows(sql)[0][0]

    def indexed(self, paths: Collection[str]) -> set[str]:
        """Those whose symbols it knows."""
        sql = """SELECT path FROM files WHERE checkout = :checkout AND digest IS NOT NULL
                 AND path IN (SELECT value FROM json_each(:paths))"""
        return {path for (path,) in self._rows(sql, paths=as_json(paths))}

    def likely_files(self, landmarks: Sequence[int]) -> list[str]:
        """The files that hold most of a symbol's longest words, best first."""
        probes = landmarks[:PROBES]
        found = self._holding(probes, may_lack=len(probes) // 4) if probes else []
        return [path for *_, path in sorted(found)[:MOST_LIKELY_FILES]]

    def files_with(self, marks: Iterable[int]) -> list[str]:
        """The files that hold all of these words."""
        return sorted(path for *_, path in self._holding(list(marks), may_lack=0))

    def _holding(self, marks: Sequence[int], may_lack: int) -> list[tuple[int, int, str]]:
        """Each file's count of the words that it lacks, its size in words, and its path."""
        self.searches += 1
        files, found = self._marks, []
        if marks and self.searches > SEARCHES_WORTH_SORTING:
            files = self._sorted.with_any(marks[: may_lack + 1])
        probes = [each.to_bytes(4, sys.byteorder) for each in marks]
        for path, held in files:
            lacking = 0
            for probe in probes:
                if probe not in held:
                    lacking += 1
                if lacking > may_lack:
                    break
            else:
                found.append((lacking, len(held), path))
        return found

    @cached_property
    def _sorted(self) -> "_SortedMarks":
        return _SortedMarks(self._marks)

    def digests(self) -> list[tuple[str, str | None]]:
        return self._rows("SELECT path, digest FROM files WHERE checkout = :checkout ORDER BY 1")

    def close(self) -> None:
        self._db.close()

    @cached_property
    def _marks(self) -> list[tuple[str, bytes]]:
        return self._rows(f"SELECT path, marks FROM contents {_IN_CHECKOUT}")

    def _rows(self, sql: str, **parameters: object) -> list[Any]:
        return self._db.rows(sql, {"checkout": self._checkout, **parameters})

    def _stamp(self, path: str) -> tuple[str, int] | None:
        """A file's change stamp (empty if it changed too recently to trust) and its size."""
        try:
            info = os.lstat(f"{self._root}/{path}")
        except (OSError, UnicodeEncodeError):  # The locale may be unable to spell the name.
            return None
        if not stat.S_ISREG(info.st_mode) or info.st_size > listing.LARGEST_INDEXED_BYTES:
            return None
        return listing.stamp(info), info.st_size

    def _known_digests(self, paths: Sequence[str]) -> dict[str, str]:
        """The digests of the files whose content is already indexed, under any path."""
        digests = {}
        for path in paths if self._db.value("SELECT 1 FROM contents LIMIT 1") else ():
            with suppress(OSError):
                source = Source.read(self._root, path)
                if source and self._db.rows(
                    "SELECT 1 FROM contents WHERE digest = ?", [source.digest]
                ):
                    digests[path] = source.digest
        return digests

    def _put_files(self, files: list[tuple[str, str, str | None]]) -> None:
        self._db.each(
            "REPLACE INTO files VALUES (?, ?, ?, ?)", [(self._checkout, *f) for f in files]
        )

    def _put_scans(self, scans: list[scanning.Scan], stamps: dict[str, tuple[str, int]]) -> None:
        """It empties the list."""
        files = [
            (s.path, stamps[s.path][0] + (self._today if s.is_unfinished else ""), s.digest)
            for s in scans
        ]
        if files:
            with self._db.transaction(write=True):
                self._put_contents(scans)
                self._put_files(files)
        scans.clear()

    def _put_contents(self, scans: list[scanning.Scan]) -> None:
        insert = "INSERT OR IGNORE INTO contents (digest, marks) VALUES (?, ?) RETURNING id"
        for scan in scans:
            if scan.digest and (content := self._db.value(insert, [scan.digest, scan.marks])):
                rows = [(leaf(name), content, name) for name in scan.symbols]
                self._db.each("INSERT INTO symbols VALUES (?, ?, ?)", rows)

    def _tidy(self) -> None:
        """Once enough unused content has gathered, drop it, and checkouts that are gone."""
        unused = (
            "FROM contents WHERE NOT EXISTS (SELECT 1 FROM files WHERE digest = contents.digest)"
        )
        if self._db.value(f"SELECT count(*) {unused}") > SPARE_CONTENTS:
            with self._db.transaction(write=True):
                roots = self._db.column("SELECT DISTINCT checkout FROM files")
                gone = [[root] for root in roots if not os.path.isdir(root)]
                self._db.each("DELETE FROM files WHERE checkout = ?", gone)
                self._db.rows(f"DELETE {unused}")
                self._db.rows("DELETE FROM symbols WHERE content NOT IN (SELECT id FROM contents)")


class _SortedMarks:
    """Finds the files that hold a word, without reading the others."""

    def __init__(self, files: list[tuple[str, bytes]]) -> None:
        import numpy

        marks = numpy.frombuffer(b"".join(held for _, held in files), numpy.uint32)
        owners = numpy.repeat(numpy.arange(len(files)), [len(held) // 4 for _, held in files])
        order = marks.argsort()
        self._files, self._marks, self._owners = files, marks[order].data, owners[order].data

    def with_any(self, marks: Iterable[int]) -> list[tuple[str, bytes]]:
        spans = ((bisect_left(self._marks, m), bisect_right(self._marks, m)) for m in marks)
        numbers = {number for start, end in spans for number in self._owners[start:end]}
        return [self._files[number] for number in numbers]
