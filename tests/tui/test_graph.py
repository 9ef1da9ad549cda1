"""The Graph and Overview screens."""

from support import add, edit


def centre(user):
    top = next(y for y, line in enumerate(user.lines) if "│ ╭─" in line)
    return user.lines[top + 1]


async def test_walking_over_typed_edges_and_code_and_back(brain, tui, fares):
    sibling = add(brain, "`ride_fare` knows no discounts.")
    base, far = add(brain, "Money is in cents."), add(brain, "Refunds are exact.")
    start = add(brain, "`ride_fare` never rounds.")
    brain.link(start, base, "depends_on")
    brain.link(far, base, "follows from")
    async with tui("enter", "g") as user:
        assert "─ depends on ────▶ ● Money is in cents." in user.screen
        assert "◀ follows from ─ ● Refunds are exact." in user.screen  # Two hops away.
        await user.press("j", "enter")
        assert "Money is in cents." in centre(user)
        await user.press("left", "j", "j", "j", "right")
        assert "ƒ fares.py::ride_fare" in centre(user)
        await user.press("k", "p")
    assert brain.show(sibling).memory.pinned


async def test_groups_open_and_lead_into_the_map(with_encoder, brain, tui, fares):
    for text in ("go back to the card", "need a reason code", "above 50 euros need approval"):
        add(brain, f"Refunds of fares {text}.")
    add(brain, "`ride_fare` never rounds.")
    add(brain, "I like tea.", scope="user")
    brain.dream()
    async with tui("escape", "4") as user:
        await user.click("▸ Refunds", times=2)
        await user.press("j")
        assert "Refunds of fares" in centre(user)
        assert "in theme" in user.screen
        await user.click("▸ ./", times=2)
        await user.press("j")
        assert "never rounds" in centre(user)
        await user.click("your own store", times=2)
        assert "user I like tea." in user.screen


async def test_the_overview_reports_health_and_growth(brain, repo, tui, fares):
    brain.confirm([add(brain, "`FREE_MINUTES` is 10."), add(brain, "Alpha.")])
    edit(repo, "fares.py", "= 10", "= 5")
    async with tui("escape", "5") as user:
        assert "1 memory stale" in user.screen
        assert "words alone" in user.screen
        [confirmed] = (line for line in user.lines if "confirmed" in line)
        assert confirmed.split()[1:4] == ["confirmed", "███", "2"]
