"""Queries over a view's current memories. Each uses a partial index, so hooks stay quick."""

from collections.abc import Collection

import msgspec

from somna.reading.view import Located, View
from somna.store import catalog
from somna.store.connection import as_json
from somna.store.database import Store

_OPEN = "INDEXED BY open_tasks WHERE status IN ('todo', 'doing')"
_LIVE = "INDEXED BY memories_by_rank WHERE NOT dormant AND status IS NULL"
_DORMANT = "INDEXED BY dormant_memories WHERE dormant AND status IS NULL"
_WANTED = "NOT (:shared AND private) AND key NOT IN (SELECT value FROM json_each(:without))"


class OpenTask(msgspec.Struct, array_like=True, gc=False):
    id: str
    status: str
    due: int | None
    assignee: str | None
    recorded_at: int
    counter: int


def open_tasks(view: View, store: Store) -> list[OpenTask]:
    columns = ", ".join(OpenTask.__struct_fields__)
    rest = f"FROM memories {_OPEN} AND {view.CURRENT}"
    return store.db.packed(list[OpenTask], columns, rest, view.parameters(store.db))


def open_among(view: View, store: Store, ids: Collection[str]) -> list[str]:
    among = "id IN (SELECT value FROM json_each(:ids))"
    sql = f"SELECT id FROM memories {_OPEN} AND {view.CURRENT} AND {among}"
    return store.db.column(sql, view.parameters(store.db) | {"ids": as_json(ids)})


def worthiest(
    view: View, store: Store, limit: int, *, shared: bool, without: Collection[str] = ()
) -> list[Located]:
    """Live, vetted memories other than tasks, by `Record.rank`. `shared` omits private ones."""
    clauses = f"""{_LIVE} AND {view.CURRENT} AND {_WANTED}
                  AND NOT EXISTS (SELECT 1 FROM unvetted WHERE memory = id)
                  ORDER BY pinned DESC, worth DESC, woken_at DESC, counter DESC LIMIT :limit"""
    given = _parameters(view, store, shared, without) | {"limit": limit}
    return [Located(store, record) for record in catalog.select(store.db, clauses, given).values()]


def count(
    view: View,
    store: Store,
    *,
    dormant: bool = False,
    shared: bool = False,
    without: Collection[str] = (),
) -> int:
    """Count the live memories, or the dormant ones. Tasks do not count."""
    sql = f"""SELECT count(*) FROM memories {_DORMANT if dormant else _LIVE}
              AND {view.CURRENT} AND {_WANTED}"""
    return int(store.db.value(sql, _parameters(view, store, shared, without)))


def count_by_state(view: View, store: Store) -> dict[str, int]:
    sql = f"SELECT {view.STATE}, count(*) FROM memories GROUP BY 1"
    return dict(store.db.rows(sql, view.parameters(store.db)))


def undecided(view: View, store: Store) -> list[str]:
    """The ids that came by sync and that nobody here has accepted or rejected, oldest first."""
    sql = f"""SELECT id FROM unvetted CROSS JOIN memories ON id = memory
              WHERE accepted IS NULL AND {view.CURRENT} ORDER BY counter, id"""
    return store.db.column(sql, view.parameters(store.db))


def next_expiry(view: View, store: Store) -> int:
    sql = f"SELECT min(expires_at) FROM memories WHERE {view.MAY_END} AND {view.CURRENT}"
    return int(store.db.value(sql, view.parameters(store.db)) or 1 << 62)


def _parameters(
    view: View, store: Store, shared: bool, without: Collection[str]
) -> dict[str, object]:
    keys = as_json(catalog.keys_of(store.db, without))
    return view.parameters(store.db) | {"shared": shared, "without": keys}
