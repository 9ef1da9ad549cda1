"""The state is a function of the set of events."""

import os
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from somna import Brain, SomnaError
from somna.store import catalog, database, log, projection
from somna.store.database import Store
from support import add, merge, store_file, store_state

ACTIONS = [
    lambda brain, a, b, word: brain.remember(f"The queue is {word}", tags=[word]),
    lambda brain, a, b, word: brain.correct(a, f"The cache is {word}"),
    lambda brain, a, b, word: brain.update(a, title=word, kind="gotcha"),
    lambda brain, a, b, word: brain.confirm([a, b]),
    lambda brain, a, b, word: brain.confirm([a], wrong=True),
    lambda brain, a, b, word: brain.pin(a),
    lambda brain, a, b, word: brain.unpin(a),
    lambda brain, a, b, word: brain.tag(a, [word]),
    lambda brain, a, b, word: brain.untag(a, [word]),
    lambda brain, a, b, word: brain.link(a, b, word),
    lambda brain, a, b, word: brain.link(a, b, "supersedes"),
    lambda brain, a, b, word: brain.unlink(a, b),
    lambda brain, a, b, word: brain.unlink(a, b, "supersedes"),
    lambda brain, a, b, word: brain.forget(a),
    lambda brain, a, b, word: brain.restore(a),
    lambda brain, a, b, word: brain.purge(a),
    lambda brain, a, b, word: brain.anchor(a, ["app.py::QUEUE"]),
    lambda brain, a, b, word: brain.unanchor(a, ["app.py"]),
    lambda brain, a, b, word: brain.verify([a]),
    lambda brain, a, b, word: brain.remember(f"the queue is {word}!"),
    lambda brain, a, b, word: brain.task(a, "doing", assignee=word),
    lambda brain, a, b, word: brain.task(a, "done", due="tomorrow"),
    lambda brain, a, b, word: brain.archive(a),
    lambda brain, a, b, word: brain.append(a, f"See [[{word}]]"),
    lambda brain, a, b, word: brain.link(a, b, "depends_on"),
    lambda brain, a, b, word: brain.dream(),
    lambda brain, a, b, word: brain.undo(),
    lambda brain, a, b, word: [brain.undo(dream.id) for dream in brain.journal().dreams],
    lambda brain, a, b, word: brain.decide(a, "accept"),
    lambda brain, a, b, word: brain.decide(a, "keep_both"),
]
STEPS = st.lists(
    st.tuples(
        st.sampled_from(ACTIONS),
        st.integers(0, 3),
        st.integers(0, 3),
        st.sampled_from(["Redis", "redis", "NATS"]),
        st.integers(1, 9),  # The day, which also goes backwards.
    ),
    min_size=3,
    max_size=10,
)


def new_store(folder, resources):
    file = database.file_in(folder / ".somna", "project")
    file.parent.mkdir(parents=True)
    database.create(file)
    return resources.enter_context(closing(Store(file, "project")))


def act(folder, steps):
    with Brain(folder, home=folder / "home") as brain:
        for action, first, second, word, day in steps:
            (folder / "app.py").write_text(f"QUEUE = {word!r}")
            ids = [memory.id for memory in brain.list(all=True).memories] or ["none"]
            with patch.dict(os.environ, SOMNA_NOW=f"2026-01-0{day}T12:00Z"), suppress(SomnaError):
                action(brain, ids[first % len(ids)], ids[second % len(ids)], word)


@settings(max_examples=40, deadline=None)
@given(ours=STEPS, theirs=STEPS, random=st.randoms(use_true_random=True))
def test_any_shuffled_union_gives_one_state_and_rebuild_is_exact(ours, theirs, random):
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as resources:
        folders = [Path(scratch, name) for name in "abc"]
        first, second, third = stores = [new_store(folder, resources) for folder in folders]
        with Brain(folders[0], home=scratch) as brain:
            for text in ("The queue is SQS", "The queue is Kafka", "The queue is durable"):
                add(brain, text, valid_from="2025-01-01")
        merge(second, log.everything(first.db))
        act(folders[0], ours)
        act(folders[1], theirs)

        union = log.everything(first.db) + log.everything(second.db)
        for store in stores:
            random.shuffle(union)
            cut = random.randrange(len(union))
            merge(store, union[:cut])
            merge(store, union[cut:])
        assert store_state(first) == store_state(second) == store_state(third)
        with first.locked():
            projection.rebuild(first.db)
        assert store_state(first) == store_state(second)


def test_an_event_of_an_unknown_type_is_kept_byte_for_byte(brain, repo):
    memory_id = add(brain, "x")
    with closing(Store(store_file(repo), "project")) as store:
        [known] = log.everything(store.db)
        unknown = replace(known, id="f" * 24, counter=2, type="memory.sung", payload=b"\xff{ ")
        assert merge(store, [unknown]) == 1
        brain.rebuild()
        assert log.everything(store.db) == [known, unknown]
    assert [event.type for event in brain.why(memory_id).events] == [known.type, "memory.sung"]


def test_an_old_copy_cannot_bring_back_what_was_purged(brain, repo):
    memory_id = add(brain, "x")
    with closing(Store(store_file(repo), "project")) as store:
        old_copy = log.everything(store.db)
        brain.purge(memory_id)
        merge(store, [*old_copy, replace(old_copy[0], id="f" * 24, counter=9)])
        assert catalog.size(store.db) == 0
        assert {event.payload for event in log.everything(store.db)} == {b""}
