"""Merges, links, themes and stale anchors."""

import shutil

import numpy as np
import pytest

import scratch
from somna import Brain, NewMemory
from somna.dream import neighbourhood
from somna.encoder import nearest
from somna.encoder.profiles import Profile
from support import ROOT, actions, add, commit, edit, fails, files_holding, state_of, write

WEBHOOKS = [
    "Stripe webhooks are verified against the raw request body.",
    "Stripe webhooks can be delivered more than once.",
    "Stripe webhooks arrive locally through the listen command.",
]


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("Prices are in cents.", "prices are  in cents", True),
        ("Run `make test` first!", "run `make test` first.", True),
        ("Run `make Test` first.", "Run `make test` first.", False),
        ("Pass -v to it.", "Pass -V to it.", False),
        ("Set LOG_LEVEL first.", "Set log_level first.", False),
        ("Finish with git add .", "Finish with git add", False),
        ("The cap is 5 Mb.", "The cap is 5 MB.", False),
        ("The table is called Users", "The table is called users", False),
        ("Its type is String", "Its type is String!", False),
        ("Use it now here.", "Use it nowhere.", False),
        ("Write:\n```\na:\n  b\n```", "Write:\n```\na:\nb\n```", False),
    ],
)
def test_only_spelling_outside_code_is_merged_unasked(brain, first, second, merged):
    ids = add(brain, first), add(brain, second)
    assert (("merge", *ids) in actions(brain)) is merged
    assert brain.list().total == 2 - merged


def test_a_merge_keeps_all_that_both_had_and_can_be_undone(brain):
    kept = add(brain, "Prices are in cents.", tags=["money"])
    copy = add(brain, "prices are in cents", tags=["billing"], pinned=True)
    other = add(brain, "Refunds take a week.")
    brain.link(copy, other, "context_for")
    before = brain.list(all=True)
    dream = brain.dream()
    memory = brain.show(kept).memory
    assert (memory.tags, memory.pinned, memory.supersedes) == (["money", "billing"], True, [copy])
    assert [each.memory.id for each in brain.why(kept).neighbours] == [other]
    brain.undo(dream.id)
    assert brain.list(all=True) == before
    assert actions(brain) == actions(brain, full=True) == []


@pytest.mark.parametrize("difference", [{"private": True}, {"expires_at": "in 3 days"}])
def test_copies_whose_attributes_differ_are_only_proposed(brain, difference):
    ids = add(brain, "Prices are in cents."), add(brain, "prices are in cents", **difference)
    assert actions(brain) == [("propose_merge", *ids)]


def test_a_rewording_is_proposed_and_not_merged(brain, either_mode):
    ids = add(brain, "Run make lint before pushing."), add(brain, "Before pushing, run make lint.")
    assert actions(brain) == [("propose_merge", *ids)]
    assert brain.list().total == 2


def test_related_facts_stay_valid_and_ask_nothing(brain, either_mode):
    for text in ("Billing uses Postgres", "Billing uses Stripe", "The gateway calls billing"):
        add(brain, text)
    add(brain, "Billing calls the gateway")
    brain.dream()
    assert (brain.list().total, brain.review().total) == (4, 0)


@pytest.mark.parametrize(
    ("template", "count"),
    [
        ("`load_{n}` retries {k} times.", 1000),
        ("Function handler{n} returns a list.", 350),
        ("Probe took {n} ms.", 350),
    ],
)
def test_many_facts_of_one_form_do_not_flood_the_review(brain, either_mode, template, count):
    brain.remember_many([NewMemory(template.format(n=n, k=n % 5)) for n in range(count)])
    brain.dream()
    assert brain.list(limit=0).total == count
    assert brain.review().total <= 5


def test_close_memories_are_linked(brain, either_mode):
    first = add(brain, "Invoice numbers must be gapless.")
    second = add(brain, "Gapless invoice numbers come from a counter.")
    assert actions(brain) == [("link", first, second)]
    [neighbour] = brain.why(first).neighbours
    assert (neighbour.link.inferred, neighbour.link.weight) == (True, 0.25)


