"""What a store holds, in a form that two stores can be compared by. The tests use it too."""

from contextlib import closing
from pathlib import Path
from typing import Any

from somna import Brain
from somna.store import log, projection
from somna.store.database import Store


def store_state(store: Store) -> Any:
    """Every derived table, with local keys replaced by ids, and the log."""
    by_id = "SELECT id, {1} FROM {0} LEFT JOIN memories USING (key) ORDER BY 1, 2"
    queries = {
        "memories": "SELECT id, standing, replaced_at, record FROM memories ORDER BY id",
        "tags": by_id.format("tags", "tag"),
        "places": by_id.format("places", "path, symbol"),
        "titles": by_id.format("titles", "slug"),
        "mentions": by_id.format("mentions", "slug"),
        "postings": by_id.format("postings", "term, weight"),
        "bags": by_id.format("bags", "bag"),
        "entities": by_id.format("entities", "entity, name"),
        "rule_lines": by_id.format("rule_lines", "rule, file, former_key, follows, joined"),
    }
    tables = {t: store.db.rows(queries.get(t, f"SELECT * FROM {t}")) for t in projection.TABLES}
    return tables, log.as_erased(store.db, log.everything(store.db))


def faults_of(brain: Brain, texts: set[str]) -> list[str]:
    """A sound store opens, passes `doctor`, equals its rebuild, and holds these texts."""
    faults = [check.detail for check in brain.doctor().checks if check.state == "failure"]
    with closing(Store(Path(str(brain.status().store), "project.db"), "project")) as store:
        before = store_state(store)
        brain.rebuild()
        faults += ["It differs from its rebuild."] * (store_state(store) != before)
    return faults + [f"Lost: {text}" for text in sorted(texts - set(all_texts(brain)))]


def all_texts(brain: Brain) -> list[str]:
    return [memory.text for memory in brain.list(all=True, limit=10**6).memories]


def files_holding(folder: Path, needle: str) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file for file in files if needle.lower().encode() in file.read_bytes().lower()]
