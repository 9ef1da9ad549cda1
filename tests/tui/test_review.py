"""The Review screen."""

import pytest

from somna import Brain, NewMemory
from support import add, commit, edit, state_of, texts, write
from team import Team


@pytest.fixture
def clash(brain):
    return add(brain, "Uploads time out after 30 seconds."), add(
        brain, "Uploads time out after 60 seconds."
    )


@pytest.mark.parametrize(
    ("key", "states"),
    [
        ("a", ["superseded", "live"]),
        ("s", ["live", "superseded"]),
        ("r", ["live", "forgotten"]),
        ("b", ["live", "live"]),
    ],
)
async def test_one_key_settles_a_conflict_and_undo_reopens_it(brain, tui, clash, key, states):
    async with tui("escape", "2") as user:
        assert user.styled("underline") == ["30", "60"]
        await user.press(key)
        assert [state_of(brain, each) for each in clash] == states
        assert "Nothing waits" in user.screen
        await user.press("u")
        assert "1 question" in user.screen
    assert [state_of(brain, each) for each in clash] == ["live", "live"]


async def test_two_can_be_replaced_by_one_text(brain, tui, clash):
    async with tui("escape", "2", "e") as user:
        await user.paste(" In CI, 30.")
        await user.press("ctrl+s")
    assert texts(brain.list().memories) == ["Uploads time out after 60 seconds. In CI, 30."]


async def test_quick_keys_meet_one_question_each(brain, tui):
    ids = [add(brain, text) for text in ("Alpha.", "Beta.", "Gamma.")]
    brain.confirm(ids, wrong=True)
    async with tui("escape") as user:
        await user.burst(*"2rar")
    assert [state_of(brain, each) for each in ids] == ["forgotten", "live", "forgotten"]


async def test_a_stale_memory_stands_beside_its_diff(brain, repo, tui, fares):
    fact = add(brain, "`FREE_MINUTES` is 10.")
    edit(repo, "fares.py", "= 10", "= 5")
    async with tui("escape", "2", size=(80, 24)) as user:
        assert any("is 10." in line and "fares.py::FREE_MINUTES" in line for line in user.lines)
        assert "+ FREE_MINUTES = 5" in user.screen
        await user.press("b")
        assert "about one memory" in user.screen
        await user.press("a")
    assert not brain.show(fact).memory.stale


async def test_a_proposal_stands_beside_what_it_would_replace(brain, repo, tui):
    old = add(brain, "The map is cached.")
    write(repo, ".git/somna/settings.toml", "review_agents = true")
    with Brain(repo, by="bot", agent=True) as agent:
        agent.correct(old, "The map is live.")
    async with tui("escape", "2") as user:
        assert user.styled("underline") == ["cached", "live"]
        await user.press("a")
    assert texts(brain.list().memories) == ["The map is live."]


async def test_a_merge_is_accepted(with_encoder, brain, tui):
    add(brain, "The night tariff runs from 22:00 to 06:00.")
    add(brain, "The night tariff runs from 22:00 until 06:00")
    brain.dream()
    async with tui("escape", "2", "a"):
        assert texts(brain.list().memories) == ["The night tariff runs from 22:00 until 06:00"]


async def test_it_asks_before_superseding_more_than_is_contradicted(brain, tui):
    old = add(brain, "Uploads time out after 30 seconds. Downloads are retried twice.")
    add(brain, "Uploads time out after 60 seconds.")
    async with tui("escape", "2", "a", "escape") as user:
        assert (state_of(brain, old), "1 question" in user.screen) == ("live", True)
        await user.press("a", "enter")
    assert state_of(brain, old) == "superseded"


async def test_one_key_verifies_all_that_a_commit_or_a_symbol_raised(brain, repo, tui, fares):
    for text in ("`FREE_MINUTES` is 10.", "`FREE_MINUTES` is generous."):
        add(brain, text)
    for text in ("There is no OAuth flow.", "We have no OAuth authorization."):
        add(brain, text)
    write(repo, "oauth.py", "def begin_oauth_flow(): return authorization()")
    raised = commit(repo, "feat: OAuth authorization flow")
    edit(repo, "fares.py", "= 10", "= 5")
    async with tui("escape", "2") as user:
        assert "4 questions" in user.screen
        await user.press("A")
        assert "2 questions" in user.screen
        assert f"Commit {raised[:7]}" in user.screen
        await user.press("A")
        assert "Nothing waits" in user.screen


async def test_marked_questions_are_decided_by_one_key(brain, tui):
    ids = [add(brain, text) for text in ("Alpha.", "Beta.", "Gamma.")]
    brain.confirm(ids, wrong=True)
    async with tui("escape", "2", "space", "down", "space") as user:
        assert "2 marked" in user.screen
        await user.press("r")
        assert texts(brain.list().memories) == ["Beta."]
        await user.press("u", "G", "space")
        assert "2 marked" in user.screen


async def test_a_group_is_accepted_and_its_author_trusted(tui, tmp_path):
    with Team(tmp_path / "team") as team:
        for name, facts in {"bob": ("Alpha.", "Beta."), "cat": ("Gamma.",)}.items():
            (writer := team.clone(name)).remember_many([NewMemory(text) for text in facts])
            writer.sync()
        (ann := team.clone("ann")).sync()
        async with tui("escape", "2", folder=team.folder / "ann") as user:
            await user.click("Alpha.")
            await user.press("escape", "G", "v")
            assert "Trusted from now on: bob." in user.screen
        assert [group.by for group in ann.review().groups] == ["cat"]
