"""What the catalog and the log answer, at the edges of each condition."""

from contextlib import closing

import pytest

from somna.clock import DAY
from somna.reading import current
from somna.reading.selection import Selection
from somna.reading.view import View
from somna.store import catalog, database, edges, events, log, merging, projection
from somna.store.database import Author, Store
from somna.text.places import Place
from somna.writing import succession
from support import fails, store_state


@pytest.fixture
def store(tmp_path):
    database.create(file := tmp_path / "project.db")
    with closing(Store(file, "project")) as opened:
        yield opened


def emit(store, payload, subject, other=None, at=10, by="ann", actor="person", session=None):
    author = Author(name=by, actor=actor, session=session, surface="library")
    with store.writing(author, at, events.new_id()) as writer:
        writer.emit_admitted(payload, subject, other, None)
    return log.last(store.db)


def put(store, memory_id, at=10, session=None, **fields):
    given = {"text": memory_id, "kind": "fact", "valid_from": at} | fields
    return emit(store, events.MemoryRecorded(**given), memory_id, at=at, session=session)


def view_at(store, now):
    return View(now, lambda: [store], None)


def ids(records):
    return "".join(record.id for record in records)


def hold(store, memory_id, symbol):
    sighting = events.Sighting(path="f.py", kind="function", symbol=symbol)
    emit(store, events.AnchorHeld(anchor=str(symbol), sighting=sighting), memory_id)


def test_each_condition_of_a_selection_and_its_bounds(store):
    put(store, "c", at=10, expires_at=30)
    put(store, "b", at=20, tags=("X", "y"))
    put(store, "a", at=30)
    put(store, "p", at=30, pending=True)
    emit(store, events.MemoryDisputed(), "b")
    emit(store, events.MemoryFaded(wakings=0), "b")
    hold(store, "a", None)
    for conditions, expected in [
        ({"now": 29}, "cba"),
        ({}, "ba"),
        ({"history": True}, "cbap"),
        ({"at": 20}, "cb"),
        ({"at": 30}, "ba"),
        ({"since": 30}, "a"),
        ({"until": 20}, "b"),
        ({"idle_since": 30}, "b"),
        ({"disputed": True}, "b"),
        ({"anchored": True}, "a"),
        ({"tags": ("x", "Y")}, "b"),
        ({"states": ("expired", "dormant")}, "cb"),
    ]:
        chosen = Selection(view_at(store, conditions.pop("now", 30)), **conditions)
        keys = chosen.keys(store.db)
        assert ("".join(keys), ids(chosen.newest(store.db))) == (expected, expected[::-1])
        assert chosen.count(store.db) == len(expected)
        assert chosen.hidden(store.db) == ({1, 2, 3, 4} - {*keys.values()}, {})
    assert current.count_by_state(view_at(store, 30), store) == {
        "expired": 1,
        "dormant": 1,
        "live": 1,
        "pending": 1,
    }


def test_what_was_known_at_a_time_includes_that_instant(store):
    put(store, "a", at=10, tags=("t",))
    put(store, "b", at=10, expires_at=20)
    emit(store, events.MemoryTagged(removed=("t",)), "a", at=20)
    emit(store, events.MemoryForgotten(), "a", at=30)

    def known(time, **conditions):
        hidden, earlier = Selection(view_at(store, 99), known_at=time, **conditions).hidden(
            store.db
        )
        return hidden, {key: record.tags for key, record in earlier.items()}

    assert [known(9), known(10), known(30)] == [({1, 2}, {}), (set(), {1: ("t",)}), ({1, 2}, {})]
    assert [known(time, tags=("t",)) for time in (19, 20)] == [
        ({2}, {1: ("t",)}),
        ({1, 2}, {1: ()}),
    ]


def test_texts_are_matched_exactly_or_whatever_their_spelling(store):
    for memory_id, text in {"c": "Use tabs.", "b": "useTABS", "a": " Use tabs.\n"}.items():
        put(store, memory_id, text=text)
    put(store, "d", text="Use spaces")
    assert ids(catalog.by_text(store.db, "Use tabs. ")) == "ca"
    assert sorted(ids(catalog.spelled_like(store.db, "Use Tabs!"))) == [*"abc"]
    assert [sorted(ids(group)) for group in catalog.near_copies(store.db)] == [[*"abc"]]


def test_the_worthiest_are_live_and_shared_only_if_not_private(store):
    put(store, "a", importance=0.9, private=True)
    put(store, "b", pinned=True, importance=0, expires_at=30)
    put(store, "c", at=11)
    put(store, "d", expires_at=20)
    put(store, "e")
    assert (
        ids(m.record for m in current.worthiest(view_at(store, 20), store, 3, shared=False))
        == "bac"
    )
    assert (
        ids(m.record for m in current.worthiest(view_at(store, 19), store, 9, shared=True))
        == "bced"
    )
    assert [current.count(view_at(store, 20), store, shared=each) for each in (False, True)] == [
        4,
        3,
    ]
    assert [current.next_expiry(view_at(store, now), store) for now in (19, 20, 30)] == [
        20,
        30,
        1 << 62,
    ]
    assert ids(catalog.misdated(store.db, 10)) == "c"


def test_a_sessions_neighbours_are_counted_both_ways(store):
    for memory_id in "abcxdef":
        put(store, memory_id, session="other" if memory_id == "x" else "s")
    [record] = catalog.by_prefix(store.db, "c", 9)
    assert catalog.session_neighbours(store.db, record, 2) == [(5, 1), (6, 2), (2, -1), (1, -2)]


