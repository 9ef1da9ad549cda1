"""What holds on every screen."""

import sqlite3
import threading
from contextlib import closing

import pytest
from rich.cells import cell_len

from somna import Brain
from somna_tui.widgets.tabs import TABS
from support import add, store_file, texts, write

AWKWARD = "[/x] list[str] [@click=app.quit]go[/] <T> __init__ src/*.py a*b*c \x1b[2J \u202e end\\"
INERT = r"[/x] list[str] [@click=app.quit]go[/] <T> __init__ src/*.py a*b*c \x1b[2J \u202e end"


async def test_a_folder_without_a_store_offers_one_and_makes_none_unasked(repo, tui, brain):
    write(repo, "package.json", '{"scripts": {"test": "vitest"}}')
    async with tui("escape", *"234567", "1") as user:
        assert "Set up Somna here" in user.screen
        assert not store_file(repo).exists()
        await user.press("enter")
        assert store_file(repo).exists()
        await user.press("end", "enter", "enter")
        assert "Welcome" not in user.screen
    assert any("test" in text for text in texts(brain.list().memories))


async def test_what_another_process_writes_or_purges_shows_unasked(brain, somna, tui):
    add(brain, "Alpha.")
    async with tui("enter") as user:
        new = somna.add("From an agent.", "--agent", "bot")
        await user.sees_in_time("From an agent.")
        await user.press("k", "enter")
        somna("purge", new, "--yes")
        await user.sees_in_time("was purged")
        assert "From an agent." not in user.screen


async def test_a_damaged_store_is_a_dialog_and_never_looks_empty(brain, repo, tui):
    add(brain, "Alpha.")
    brain.close()
    sound = store_file(repo).read_bytes()
    store_file(repo).write_bytes(b"rubbish" * 1000)
    async with tui() as user:
        assert "That did not work" in user.screen
        await user.press("escape")
        assert "That did not work" not in user.screen
        assert "is damaged" in user.screen
        assert "Welcome" not in user.screen
        store_file(repo).write_bytes(sound)
        await user.sees_in_time("Alpha.")
        assert "is damaged" not in user.screen


async def test_a_refusal_is_a_dialog(brain, tui):
    add(brain, "Alpha.")
    async with tui("enter", "enter", "x", "p") as user:
        assert "is forgotten" in user.screen


async def test_a_write_that_was_asked_for_outlives_quitting(brain, repo, tui):
    fact = add(brain, "Alpha.")
    with closing(sqlite3.connect(store_file(repo), check_same_thread=False)) as other:
        async with tui("enter") as user:
            other.execute("BEGIN IMMEDIATE")
            await user.pilot.press("c", "p")
            release = threading.Timer(0.5, other.rollback)
            release.start()
            await user.pilot.press("q")
        release.join()
    assert (brain.show(fact).memory.confirmations, brain.show(fact).memory.pinned) == (1, True)


async def test_a_memorys_text_stays_text_on_every_screen(repo, tui):
    with Brain(repo, by="[/b]", session="[/s]") as brain:
        first = add(brain, f"{AWKWARD}.", tags=["[/t]"])
        second = add(brain, AWKWARD.upper(), title="[/title]")
        brain.link(first, second, "[/r]")
        brain.confirm([first], wrong=True, reason="[/why]")
        add(brain, AWKWARD)
        brain.dream()
    screens = []
    async with tui("enter", size=(240, 50)) as user:
        for keys in ("", "j", "c", "y", "t", "escape", "l", "escape", "e", "escape", *"2345"):
            await user.press(*filter(None, [keys]))
            screens.append(user.screen)
        await user.press("ctrl+p")
        await user.paste("[/x] init")
        await user.sees_in_time("__init__")
    assert [screen for screen in screens if "[/x] list[str] [" not in screen] == []
    assert INERT in screens[0]
    assert not any("\x1b" in screen or "\u202e" in screen for screen in screens)


async def test_wide_and_right_to_left_text_keeps_the_columns(brain, tui):
    for text in ("价格以分为单位存储" * 9, "الأسعار تُخزَّن بالسنت " * 9, "Plain 👩‍💻 " * 20):
        add(brain, text)
    async with tui(size=(80, 24)) as user:
        rows = [line for line in user.lines if " now" in line and "fact" in line]
        assert len(rows) == 3
        assert len({cell_len(row[: row.index("fact")]) for row in rows}) == 1


async def test_help_and_the_palette_come_from_the_screens_keys(brain, tui):
    fact = add(brain, "Dock radios sleep.")
    async with tui("?") as user:
        assert "Narrow by kind" in user.screen
        await user.press("escape", "ctrl+p", *"pin", "enter")
        assert brain.show(fact).memory.pinned
        await user.press("ctrl+p", *"radios")
        await user.sees_in_time("● pinned Dock radios sleep.")
        await user.press("enter")
        assert "esc Back" in user.screen


async def test_the_footer_follows_the_focus(brain, tui):
    add(brain, "Alpha.")
    async with tui() as user:
        typing = user.lines[-1]
        await user.press("enter")
        assert ("Pin" in typing, "Pin" in user.lines[-1]) == (False, True)
        await user.press("?", "escape", "/")
        assert user.lines[-1] == typing


async def test_the_mouse_points_opens_and_changes_screens(brain, tui):
    first, _ = add(brain, "Alpha."), add(brain, "Beta.")
    async with tui() as user:
        await user.click("Alpha.")
        await user.click("Pin")
        assert brain.show(first).memory.pinned
        await user.click("● Alpha.", times=2)
        assert "esc Back" in user.screen
        await user.click("Overview")
        assert "Health" in user.screen


async def test_the_theme_is_remembered(tui):
    async with tui("escape", "T") as user:
        assert not user.app.current_theme.dark
    async with tui() as user:
        assert not user.app.current_theme.dark


async def test_without_colour_the_cursor_still_shows(brain, tui, monkeypatch):
    add(brain, "Alpha.")
    monkeypatch.setenv("NO_COLOR", "1")
    async with tui("enter") as user:
        assert "Alpha." in " ".join(user.styled("reverse"))


@pytest.mark.parametrize("size", [(20, 6), (60, 15)])
async def test_a_tiny_terminal_is_no_crash(brain, tui, fares, size):
    brain.confirm([add(brain, "> - 1. `ride_fare` never rounds.")], wrong=True)
    async with tui("enter", size=size) as user:
        for number, name in enumerate(TABS, 1):
            await user.press(str(number), "?", "escape")
            assert user.app.current_mode == name
