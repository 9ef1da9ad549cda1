"""Dates, questions and statements, as people type them."""

from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import DATES, WORDS, awkward, fuzz, scratch_brain, spliced
from somna import SomnaError, clock, dates
from somna.clash.claims import claims_in
from somna.clash.judge import find_clash
from somna.clash.sameness import say_the_same
from somna.exchange import values
from somna.recall.periods import period_in
from support import add, recalled

NOW = 1_770_000_000_000_000
TIMES = awkward(DATES) | spliced(
    *("2026", "1900", "9998", "02", "29", "31", "00", "9" * 5, "-", "/", ".", ":", " ", " ", ","),
    *("T", "Z", "+", "UTC", "CST", "March", "february", "pm", "h", "m", "s", "th", "in ", " ago"),
    *(" days", " years", "nan", "inf", "e9", "٣", "²", "(", "Monday", "2026-03-14 ", "3 May 2026 "),
    most=9,
)
STATEMENTS = spliced(
    *("The queue", "We", "port", "has", "is", "use", "not", "no longer", "never", "from", "moved"),
    *("Redis", "NATS", "3", "3.11.7", "2", "k", "days", "a", "half", "9:30", "pm", "2026-03-14"),
    *(
        "1,5",
        "9" * 400,
        "if",
        "on",
        "instead",
        "of",
        "because",
        ",",
        ".",
        ";",
        ":",
        "`",
        "%",
        "队列",
    ),
    most=7,
    joint=" ",
)


@fuzz(60)
@given(TIMES, st.sampled_from(["start", "end"]), st.sampled_from([None, "day-first"]))
@example("3 March 2026 1" + "0" * 30 + "h", "start", None)
def test_a_date_is_refused_or_can_be_shown_and_read_back(text, edge, order):
    try:
        instant = values.instant(text, edge, NOW, order)
    except SomnaError as error:
        instant, code = None, error.code
    if instant is None:
        assert code == "invalid_params"
        return
    assert clock.is_instant(instant)
    shown = clock.to_datetime(instant)
    if 1900 <= shown.year < 9999:
        assert dates.parse(shown.isoformat(), edge, "date", NOW) == instant


@fuzz(40)
@given(TIMES, st.integers(-30_000 * clock.DAY + 1, 2_932_600 * clock.DAY - 1))
def test_any_memory_has_a_nearness_to_the_period_of_a_question(question, instant):
    period = period_in(f"what happened in {question}", NOW)
    assert period is None or 0 <= period.nearness(instant) <= 1


@fuzz(8)
@given(st.lists(awkward(WORDS) | TIMES | STATEMENTS | st.text(), max_size=4).map(" ".join))
def test_a_memory_is_found_by_its_own_words(words):
    with scratch_brain() as (brain, _):
        text = f"Zebras {words}"
        try:
            add(brain, text)
        except SomnaError as error:
            code = error.code
        else:
            assert recalled(brain, text) == [text]
            return
        assert code in ("invalid_input", "secret")


@fuzz(60)
@given(STATEMENTS, STATEMENTS, STATEMENTS, st.sampled_from([None, 0.5, 0.9]))
@example("The queue has", "3.11.7", "2 k", None)
def test_any_two_statements_can_be_compared(start, one, other, cosine):
    first, second = claims_in(f"{start} {one}"), claims_in(f"{start} {other}")
    clash = find_clash(first, second, cosine)
    assert clash is None or str(clash)
    assert say_the_same(first, second, cosine) in (False, first != [] != second)
