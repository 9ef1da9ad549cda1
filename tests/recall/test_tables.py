"""Categories, synonyms, dates and subjects."""

from datetime import date

import pytest

from somna import Brain, clock, dates
from somna.code import listing
from somna.recall import synonyms
from somna.recall.periods import period_in
from support import add, fails, recalled, store_file, write


def test_a_category_finds_its_product_without_an_encoder(brain):
    add(brain, "Sentry is told when we delete a photo")
    add(brain, "Fares are in cents")
    [hit] = brain.recall("which error tracker do we use", explain=True).hits
    assert {match.how for match in hit.explanation.matches} == {"category"}


def test_a_product_that_is_also_a_word_counts_only_with_its_capital(brain):
    add(brain, "Leave some slack in the plan")
    add(brain, "We post to Slack")
    assert recalled(brain, "team chat") == ["We post to Slack"]


def test_the_word_itself_beats_its_synonym(with_encoder, brain):
    for text in ("We delete old rides", "We remove old rides"):
        add(brain, text)
    assert [recalled(brain, f"{verb} rides")[0].split()[1] for verb in ("delete", "remove")] == [
        "delete",
        "remove",
    ]


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("in March 2026", "disk"),
        ("on 3rd of March", "disk"),
        ("in 2025", "certificate"),
        ("on 2026-09-01", "leak"),
        ("yesterday", "migration"),
    ],
)
def test_a_date_in_the_question_picks_among_equals(brain, set_clock, when, cause):
    set_clock("2026-10-02T12:00Z")
    days = {"disk": "2026-03-04", "leak": "2026-09-01", "migration": "2026-10-01"}
    for name, day in {**days, "certificate": "2025-06-15", "typo": "2024-12-20"}.items():
        add(brain, f"The outage of the fare service came from a {name}", valid_from=day)
    assert recalled(brain, f"outage of the fare service {when}")[0].endswith(cause)


def test_a_date_that_cannot_be_is_just_words(brain):
    add(brain, "Build 2026-19-45 may fail on 31 February")
    assert recalled(brain, "2026-19-45") == recalled(brain, "31 February") != []


def test_what_a_memory_is_headed_by_counts(brain):
    add(brain, "Billing: it calls shipping nightly")
    add(brain, "Shipping: it calls billing nightly")
    assert [recalled(brain, f"{name} calls")[0][:4] for name in ("billing", "shipping")] == [
        "Bill",
        "Ship",
    ]


def test_own_synonyms_are_checked_against_confirmed_questions(brain, somna, home):
    memory_id = add(brain, "A dock holds twelve bikes")
    somna("confirm", memory_id, "--question", "how big is a corral")
    tried = somna("synonyms", "check", "corral", "dock").stdout
    assert ("0.00 -> 1.00" in tried, recalled(brain, "corral")) == (True, [])
    for _ in range(2):
        [project, _] = brain.add_synonyms(["corral", "dock"]).files
    assert project.lines == ["corral, dock"]
    brain.correct(memory_id, "A dock holds ten bikes")
    [change] = brain.check_synonyms().questions
    assert (change.before, change.after) == (None, 1)
    write(
        home, "synonyms.txt", "# Mine\r\nRäder, bikes\r\nvehicle: bikes vans\r\n".encode("utf-16")
    )
    assert recalled(brain, "rader") == recalled(brain, "vehicles") == ["A dock holds ten bikes"]
    for words in (["dock"], ["dock", "Docks"], ["the", "dock"], ["a: b", "dock"]):
        with fails("invalid_params"):
            brain.add_synonyms(words)


def test_synonyms_are_suggested_from_the_store(with_encoder, brain):
    add(brain, "Each Dock Health Report (DHR) lists the broken cars")
    memory_id = add(brain, "The physician checks each automobile")
    brain.confirm([memory_id], question="what does the doctor check")
    brain.add_synonyms(["dock", "corral"])
    suggested = [set(each.words) for each in brain.suggest_synonyms().suggestions]
    assert suggested[:2] == [{"doctor", "physician"}, {"DHR", "dock health report"}]
    assert {"cars", "automobile"} in suggested
    brain.add_synonyms(["car", "automobile"])
    assert len(brain.suggest_synonyms().suggestions) == len(suggested) - 1


@pytest.mark.parametrize(
    "question",
    [
        "what does getTodaysRides return?",
        "yesterdays_total",
        "the blast weekly job",
        "outlast monthly limits",
        "dismay 12 times",
        "in marching order",
        "plugin 2024",
        "build x2026-09-01",
        "in 20260",
    ],
)
def test_a_date_is_never_read_from_inside_a_word(question):
    assert period_in(question, 1_790_000_000 * 10**6) is None


@pytest.mark.parametrize(
    "day", ["2026-03-03", "3 March 2026", "March 3rd, 2026", "3rd of march, 2026", "yesterday"]
)
def test_a_question_and_a_flag_read_a_date_alike(day):
    now = dates.parse("2026-03-04T12:00Z", "start", "now", 0)
    flagged = clock.to_datetime(dates.parse(day, "start", "at", now)).date()
    assert period_in(f"what broke {day}?", now)[:2] == (flagged, flagged) == (date(2026, 3, 3),) * 2


def test_a_large_file_of_synonyms_is_read_once_and_followed(brain, repo, monkeypatch):
    monkeypatch.setattr(listing, "SETTLED_SECONDS", -1)
    add(brain, "Every bike stand has a lamp")
    add(brain, "Zulip is down on Mondays")
    folder = store_file(repo).parent
    filler = "".join(f"dock {n}, word{n}\r\n" for n in range(5000))
    write(folder, "synonyms.txt", f"\ufeff{filler}Docks, bike stand\ncafé talk: Zulip\n")
    assert recalled(brain, "dock") == ["Every bike stand has a lamp"]
    with monkeypatch.context() as patch, Brain(repo) as fresh:
        patch.setattr(synonyms, "_read", None)
        assert recalled(fresh, "cafe talks") == ["Zulip is down on Mondays"]
    assert len(brain.synonyms().files[0].lines) == 5002
    write(folder, "synonyms.txt", f"{filler}berth, bike stand\n")
    assert (recalled(brain, "dock"), len(recalled(brain, "berth"))) == ([], 1)
    index = (folder / "synonyms-1.db").read_bytes()
    for damaged in (b"ruined" * 999, index[:8192] + b"\xff" * (len(index) - 8192)):
        write(folder, "synonyms-1.db", damaged)
        assert [len(recalled(brain, "berth")) for _ in range(2)] == [1, 1]
