"""A key acts on what the keys before it led to, however quickly it follows them."""

from support import add, state_of, texts


async def test_editing_and_saving_keep_their_order(brain, tui):
    add(brain, "Alpha.")
    async with tui("enter") as user:
        await user.burst(*"nteh", "backspace", "backspace", *"he-cat", "ctrl+s", *"tpet", "enter")
    new = brain.list().memories[0]
    assert (new.text, new.tags) == ("the-cat", ["pet"])


async def test_keys_wait_for_results_graphs_and_pickers(brain, tui):
    gps, docks, _ = (add(brain, text) for text in ("GPS is kept.", "Docks sleep.", "Newest."))
    async with tui("escape", "4", "1", "/") as user:
        await user.burst(*"docks", "enter", "g", "p", *"lGPS", "enter", "down", "right")
        await user.burst("ctrl+p", *"forget", "enter")
    assert texts(brain.list(pinned=True).memories) == ["Docks sleep."]
    assert [each.memory.id for each in brain.why(docks).neighbours] == [gps]
    assert state_of(brain, gps) == "forgotten"


async def test_forgetting_twice_takes_two_memories(brain, tui):
    for text in ("Alpha.", "Beta.", "Gamma."):
        add(brain, text)
    async with tui("enter") as user:
        await user.burst("x", "x")
    assert texts(brain.list().memories) == ["Alpha."]


async def test_the_palette_does_not_act_on_what_slid_under_the_cursor(brain, tui):
    _, top = add(brain, "Alpha."), add(brain, "Beta.")
    async with tui("ctrl+p", *"forget") as user:
        brain.forget(top)
        user.app.reload()
        await user.settle()
        await user.press("enter")
        assert "has changed meanwhile" in user.screen
    assert texts(brain.list().memories) == ["Alpha."]


async def test_quitting_asks_about_a_draft(brain, tui):
    async with tui("ctrl+n", "tab", "tab", "T", "ctrl+q") as user:
        assert "Discard it?" in user.screen
