"""The view alone decides which memories a reader sees."""

import pytest

from somna import Brain
from somna.reading.selection import Selection
from somna.reading.view import View
from support import add

SECRET = "zeppelin"
READS = {
    "recall": lambda brain: brain.recall("free minutes of a ride"),
    "list": lambda brain: brain.list(),
    "working set": lambda brain: brain.list(working=True),
    "brief": lambda brain: brain.brief(),
    "about": lambda brain: brain.about("fares.py"),
    "check": lambda brain: brain.check(),
    "affected": lambda brain: brain.affected(),
    "annotate": lambda brain: brain.annotate("fares.py"),
    "hover": lambda brain: brain.hover("fares.py", 1, 2),
    "file hook": lambda brain: brain.advise(None, ["fares.py"], session=str(id(brain))),
    "prompt hook": lambda brain: brain.advise("free minutes of a ride", session=str(id(brain))),
    "titles": lambda brain: brain.titles("Free"),
    "context": lambda brain: brain.context("fares.py"),
    "groups": lambda brain: brain.groups("folder", key="."),
    "entity": lambda brain: brain.entity("FREE_MINUTES").current,
    "review": lambda brain: brain.review(),
    "ready": lambda brain: brain.ready(),
    "tasks": lambda brain: brain.tasks(),
}


@pytest.mark.parametrize("read", READS)
def test_what_the_view_hides_no_read_shows(brain, repo, fares, monkeypatch, read):
    add(brain, f"`FREE_MINUTES` gives a {SECRET} ride 10 free minutes", title="Free minutes")
    add(brain, f"Paint the {SECRET}", status="todo")
    (repo / "fares.py").write_text("FREE_MINUTES = 5\n")
    assert SECRET in repr(READS[read](brain))
    monkeypatch.setattr(View, "state", lambda view, record: "expired")
    for name, sql in {
        "STATE": "'expired'",
        "CURRENT": f"{View.CURRENT} AND key < 0",
        "ENDED": "1",
    }.items():
        monkeypatch.setattr(View, name, sql)
    with Brain(repo) as other:
        assert SECRET not in repr(READS[read](other))


def test_the_rule_in_sql_agrees_with_the_rule_in_python(brain, repo, set_clock):
    set_clock("2026-01-01T00:00Z")
    add(brain, "Dormant")
    for day in range(50):
        set_clock(f"2026-0{2 + day // 25}-{1 + day % 25:02}T00:00Z")
        add(brain, "Live")
    brain.dream()
    add(brain, "Ends", expires_at="2026-04-01T00:00Z")
    brain.correct(add(brain, "Superseded"), "Successor")
    brain.forget(add(brain, "Forgotten"))
    brain.archive(add(brain, "Archived"))
    brain.end_session("s", ["Always wait for approval."])
    [store] = brain._workspace.stores()
    records = Selection(View(0, list, None), history=True).newest(store.db)
    [end] = (record.expires_at for record in records if record.expires_at)
    seen = set()
    for view in (View(now, lambda: [store], None) for now in (end - 1, end)):
        sql = f"SELECT id, {view.STATE}, {view.CURRENT}, NOT ({view.ENDED}) FROM memories"
        expected = [(r.id, view.state(r), view.shows(r), view.shows(r)) for r in records]
        assert sorted(store.db.rows(sql, view.parameters(store.db))) == sorted(expected)
        seen |= {view.state(record) for record in records}
    assert len(seen) == 7