def test_a_theme_is_named_found_and_always_current(brain, either_mode, tmp_path):
    ids = [add(brain, text) for text in WEBHOOKS]
    add(brain, "Node is pinned in .nvmrc.")
    brain.dream()
    [theme] = brain.themes().themes
    assert (theme.name, theme.members) == ("Stripe webhooks", ids)
    assert list(brain.recall("stripe webhooks").themes) == [theme]

    new = brain.correct(ids[1], "Stripe webhooks are delivered exactly once.").memory.id
    page = brain.themes("webhook").markdown
    assert f"- `{new}` Stripe webhooks are delivered exactly once." in page
    assert "more than once" not in page
    late = add(brain, "Stripe webhooks are retried for three days.")
    assert ("theme", late) in actions(brain)
    assert [len(each.members) for each in brain.themes().themes] == [4]

    for memory in brain.list(all=True).memories:
        brain.purge(memory.id)
    assert brain.themes().themes == []
    assert "not in this store" in brain.journal().dreams[0].markdown
    assert files_holding(tmp_path, "stripe") == []
    with fails("not_found"):
        brain.themes("webhook")


def test_an_undone_theme_is_not_formed_again(brain):
    for text in WEBHOOKS:
        add(brain, text)
    brain.undo(brain.dream().id)
    add(brain, "Stripe webhooks are retried for three days.")
    brain.dream(full=True)
    assert brain.themes().themes == []


def test_users_text_stays_text_in_pages(brain):
    for text in WEBHOOKS:
        add(brain, f"{text}\n# [x](y) <b> *a* \x1b `a*b`")
    brain.dream()
    for page in (brain.themes("stripe").markdown, brain.journal().dreams[0].markdown):
        assert r"\# \[x\](y) \<b> \*a\* \\x1b `a*b`" in page


def test_stale_code_is_noted_once(brain, repo):
    write(repo, "a.py", "MAX_RETRIES = 3\n")
    commit(repo)
    memory_id = add(brain, "`MAX_RETRIES` is 3.")
    brain.dream()
    edit(repo, "a.py", "3", "5")
    assert (actions(brain), actions(brain)) == ([("stale", memory_id)], [])
    assert state_of(brain, memory_id) == "live"


def test_the_same_state_gives_the_same_plan_and_dreams_feed_on_nothing(
    brain, repo, tmp_path, either_mode
):
    pairs = scratch.rows(ROOT / "bench/data/pairs/tuning.jsonl")[:200]
    brain.remember_many([NewMemory(pair[side]) for pair in pairs for side in "ab"])
    log = brain.log(dreams=True)
    planned = brain.dream(dry_run=True).actions
    assert {"conflict", "propose_merge", "theme", "link"} <= {action.action for action in planned}
    assert brain.log(dreams=True) == log
    with Brain(shutil.copytree(repo, tmp_path / "copy")) as copy:
        copy.rebuild()
        assert copy.dream().actions == planned == brain.dream().actions
    after = brain.list(all=True), brain.log(dreams=True)
    for _ in range(10):
        assert actions(brain) == []
    assert (brain.list(all=True), brain.log(dreams=True)) == after


def test_a_plan_does_not_depend_on_how_many_memories_are_read_at_once(
    brain, either_mode, monkeypatch
):
    brain.remember_many([NewMemory(text) for text in [*WEBHOOKS, "Refunds take a week."]])
    whole = brain.dream(dry_run=True).actions
    assert "theme" in {each.action for each in whole}
    monkeypatch.setattr(neighbourhood, "_SLICE", 1)
    assert brain.dream(dry_run=True).actions == whole


def test_each_neighbour_comes_once_by_its_closest_chunk():
    x, y, z, between = np.array([*np.eye(3), [0.8, 0.6, 0]], np.float32)
    encoded = [x.tobytes(), x.tobytes() + between.tobytes(), z.tobytes(), b"", y.tobytes()]
    profile = Profile(dimensions=3)
    same, close = (round(profile.likeness(cosine), 2) for cosine in (1, 0.6))
    found = dict(nearest.nearest(profile, encoded, range(5), 8, profile.likeness(0.5)))
    assert found == {0: [(1, same)], 1: [(0, same), (4, close)], 2: [], 3: [], 4: [(1, close)]}
    assert dict(nearest.nearest(profile, encoded, [3], 8, 0.5)) == {3: []}


def test_cells_find_nearly_all_that_an_exact_search_finds(monkeypatch):
    random = np.random.default_rng(1)
    matrix = np.repeat(random.normal(size=(500, 64)), 4, axis=0) + random.normal(0, 0.6, (2000, 64))
    matrix = (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype(np.float32)
    profile, encoded = Profile(dimensions=64), [row.tobytes() for row in matrix]
    exact = dict(nearest.nearest(profile, encoded, range(2000), 2, 0.6))
    assert exact[0][0][0] == np.argsort(matrix @ matrix[0])[-2]
    monkeypatch.setattr(nearest, "MOST_EXACT_PAIRS", 0)
    found = dict(nearest.nearest(profile, encoded, range(2000), 2, 0.6))
    assert sum(found[row] == exact[row] for row in exact) > 0.9 * len(exact)
