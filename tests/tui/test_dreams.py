"""The Dreams screen."""

import sqlite3
from contextlib import closing

import pytest

from support import add, state_of, store_file


@pytest.fixture
def twins(brain):
    return add(brain, "Fares are in cents."), add(brain, "fares are in cents")


async def test_a_preview_changes_nothing_and_a_dream_is_journalled(brain, tui, twins):
    async with tui("escape", "3", "enter") as user:
        assert "A preview" in user.screen
        assert "They differ only in case" in user.screen
        assert brain.journal().dreams == []
        await user.press("D")
        assert "Dream of" in user.screen
    assert [state_of(brain, each) for each in twins] == ["live", "superseded"]


async def test_an_entry_leads_to_its_memory_and_can_be_undone(brain, tui, twins):
    brain.dream()
    async with tui("escape", "3", "right", "j", "j", "enter") as user:
        assert twins[1] in user.screen
        await user.press("escape", "r")
        assert "undone" in user.screen
    assert state_of(brain, twins[1]) == "live"


async def test_undoing_a_whole_night_asks_first(brain, tui, twins):
    brain.dream()
    async with tui("escape", "3", "R", "escape") as user:
        assert state_of(brain, twins[1]) == "superseded"
        await user.press("R", "enter")
    assert state_of(brain, twins[1]) == "live"


async def test_a_dream_shows_its_progress_while_the_app_stays_usable(brain, repo, tui, twins):
    with closing(sqlite3.connect(store_file(repo))) as other:
        async with tui("escape", "3") as user:
            other.execute("BEGIN IMMEDIATE")
            await user.pilot.press("D")
            await user.sees_in_time("╯ Comparing memories")
            await user.pilot.press("1")
            await user.sees_in_time("2 memories")
            other.rollback()
            await user.sees_in_time("1 memory")
