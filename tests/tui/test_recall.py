"""The Recall screen: finding, reading, and acting on a memory."""

import sys

from somna import NewMemory
from support import add, edit, state_of, texts, write


def memory(brain, memory_id):
    return brain.show(memory_id).memory


async def test_results_follow_each_key_and_mark_the_matched_words(brain, tui):
    add(brain, "Background jobs are queued in Redis.", kind="decision", pinned=True)
    add(brain, "Invoices are numbered per city.")
    async with tui() as user:
        assert "2 memories" in user.screen
        await user.press(*"queue")
        assert "Invoices" not in user.screen
        assert "decision · pinned" in user.screen
        assert set(user.styled("underline")) == {"queued"}
        assert "Why it ranks here" in user.screen


async def test_the_row_of_a_long_note_shows_the_passage_that_matched(brain, tui):
    filler = "The depot opens early and the vans leave together. " * 9
    add(brain, f"{filler}Batteries are swapped below a fifth of their charge.")
    async with tui() as user:
        await user.paste("batteries")
        assert "… Batteries are swapped" in user.screen


async def test_it_finds_by_meaning_and_admits_a_weak_match(with_encoder, brain, tui):
    add(brain, "GPS traces are deleted 30 days after a ride ends.")
    add(brain, "Riders sign in with a code sent by SMS.")
    async with tui() as user:
        await user.paste("how long do we keep GPS location data?")
        assert "meaning" in user.screen
        await user.press("ctrl+u")
        await user.paste("satellites")
        assert "No likely answer" in user.screen
        assert "GPS traces are deleted 30 days after a ride ends." in user.styled("italic")


async def test_the_detail_has_code_curve_provenance_and_links_to_follow(brain, tui, fares):
    old = add(brain, "Rides are free at first.")
    cause = add(brain, "The city asked for short free rides.")
    new = brain.correct(old, "`ride_fare` bills 25 cents a minute.").memory.id
    brain.link(cause, new, "context_for")
    async with tui() as user:
        for shown in ("4 │ def ride_fare(minutes):", "dormant in 45 working days", "by tester"):
            assert shown in user.screen
        await user.press("enter", "enter", "tab", "enter")
        assert "superseded" in user.screen
        await user.press("escape", "j", "p")
        assert memory(brain, cause).pinned


async def test_one_key_confirms_pins_or_forgets_and_one_undoes_each(brain, tui):
    other, target = add(brain, "Alpha."), add(brain, "Beta.")
    async with tui("enter", "c", "p") as user:
        assert (memory(brain, target).confirmations, memory(brain, target).pinned) == (1, True)
        await user.press("x")
        assert state_of(brain, target) == "forgotten"
        assert "1 memory" in user.screen
        brain.pin(other)  # The same person, elsewhere: not for this window to undo.
        await user.press("u", "u", "u", "u")
        assert "left to undo" in user.screen
    now = memory(brain, target)
    assert (now.state, now.pinned, now.confirmations) == ("live", False, 0)
    assert memory(brain, other).pinned


async def test_confirming_a_stale_memory_verifies_it(brain, repo, tui, fares):
    fact = add(brain, "`FREE_MINUTES` is generous.")
    edit(repo, "fares.py", "= 10", "= 15")
    async with tui("enter") as user:
        assert "+ FREE_MINUTES = 15" in user.screen
        await user.press("c")
    assert not memory(brain, fact).stale


async def test_correcting_keeps_history_and_follows_the_new_version(brain, tui):
    old = add(brain, "The queue is Redis")
    add(brain, "Something newer.")
    async with tui("enter", "j", "e", "ctrl+s") as user:
        assert "unchanged" in user.screen
        await user.paste(" Streams")
        await user.press("ctrl+s", "p")
    [new] = memory(brain, old).superseded_by
    assert (memory(brain, new).text, memory(brain, new).pinned) == (
        "The queue is Redis Streams",
        True,
    )


async def test_tags_are_changed_in_one_write(brain, tui):
    fact = add(brain, "Alpha.", tags=["a,b", "old"])
    async with tui("enter", "t", *["backspace"] * 5) as user:
        await user.paste("#one #two, three\nfour")
        await user.press("enter")
        assert memory(brain, fact).tags == ["a,b", "one", "two", "three four"]
        await user.press("u")
    assert memory(brain, fact).tags == ["a,b", "old"]


async def test_linking_searches_for_the_other_end(brain, tui):
    target, _, source = (add(brain, text) for text in ("Docks sleep.", "Other.", "Unlock is slow."))
    async with tui("enter", "l", "ctrl+r", *"dock", "enter"):
        [link] = (each.link for each in brain.why(source).neighbours)
    assert (link.source, link.relation, link.target) == (source, "depends_on", target)


async def test_reporting_a_memory_wrong_puts_it_up_for_review(brain, tui):
    add(brain, "Alpha.")
    async with tui("enter", "w", *"old", "enter") as user:
        assert "Review (1)" in user.screen
    assert brain.review().questions[0].reason == "tester reported it wrong: old"


