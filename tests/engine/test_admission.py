"""However a memory comes into being, it passes the same steps."""

import json
from contextlib import closing

import pytest

from somna import Brain, NewMemory
from somna.encoder import comparing, files, model
from somna.store import events
from somna.store.database import Author, Store
from support import ROOT, add, edit, fails, places, store_file, write
from team import Team

RIVAL = "Always use 10 free minutes for a ride in `FREE_MINUTES`."
TEXT = "Always use 20 free minutes for a ride in `FREE_MINUTES`."
DRAFT = "Always use some free minutes for a ride."


def remember(brain, repo, text):
    brain.remember(text)


def batch(brain, repo, text):
    brain.remember_many([NewMemory("Docks hold twelve bikes."), NewMemory(text)])


def correct(brain, repo, text):
    brain.correct(add(brain, DRAFT), text)


def propose_a_correction(brain, repo, text):
    old = add(brain, DRAFT)
    write(repo, ".git/somna/settings.toml", "review_agents = true\n")
    with Brain(repo, agent=True) as agent:
        assert agent.correct(old, text).memory.state == "pending"


def promote(brain, repo, text):
    brain.promote(add(brain, text))


def import_new(brain, repo, text):
    write(repo, "facts.jsonl", json.dumps({"id": "one", "text": text}))
    brain.import_(repo / "facts.jsonl", apply=True, share=True)


def import_reworded(brain, repo, text):
    import_new(brain, repo, DRAFT)
    import_new(brain, repo, text)


def add_to_the_vault(brain, repo, text):
    brain.vault(repo / "vault")
    write(repo, "vault/Fares.md", text)
    brain.vault(repo / "vault")


def fork_in_the_vault(brain, repo, text):
    old = add(brain, DRAFT, title="Fares")
    brain.vault(repo / "vault")
    brain.correct(old, "Rides are paid by the hour.")
    edit(repo, "vault/Fares.md", DRAFT, text)
    assert brain.vault(repo / "vault").changes[0].action == "conflict"


def approve_an_instruction(brain, repo, text):
    [proposal] = brain.end_session("s", [text]).proposed
    brain.decide(proposal, "accept")


WAYS = [
    remember,
    batch,
    correct,
    propose_a_correction,
    promote,
    import_new,
    import_reworded,
    add_to_the_vault,
    fork_in_the_vault,
    approve_an_instruction,
]


def stored(brain, text):
    found = brain.list(all=True).memories
    [memory] = (m for m in found if m.text == text and m.state in ("live", "pending"))
    return memory


@pytest.mark.parametrize("way", WAYS)
def test_each_way_in_anchors_encodes_and_compares(with_encoder, brain, repo, fares, way):
    rival = add(brain, RIVAL, scope="user" if way is promote else "project")
    way(brain, repo, TEXT)
    memory = stored(brain, TEXT)
    assert rival in memory.conflicts
    assert [store.unencoded for store in brain.status().stores if store.unencoded] == []
    assert places(memory) == ([] if way is promote else ["fares.py::FREE_MINUTES"])
    edit(repo, "fares.py", "FREE_MINUTES = 10", "FREE_MINUTES = 5")
    assert stored(brain, TEXT).stale == (way is not promote)


def test_an_instruction_is_compared_as_soon_as_it_is_proposed(brain):
    rival = add(brain, RIVAL)
    [proposal] = brain.end_session("s", [TEXT]).proposed
    assert brain.show(proposal).memory.conflicts == [rival]


def test_the_copy_that_is_kept_of_a_purged_memory_is_anchored_and_compared(tmp_path):
    with Team(tmp_path / "team") as team:
        ann, bob = team.clone("ann"), team.clone("bob")
        write(team.folder, "bob/fares.py", "FREE_MINUTES = 20\n")
        shared = add(ann, TEXT)
        for step in (ann.sync, bob.sync, lambda: ann.purge(shared), ann.sync, bob.sync):
            step()
        rival = add(bob, RIVAL)
        kept = bob.restore(shared).memory
    assert (kept.conflicts, places(kept)) == ([rival], ["fares.py::FREE_MINUTES"])


def test_a_text_that_no_request_held_passes_the_gate_too(brain):
    half = "word " * 24_000
    with fails("too_large"):
        brain.append(add(brain, half), half)


def test_only_admission_can_log_a_new_memory(brain, repo):
    sources = (ROOT / "engine").rglob("*.py")
    callers = {file.name for file in sources if "emit_admitted" in file.read_text("utf-8")}
    assert callers == {"admission.py", "database.py"}
    add(brain, "Make the store.")
    author = Author(name="ann", actor="person", session=None, surface="library")
    event = events.MemoryRecorded(text="Sneaked in", kind="fact", valid_from=0)
    store = Store(store_file(repo), "project")
    with (
        closing(store),
        store.writing(author, 0, "change") as writer,
        pytest.raises(AssertionError),
    ):
        writer.emit(event, events.new_id())


def test_long_texts_are_as_alike_as_their_closest_chunks(encoder, with_encoder, brain):
    """On writing, in a dream and in recall."""
    loaded = model.load(files.find(encoder))
    fact = "GPS traces are deleted 30 days after a ride ends. " * 12
    first, second = (
        f"{start * 12}{fact * 2}"
        for start in (
            "The linter checks the import order of each file. ",
            "Invoices go out by post at the end of a month. ",
        )
    )
    vectors = [loaded.encode_passage(text) for text in (first, second)]
    assert len(comparing.chunks_of(loaded.files.profile, vectors[0])) > 2
    assert 0.95 < comparing.between(loaded.files.profile, vectors[0], vectors[0]) <= 1
    assert 0.85 < comparing.between(loaded.files.profile, *vectors) <= 1
    brain.remember_many([NewMemory(first, "note"), NewMemory(second, "note")])
    [link] = brain.dream().actions
    assert 0.85 < link.figures["likeness"] <= 1
    hits = brain.recall(fact, explain=True).hits
    assert [0.85 < hit.explanation.signals["meaning"] <= 1 for hit in hits] == [True, True]