def test_titles_places_and_mentions_are_found_until_the_tombstone(store):
    def found():
        return (
            [catalog.titled(store.db, "Fare", exactly=each) for each in (False, True)],
            sorted(catalog.anchored_in(store.db, "f.py")),
            catalog.anchored_to_names(store.db, ["price"]),
            ids(catalog.mentioning(store.db, ["rides"])),
            (catalog.has_anchors(store.db), catalog.has_mentions(store.db)),
        )

    put(store, "b", title="A fare")
    put(store, "a", title="Fares", text="See [[Rides]]", tags=("T",))
    emit(store, events.MemoryUpdated(title="Fare"), "a")
    hold(store, "a", None)
    hold(store, "a", "Ride.price")
    anchors = [("", 2), ("Ride.price", 2)], [(Place("f.py", "Ride.price"), 2)]
    assert found() == ([[2, 2, 1], [2]], *anchors, "a", (True, True))
    generation = projection.generation(store.db)
    store.db.each("INSERT INTO vectors VALUES (NULL, 'model', ?, x'00')", ["a", "b"])
    emit(store, events.MemoryPurged(), "a")
    assert found() == ([[1], []], [], [], "", (False, False))
    assert store.db.column("SELECT memory FROM vectors") == ["b"]
    assert projection.generation(store.db) not in (None, generation)
    before = store_state(store)
    projection.rebuild(store.db)
    assert store_state(store) == before


def test_the_log_is_read_by_counter_author_time_and_actor(store):
    db = store.db
    assert (log.last(db), log.last_counter(db), log.last_position(db)) == (None, 0, 0)
    first = put(store, "a", at=30)
    second = emit(store, events.MemoryConfirmed(question="Why?"), "a", at=20, by="bob")
    third = emit(store, events.MemoryConfirmed(), "a", at=40, actor="dream")
    assert log.frontier(db) == {log.replica(db): 3}
    assert log.after(db, log.replica(db), 1) == [second, third]
    assert log.newest(db, 2, None, None, dreams=True) == [third, second]
    assert log.newest(db, 9, 30, None, dreams=False) == [first]
    assert log.newest(db, 9, None, "bob", dreams=True) == log.questions(db, 9) == [second]
    assert (log.time_before(db, third.change), log.types_after(db, 1)) == (20, [second.type])


def test_changes_outside_the_log_are_counted(store):
    counts = []
    for _ in range(3):
        counts.append(log.local_changes(store.db))
        log.note_local_change(store.db)
    assert counts == [0, 1, 2]


@pytest.mark.parametrize("change", ["session = 's'", "other = 'b'", "time = 9", "payload = '{}'"])
def test_a_change_to_any_part_of_an_event_is_damage(store, change):
    put(store, "a")
    store.db.rows(f"UPDATE events SET {change}")
    with fails("store_damaged", f"{store.path} is damaged .an event is not as it was written"):
        log.everything(store.db)


def test_a_record_that_cannot_be_decoded_asks_for_a_rebuild(store):
    put(store, "a")
    store.db.rows("UPDATE memories SET record = x'c1'")
    with fails("store_damaged", f"{store.path} is damaged .MessagePack.*somna rebuild"):
        catalog.select(store.db)


def test_a_tombstone_keeps_out_words_that_come_with_it_and_edges_to_them(store, tmp_path):
    put(store, "a")
    put(store, "b")
    emit(store, events.EdgeLinked(relation="cites"), "b", "a")
    emit(store, events.MemorySuperseded(valid_to=10), "b", "a")
    emit(store, events.MemoryPurged(), "a", by="bob")
    assert log.unconfirmed_purges(store.db) == {"a": "bob"}
    sent = log.everything(store.db)
    for name, batches in {"whole": [sent * 2], "late": [sent[1:4], sent]}.items():
        database.create(file := tmp_path / f"{name}.db")
        with closing(Store(file, "project")) as other, other.locked():
            assert sum(len(merging.merge(other.db, batch)) for batch in batches) == len(sent)
            assert [bool(e.payload) for e in log.everything(other.db)] == [0, 1, 0, 1, 0]
            assert [e.relation for e in edges.touching(other.db, ["b"])] == ["supersedes"]


def test_a_day_is_used_if_a_person_or_an_agent_wrote_on_it(store):
    for day, actor in enumerate(("person", "dream", "agent")):
        emit(store, events.SessionBegan(), "s", at=day * DAY, actor=actor)
    assert projection.used_days(store.db) == [0, 2]
    projection.rebuild(store.db)
    assert projection.used_days(store.db) == [0, 2]


def test_a_merge_carries_free_keys_conflicts_at_either_end_and_a_stopped_clock(store):
    put(store, "m", fields={"own": 1, "both": 1})
    put(store, "n", fields={"both": 2})
    emit(store, events.TaskChanged(status="doing", idle=True), "m")
    for ends in ("am", "mz"):
        emit(store, events.EdgeLinked(relation="conflicts_with"), *ends)
    with store.writing(Author(name="bob", actor="person", session=None, surface=""), 20, "c") as w:
        succession.merge(w, *catalog.by_prefix(store.db, "", 2))
    [kept] = catalog.by_prefix(store.db, "n", 1)
    assert (kept.fields, kept.holder.worker, kept.holder.end) == ({"own": 1, "both": 2}, "ann", 20)
    assert [e.source + e.target for e in edges.touching(store.db, ["n"])] == ["an", "nz", "nm"]
