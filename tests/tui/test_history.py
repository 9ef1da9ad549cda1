"""The History screen, and what the other screens say of history."""

import threading

import pytest

from sessions import claude_session
from somna import Brain, clock
from somna.api.results import Passage, Quote
from somna_tui.pages.history import conclusion
from support import add, commit, store_file, write

REF = "claude:1f0c9a2e/1"
ASKED = "Why do uploads fail twice with the retry queue?"
CONCLUDED = "We dropped the retry queue because it sent each upload twice."


@pytest.fixture
def session(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    return lambda *turns, name="1f0c9a2e": claude_session(tmp_path / "account", repo, name, *turns)


@pytest.fixture
def transcript(session, repo):
    session(("typed", ASKED), ("edit", repo / "upload.py"), ("answer", CONCLUDED))


@pytest.fixture
def scanned(transcript, brain):
    brain.scan()


async def test_nothing_is_read_until_the_user_agrees(transcript, brain, repo, tui):
    async with tui("escape", "7", size=(80, 24)) as user:
        assert "No history has been read here." in user.screen
        await user.press("s")
        assert "Read your agents' transcripts?" in user.screen
        await user.press("escape", "r")
        assert "Point at a passage first." in user.screen
        assert not store_file(repo).exists()
        assert brain.status().history is None
        await user.press("s", "enter")
        await user.sees_in_time("holds 1 session (claude)")
        await user.press(*"retry")
        assert f"{REF}   2026-03-01" in user.screen


async def test_a_hit_is_quoted_with_its_date_and_notes(transcript, brain, repo, tui):
    write(repo, "upload.py", "RETRIES = 0\n")
    commit(repo, "Tidy")
    brain.scan()
    async with tui("escape", "7", *"retry") as user:
        for words in ("user  2026-03-01", f"▎ {ASKED}", "agent  2026-03-01", f"▎ {CONCLUDED}"):
            assert words in user.screen
        assert "changed since: upload.py" in user.screen


async def test_recall_leads_to_history_when_no_memory_answers(scanned, brain, tui):
    add(brain, "Releases are cut on Thursdays.")
    async with tui(*"retry queue uploads") as user:
        await user.sees_in_time("History may answer")
        await user.press("enter")
        await user.sees_in_time(f"▎ {CONCLUDED}")


async def test_one_key_makes_a_memory_that_cites_the_passage(scanned, brain, tui):
    async with tui("escape") as user:
        await user.burst("7", *"retry", "enter", "r")
        assert f"New memory from {REF}" in user.screen
        await user.press("ctrl+s")
        [memory] = brain.list().memories
        assert (memory.text, memory.state, memory.fields) == (CONCLUDED, "live", {"passage": REF})
        await user.press("u")
    assert not brain.list().memories


async def test_a_ref_is_looked_up_and_a_wrong_one_is_no_failure(scanned, tui):
    async with tui("escape", "7") as user:
        await user.paste(REF)
        assert CONCLUDED in user.screen
        await user.press("9")
        assert f"History has nothing at {REF}9." in user.screen
        assert CONCLUDED not in user.screen
        assert "That did not work" not in user.screen


async def test_enter_reads_more_of_the_thread(session, brain, tui, monkeypatch):
    monkeypatch.setattr("somna_tui.pages.history.HITS_TOKENS", 60)
    steps = [f"Step {n} of the migration moved one more table to the new host." for n in range(9)]
    session(("typed", ASKED), ("answer", "\n\n".join([CONCLUDED, *steps])))
    brain.scan()
    async with tui("escape", "7", *"retry", "enter") as user:
        before = user.screen.count("Step")
        await user.press("enter")
        assert before < user.screen.count("Step") == len(steps)


async def test_typing_goes_on_during_a_search(scanned, tui, monkeypatch):
    answered, search = threading.Event(), Brain.history

    def slow(brain, *arguments, **options):
        assert answered.wait(30)
        return search.__get__(brain, Brain)(*arguments, **options)

    monkeypatch.setattr("somna_tui.typeahead.LONGEST_HOLD_SECONDS", 60)
    monkeypatch.setattr(Brain, "history", slow)
    async with tui("escape", "7") as user:
        await user.pilot.press(*"retry")
        await user.sees_in_time("│ retry")
        assert REF not in user.screen
        answered.set()
        await user.sees_in_time(CONCLUDED)


async def test_an_erased_history_leaves_the_screen(scanned, brain, tui):
    async with tui("escape", "7", *"retry") as user:
        brain.scan(erase=True)
        await user.press("backspace")
        assert "No history has been read here." in user.screen
        assert REF not in user.screen


async def test_a_passages_text_stays_text(session, brain, tui):
    awkward = "[/x] list[str] [@click=app.quit]go[/] <T> __init__"
    session(("typed", ASKED), ("answer", f"The retry queue printed {awkward} \x1b[2J \u202e then."))
    brain.scan()
    async with tui("escape", "7", *"printed", size=(240, 50)) as user:
        screens = [user.screen]
        await user.press("ctrl+r")
        screens.append(user.screen)
        assert user.app.focused.text.count(awkward) == 1
    assert screens[0].count(awkward) == 2  # In the list, and in the quotation.
    assert not any("\x1b" in screen or "\u202e" in screen for screen in screens)


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [
        ([("user", ASKED), ("agent", CONCLUDED), ("agent", "Done.")], CONCLUDED),
        ([("agent", CONCLUDED), ("user", "No, keep the queue.  It is fine.")], "No, keep"),
        ([("commit", "… One thing was so. … Another was too. …")], "One thing was so. Another"),
        ([("command", "`make test` failed: there is no such rule")], "The match."),
    ],
)
def test_the_conclusion_is_the_last_word_of_substance(quotes, expected):
    outcome = [Quote(who=who, text=text) for who, text in quotes]
    at = clock.to_datetime(0)
    passage = Passage(ref=REF, source="claude", at=at, text="", match="The match.", outcome=outcome)
    assert conclusion(passage).startswith(expected)


async def test_the_overview_shows_the_history_and_what_agents_were_given(scanned, brain, tui):
    add(brain, "Uploads are never retried.", pinned=True)
    async with tui("escape", "5", size=(240, 50)) as user:
        assert "1 session (claude)" in user.screen
        assert "The hooks gave agents nothing" in user.screen
    brain.begin_session(session="later")
    async with tui("escape", "5", size=(240, 50)) as user:
        assert "1 memory and 0 passages to 1 session" in user.screen
        assert f"about {brain.status().usage.tokens} tokens" in user.screen


async def test_a_proposal_shows_its_passage_and_reason(session, brain, tui):
    session(("typed", "From now on, always run the linter before you commit."))
    brain.scan()
    brain.distil()
    async with tui("escape", "2") as user:
        assert f"from {REF} · a standing instruction" in user.screen
