"""The history file: what each session and commit said, and the words and vectors to find it by.

A *source* is a session or a commit. A *turn* is what a user typed and all that followed it.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from somna.api.quoting import GIT, short_ref
from somna.code import git
from somna.code.cloned import may_be_committed
from somna.errors import SomnaError
from somna.store.connection import Connection, as_json
from somna.store.location import Project

FILE_NAME = "history.sqlite"
VERSION = 1
PATIENCE_MILLISECONDS = 10_000

_SCHEMA = f"""
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY, host TEXT, name TEXT, stamp TEXT, cursor BLOB,
        turn INTEGER DEFAULT 0, UNIQUE (host, name)
    );
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER, turn INTEGER, kind TEXT, at INTEGER,
        text TEXT, error TEXT, sign TEXT
    );
    CREATE INDEX entries_by_turn ON entries (source, turn);
    CREATE INDEX entries_by_file ON entries (text, at) WHERE kind = 'edit';
    CREATE INDEX entries_by_sign ON entries (sign) WHERE sign IS NOT NULL;
    CREATE VIRTUAL TABLE words USING fts5 (keys, tokenize = "ascii tokenchars '.:-+#_'");
    CREATE VIRTUAL TABLE word_counts USING fts5vocab (words, row);
    CREATE TABLE vectors (entry INTEGER PRIMARY KEY, model TEXT, keys BLOB, scales BLOB, rows BLOB);
    CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB);
    PRAGMA user_version = {VERSION}
"""
_SELECT = """
    SELECT entries.id, source, entries.turn, kind, at, text, error, coalesce(keys, ''), host, name
    FROM entries JOIN sources ON sources.id = source LEFT JOIN words ON words.rowid = entries.id
"""


class Said(NamedTuple):
    """One stored entry."""

    id: int
    source: int
    turn: int
    kind: str  # As a transcript's entry has it, or `commit`.
    at: int
    text: str
    error: str | None  # Of a command that failed.
    keys: str  # Its terms, between spaces.
    host: str
    name: str

    @property
    def ref(self) -> str:
        return ref_of(self.host, self.name, self.turn)


class Source(NamedTuple):
    stamp: str | None
    cursor: bytes | None
    turn: int


def whole_ref(host: str, name: str, turn: int) -> str:
    return f"{GIT}:{name}" if host == GIT else f"{host}:{name}/{turn}"


def ref_of(host: str, name: str, turn: int) -> str:
    return short_ref(whole_ref(host, name, turn))


def file_of(project: Project) -> Path:
    return project.folder / FILE_NAME


def is_on(project: Project) -> bool:
    """The file is the user's leave to read transcripts, so one that came with a clone is not."""
    return file_of(project).exists() and not may_be_committed(project.folder, FILE_NAME)


def erase(project: Project) -> None:
    for file in project.folder.glob(f"{FILE_NAME}*"):
        file.unlink(missing_ok=True)


@contextmanager
def opened(project: Project, *, patient: bool = True) -> Iterator["Index"]:
    file = file_of(project)
    if not is_on(project):
        if file.exists() and (refusal := git.refusal(project.root)):
            raise SomnaError("refused", f"{file} may have come with a clone. {refusal}")
        raise SomnaError("not_found", "No history has been read here. `somna scan` reads it.")
    try:
        with closing(Connection(file)) as db:
            db.rows(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS if patient else 200}")
            _prepare(db)
            yield Index(db)
    except SomnaError as error:
        if error.code != "store_damaged" or str(file) not in error.message:
            raise
        advice = "`somna scan --erase` deletes it, and `somna scan` then reads what is left."
        raise SomnaError("store_damaged", f"{file} is damaged. {advice}") from error


def _prepare(db: Connection) -> None:
    db.rows("PRAGMA synchronous = NORMAL")
    db.rows("PRAGMA secure_delete = ON")
    if (version := db.value("PRAGMA user_version")) > VERSION:
        raise SomnaError("refused", f"A later version of Somna wrote {db.path}. Upgrade.")
    db.rows("PRAGMA journal_mode = WAL")
    if not version:
        with db.transaction(write=True):
            if not db.value("PRAGMA user_version"):
                db.script(_SCHEMA)


