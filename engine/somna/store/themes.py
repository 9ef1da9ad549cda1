"""Which memories belong to which theme. A member's later versions belong wherever it does."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from somna.store import events
from somna.store.connection import Connection, as_json
from somna.store.events import Event

SCHEMA = """
    CREATE TABLE members (theme TEXT, memory TEXT, kept INTEGER, PRIMARY KEY (theme, memory))
        WITHOUT ROWID;
    CREATE INDEX members_by_memory ON members (memory)
"""


def project(db: Connection, theme: str, history: Sequence[Event]) -> None:
    """A membership that was undone keeps its row, so that no dream makes it again."""
    growths = [(e, events.read_payload(e)) for e in history if e.type == events.ThemeGrew.type]
    kept: dict[str, bool] = defaultdict(bool)
    undone = events.undone_changes(history) if growths else ()
    for event, payload in growths:
        for member in payload.members if isinstance(payload, events.ThemeGrew) else ():
            kept[member] |= event.change not in undone
    if kept:
        db.each("REPLACE INTO members VALUES (?, ?, ?)", [(theme, *row) for row in kept.items()])


def ids(db: Connection) -> list[str]:
    return db.column("SELECT DISTINCT theme FROM members WHERE kept ORDER BY theme")


def members(db: Connection, themes: Collection[str]) -> dict[str, list[str]]:
    """Every version of each member."""
    rows = db.rows(
        """WITH RECURSIVE line (theme, memory) AS (
               SELECT theme, memory FROM members
               WHERE kept AND theme IN (SELECT value FROM json_each(?))
               UNION SELECT theme, source FROM line
               JOIN edges ON target = memory AND relation = 'supersedes'
           ) SELECT theme, memory FROM line""",
        [as_json(themes)],
    )
    found = defaultdict(list)
    for theme, memory in rows:
        found[theme].append(memory)
    return found


def of_memories(db: Connection, memories: Collection[str]) -> dict[str, str | None]:
    """The theme of each memory that has one; `None` for one that was taken out of its theme."""
    rows = db.rows(
        """WITH RECURSIVE line (latest, version) AS (
               SELECT value, value FROM json_each(?)
               UNION SELECT latest, target FROM line
               JOIN edges ON source = version AND relation = 'supersedes'
           ) SELECT latest, CASE WHEN kept THEN theme END FROM line
           CROSS JOIN members ON memory = version ORDER BY kept, theme""",
        [as_json(memories)],
    )
    return dict(rows)


def largest(db: Connection, count: int) -> list[str]:
    sql = "SELECT theme FROM members WHERE kept GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"
    return db.column(sql, [count])


def note_names(db: Connection, names: Sequence[str]) -> None:
    """Keep the largest themes' names for the brief, which has no time to work them out."""
    db.rows("REPLACE INTO meta VALUES ('themes', ?)", [as_json(names)])


def discard_names(db: Connection) -> None:
    db.rows("DELETE FROM meta WHERE name = 'themes'")


def noted_names(db: Connection) -> list[str] | None:
    """`None` if there are themes, and no dream has named them since the tables were made."""
    if noted := db.value("SELECT value FROM meta WHERE name = 'themes'"):
        return db.column("SELECT value FROM json_each(?)", [noted])
    return None if db.value("SELECT 1 FROM members LIMIT 1") else []