async def test_copying_reaches_the_terminal_and_the_system(brain, tui, tmp_path, monkeypatch):
    write(
        tmp_path,
        "bin/pbcopy",
        f"#!/bin/sh\n/bin/cat > {tmp_path}/new; /bin/mv {tmp_path}/new {tmp_path}/copied\n",
    )
    (tmp_path / "bin/pbcopy").chmod(0o700)
    add(brain, "Größe\n大")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    async with tui("enter", "y") as user:
        assert user.app.clipboard == "Größe\n大"
        while not (tmp_path / "copied").exists():
            await user.settle()
    assert (tmp_path / "copied").read_text() == "Größe\n大"


async def test_the_code_opens_in_the_editor_at_its_line(brain, repo, tui, fares, monkeypatch):
    write(repo, "editor.py", "import sys; open(sys.argv[0] + '.log', 'w').write(str(sys.argv[1:]))")
    monkeypatch.setenv("EDITOR", f"{sys.executable} {repo / 'editor.py'}")
    add(brain, "`ride_fare` never rounds.")
    async with tui("enter", "o") as user:
        assert (repo / "editor.py.log").read_text() == str(["+4", str(repo / "fares.py")])
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("o")
        assert "Cannot start the editor" in user.screen


async def test_a_person_can_say_that_it_is_no_secret(brain, tui):
    add(brain, "Alpha.")
    async with tui("ctrl+n") as user:
        await user.paste(text := "The demo has DB_PASSWORD=" + "swordfish")
        await user.press("ctrl+s")
        await user.click("[ ] it is no secret")
        await user.press("ctrl+s")
    assert brain.list().memories[0].text == text


async def test_a_new_memory_has_a_preview_and_a_refusal_loses_nothing(brain, tui):
    add(brain, "Alpha.")
    async with tui("ctrl+n") as user:
        await user.paste("Use **cents**. DB_PASSWORD=" + "swordfish")
        assert "cents" in user.styled("bold")
        await user.press("ctrl+s")
        assert "password" in user.screen
        await user.press("escape", "escape", "ctrl+u")  # Asked whether to discard it: no.
        await user.paste("Use cents.")
        await user.press("tab", "enter", "down", "enter", "tab", *"Pay", "tab", "x")
        await user.click("[ ] pinned")
        await user.press("ctrl+s")
    new = brain.list().memories[0]
    assert (new.text, new.kind, new.title) == ("Use cents.", "decision", "Pay")
    assert (new.tags, new.pinned) == (["x"], True)
    assert brain.why(new.id).origin.surface == "tui"


async def test_filters_narrow_browsing_and_searching_and_reach_the_forgotten(brain, tui):
    add(brain, "Deploy on Mondays.", kind="decision")
    add(brain, "Deploy takes an hour.")
    brain.forget(gone := add(brain, "Deploy by hand."))
    async with tui("ctrl+f", "j", "space", "enter") as user:
        assert "1 memory" in user.screen
        await user.paste("deploy")
        assert ("Mondays" in user.screen, "an hour" in user.screen) == (True, False)
        await user.press("ctrl+f", "ctrl+x", "ctrl+f")
        await user.click("[ ] forgotten")
        await user.press("enter", "enter", "x")
    assert state_of(brain, gone) == "live"


async def test_the_date_control_shows_the_memory_as_it_was(brain, tui, set_clock):
    set_clock("2026-03-10T12:00:00Z")
    old = add(brain, "The queue is Redis.", valid_from="2026-01-01")
    brain.correct(old, "The queue is NATS.", valid_from="2026-03-09")
    async with tui("ctrl+t", *"soon", "enter") as user:
        assert "is not a date" in user.screen
        await user.press("ctrl+u")
        await user.paste("2026-03-08")
        await user.press("enter", "enter")
        assert "● The queue is Redis." in user.lines[5]
        await user.press("]")
        assert "As of 2026-03-09" in user.screen
        assert "● The queue is NATS." in user.lines[5]
        await user.press("]")
        assert "As of 2026" not in user.screen


async def test_the_date_stops_at_the_earliest_that_can_be_asked_for(brain, tui):
    add(brain, "Alpha.")
    async with tui("ctrl+t") as user:
        await user.paste("1900-01-01")
        await user.press("enter", "enter", "[")
        assert "As of 1900-01-01" in user.screen
        assert "cannot go back that far" in user.screen


async def test_browsing_goes_on_past_a_page_and_keeps_its_place(brain, tui):
    brain.remember_many([NewMemory(f"Fact number {n}.") for n in range(130)])
    async with tui("enter", "end", "end", "k") as user:
        add(brain, "One more, meanwhile.")
        await user.sees_in_time("131 memories")
        await user.press("p")
    assert texts(brain.list(pinned=True).memories) == ["Fact number 1."]