class Index:
    def __init__(self, db: Connection) -> None:
        self.db = db

    def note(self, name: str, default: Any = None) -> Any:
        value = self.db.value("SELECT value FROM notes WHERE name = ?", [name])
        return default if value is None else msgspec.msgpack.decode(value)

    def set_note(self, name: str, value: object) -> None:
        self.db.rows("REPLACE INTO notes VALUES (?, ?)", [name, msgspec.msgpack.encode(value)])

    def source(self, host: str, name: str) -> Source | None:
        sql = "SELECT stamp, cursor, turn FROM sources WHERE host = ? AND name = ?"
        return next((Source(*row) for row in self.db.rows(sql, [host, name])), None)

    def sources_named(self, name: str) -> list[int]:
        return self.db.column("SELECT id FROM sources WHERE name = ?", [name])

    def save_source(self, host: str, name: str, stamp: str, cursor: bytes, turn: int) -> int:
        key: int = self.db.value(
            """INSERT INTO sources (host, name, stamp, cursor, turn) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE
            SET stamp = excluded.stamp, cursor = excluded.cursor, turn = excluded.turn
            RETURNING id""",
            [host, name, stamp, cursor, turn],
        )
        return key

    def counts(self) -> dict[str, int]:
        """How many sources each host has."""
        said = "EXISTS (SELECT 1 FROM entries WHERE source = sources.id)"
        return dict(self.db.rows(f"SELECT host, count(*) FROM sources WHERE {said} GROUP BY host"))

    def add(
        self,
        place: tuple[int, int, str, int],
        text: str,
        keys: Iterable[str],
        error: str | None = None,
        sign: str | None = None,
    ) -> None:
        """`place` is its source, turn, kind and time."""
        sql = "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        self.db.rows(sql, [*place, text, error, sign])
        if joined := " ".join(keys):
            self.db.rows(
                "INSERT INTO words (rowid, keys) VALUES (last_insert_rowid(), ?)", [joined]
            )

    def remove(self, where: str, parameters: list[object]) -> None:
        """Delete the entries that a condition picks."""
        joined = "entries JOIN sources ON sources.id = source"
        ids = self.db.column(f"SELECT entries.id FROM {joined} WHERE {where}", parameters)
        for table, column in (("words", "rowid"), ("vectors", "entry"), ("entries", "id")):
            self.db.each(f"DELETE FROM {table} WHERE {column} = ?", [(each,) for each in ids])

    def scrub(self) -> None:
        """Leave nothing of what was deleted, in the index of words or in the log."""
        self.db.rows("INSERT INTO words (words) VALUES ('rebuild')")
        self.db.rows("VACUUM")
        if self.db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            message = f"A reader keeps old pages of {self.db.path} alive. Run this again."
            raise SomnaError("store_busy", message)

    def select(self, where: str, parameters: list[object], order: str = "entries.id") -> list[Said]:
        sql = f"{_SELECT} WHERE {where} ORDER BY {order}"
        return [Said(*row) for row in self.db.rows(sql, parameters)]

    def with_ids(self, ids: Collection[int]) -> list[Said]:
        return self.select("entries.id IN (SELECT value FROM json_each(?))", [as_json(ids)])

    def in_turns(self, source: int, first: int, last: int) -> list[Said]:
        return self.select("source = ? AND entries.turn BETWEEN ? AND ?", [source, first, last])

    def last_id(self) -> int:
        """Of the entry that was read last; 0 if there is none."""
        last: int = self.db.value("SELECT coalesce(max(id), 0) FROM entries")
        return last

    def size(self) -> int:
        """How many entries can be found by words."""
        size: int = self.db.value("SELECT count(*) FROM words_docsize")
        return size

    def count_holders(self, keys: Collection[str]) -> dict[str, int]:
        sql = "SELECT doc FROM word_counts WHERE term = ?"
        return {key: self.db.value(sql, [key]) or 0 for key in keys}

    def matching(self, keys: Collection[str], limit: int) -> list[int]:
        """The entries that best match any of some terms."""
        query = " OR ".join('"' + key.replace('"', '""') + '"' for key in keys)
        sql = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
        return self.db.column(sql, [query, limit]) if keys else []
