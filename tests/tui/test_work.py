"""The Work screen, and the app across projects."""

from somna import Brain
from support import add, make_repo, state_of


async def test_a_chain_is_worked_through_by_keys(brain, tui):
    first, second = (add(brain, text, status="todo") for text in ("Design it.", "Build it."))
    add(brain, "Loose end.", status="todo")
    brain.link(second, first, "depends_on")
    brain.link(add(brain, "Use queues. " * 200, kind="rfc", title="Plan"), first, "context_for")
    async with tui("escape", "6") as user:
        assert "on Design it." in user.screen
        assert "Use queues." in user.screen
        await user.press(*"----")
        assert "of 250 tokens" in user.screen
        assert "Use queues." not in user.screen
        await user.press("s")
        assert brain.show(first).memory.claimed_by == "tester"
        assert "tester · person" in user.screen
        await user.press("d", "v")
        assert "╰ ✓ Design it." in user.screen
        assert "1 open task with no links" in user.screen
        await user.press("home", "W", *"today", "enter", "a", *"bot", "enter", "A")
    assert brain.show(first).memory.status == "done"
    last = brain.show(second).memory
    assert (bool(last.due), last.assignee, last.state) == (True, "bot", "archived")


async def test_tasks_are_written_or_made_from_memories(brain, tui):
    add(brain, "Alpha.")
    async with tui("enter", "K", "6", "N", *"Beta", "ctrl+s"):
        assert [memory.text for memory in brain.ready().memories] == ["Alpha.", "Beta"]


async def test_with_all_projects_a_key_acts_in_the_memorys_own(brain, tui, tmp_path):
    with Brain(make_repo(tmp_path / "shop")) as shop:
        theirs = add(shop, "Invoices are immutable.")
        mine = add(brain, f"See {theirs} there.")
        async with tui(*"immutable", "enter", all_projects=True) as user:
            assert "shop/" in user.screen
            await user.press("x", "u", "e", "!", "ctrl+s")
        assert shop.list().memories[0].text == "Invoices are immutable.!"
    assert state_of(brain, mine) == "live"
