"""The store's format, and the steps that lead to it. Steps are only ever appended."""

from collections.abc import Callable

from somna.errors import SomnaError
from somna.store import projection
from somna.store.connection import Connection, damaged

APPLICATION_ID = int.from_bytes(b"Smna")
_IMPLAUSIBLE = 10_000


def _create_log(db: Connection) -> None:
    db.script(
        f"""
        PRAGMA application_id = {APPLICATION_ID};
        CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
        INSERT INTO meta VALUES ('replica', lower(hex(randomblob(8))));
        CREATE TABLE events (
            position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, replica TEXT NOT NULL,
            counter INTEGER NOT NULL, time INTEGER NOT NULL, format INTEGER NOT NULL,
            author TEXT NOT NULL, actor TEXT NOT NULL, session TEXT, surface TEXT NOT NULL,
            change TEXT NOT NULL, type TEXT NOT NULL, subject TEXT NOT NULL, other TEXT,
            payload BLOB NOT NULL, checksum INTEGER NOT NULL
        );
        CREATE INDEX events_in_order ON events (counter, id);
        CREATE INDEX events_by_subject ON events (subject, counter);
        CREATE INDEX events_by_other ON events (other) WHERE other IS NOT NULL;
        CREATE INDEX tombstones ON events (subject) WHERE type = 'memory.purged';
        CREATE INDEX undoings ON events (counter) WHERE type = 'change.undone';
        CREATE INDEX imports ON events (counter, id) WHERE type = 'memory.imported';
        CREATE INDEX dreams_begun ON events (counter, id) WHERE type = 'dream.began';
        CREATE INDEX dreams_ended ON events (counter, id) WHERE type = 'dream.ended';
        CREATE INDEX actions_by_key ON events (change) WHERE type = 'dream.acted';
        CREATE INDEX actions_by_dream ON events (session, counter) WHERE type = 'dream.acted';
        CREATE TABLE vectors (
            position INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL,
            memory TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (memory, model)
        );
        CREATE TABLE vector_blocks (
            model TEXT, number INTEGER, keys BLOB NOT NULL, scales BLOB NOT NULL,
            rows BLOB NOT NULL, UNIQUE (model, number)
        );
        CREATE TABLE remotes (
            key INTEGER PRIMARY KEY, address TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
            trusted INTEGER NOT NULL DEFAULT 0, queued INTEGER NOT NULL DEFAULT 0, tip TEXT,
            reader TEXT
        );
        CREATE TABLE unsent (remote INTEGER, position INTEGER, PRIMARY KEY (remote, position))
            WITHOUT ROWID;
        CREATE TABLE quarantine (
            remote INTEGER, event TEXT, author TEXT, cause TEXT, PRIMARY KEY (remote, event)
        ) WITHOUT ROWID;
        CREATE TABLE secluded (memory TEXT PRIMARY KEY) WITHOUT ROWID;
        CREATE TABLE arrivals (
            memory TEXT PRIMARY KEY, remote INTEGER, accepted INTEGER, change TEXT
        ) WITHOUT ROWID;
        CREATE VIEW unvetted AS
            SELECT memory, remote, accepted FROM arrivals LEFT JOIN remotes ON key = remote
            WHERE NOT coalesce(accepted, trusted, 0);
        CREATE TABLE vault_files (
            vault BLOB, path TEXT, memory TEXT NOT NULL, deleted INTEGER NOT NULL,
            entry BLOB NOT NULL, PRIMARY KEY (vault, path)
        ) WITHOUT ROWID
        """
    )


def _track_sharing(db: Connection) -> None:
    """Also, the derived tables gained the identifiers around each anchor, and branches."""
    db.script(
        """
        ALTER TABLE remotes ADD sends INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE remotes ADD synced_at INTEGER;
        ALTER TABLE remotes ADD failure TEXT;
        ALTER TABLE arrivals ADD by_trusted INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE arrivals ADD was_vetted INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE trusted_authors (remote INTEGER, name TEXT, PRIMARY KEY (remote, name))
            WITHOUT ROWID;
        CREATE TABLE held (event TEXT PRIMARY KEY, remote INTEGER, refused INTEGER NOT NULL)
            WITHOUT ROWID;
        DROP VIEW unvetted;
        CREATE VIEW unvetted AS
            SELECT memory, remote, accepted FROM arrivals LEFT JOIN remotes ON key = remote
            WHERE NOT coalesce(accepted, trusted OR by_trusted, 0)
        """
    )


def _follow_rule_files(db: Connection) -> None:
    """The derived tables gained the rules' lines and scopes."""


# The step at index n takes format n to n + 1. Derived tables are remade after the last step, so
# a change to them, or to how text is split into terms, needs only a step that does nothing.
STEPS: list[Callable[[Connection], None]] = [_create_log, _track_sharing, _follow_rule_files]


def format_of(db: Connection) -> int:
    """The store's format version. Refuses a file that this version must not touch."""
    if db.value("PRAGMA application_id") != APPLICATION_ID:
        raise damaged(db.path, "it is empty, or not a Somna store")
    version = int(db.value("PRAGMA user_version"))
    if not 0 < version < _IMPLAUSIBLE:
        raise damaged(db.path, f"it claims format {version}")
    if version > len(STEPS):
        raise SomnaError(
            "store_too_new",
            f"{db.path} has format {version}, and this Somna reads up to {len(STEPS)}. "
            "Upgrade Somna; the store was not changed.",
        )
    return version


def run_steps(db: Connection, *, rebuild: bool = True) -> None:
    """Run each due step in a transaction of its own. Racing processes share the work."""
    while True:
        with db.transaction(write=True):
            version = db.value("PRAGMA user_version")
            if version >= len(STEPS):
                if rebuild and projection.generation(db) is None:
                    projection.rebuild(db)
                return
            STEPS[version](db)
            projection.drop(db)
            db.rows(f"PRAGMA user_version = {version + 1}")
