import pytest

from somna import NewMemory
from somna.text.tokens import estimate_tokens
from support import add, edit


@pytest.mark.parametrize("budget", [0, 20, 60, 200, 800])
def test_it_fits_its_budget_puts_the_pinned_first_and_counts_the_rest(brain, budget):
    brain.remember_many([NewMemory(f"Service {n} is owned by 团队 {n}.") for n in range(999)])
    pinned = add(brain, "Never deploy on Fridays.", pinned=True, importance=0)
    brief = brain.brief(budget)
    assert estimate_tokens(brief.markdown) <= budget
    assert len(brief.ids) + brief.omitted == 1000
    if budget >= 60:
        assert brief.markdown.splitlines()[1] == f"- [{pinned}] Never deploy on Fridays. (pinned)"
        assert f"Left out: {brief.omitted:,} more" in brief.markdown


def test_it_is_the_same_bytes_until_the_memory_changes(brain, set_clock):
    set_clock("2026-01-01T09:00:00Z")
    kinds = ("episode", "fact", "decision", "note")
    brain.remember_many([NewMemory(f"Thing{n} is {n}.", kinds[n % 4]) for n in range(60)])
    before = brain.brief(150)
    for day in range(2, 20):
        set_clock(f"2026-01-{day:02}T09:00:00Z")
        brain.begin_session(session=f"s{day}")
        brain.recall("thing7")
    brain.confirm(before.ids[:1])
    assert brain.brief(150) == before
    brain.correct(before.ids[0], "Something else.")
    assert brain.brief(150) != before


def test_the_valuable_and_the_varied_go_before_the_newest(brain):
    confirmed = add(brain, "The gateway speaks only IPv4.")
    brain.confirm([confirmed])
    decision = add(brain, "Invoices are immutable.", kind="decision")
    other = add(brain, "Logs rotate weekly.")
    for n in range(20):
        add(brain, f"The nightly job of the reporting service writes to table t{n}.")
    assert {confirmed, decision, other} <= set(brain.brief(120).ids)


def test_doubts_are_marked_and_proposals_left_out(brain, repo, fares):
    add(brain, "`FREE_MINUTES` is 10.")
    edit(repo, "fares.py", "= 10", "= 5")
    first = add(brain, "Uploads time out after 30 seconds.")
    add(brain, "Uploads time out after 60 seconds.")
    brain.end_session("s", ["Always wear a helmet."])
    lines = [line for line in brain.brief().markdown.splitlines() if line.startswith("- ")]
    assert len(lines) == 3
    assert "(STALE: The memory says `10`" in lines[0]
    assert f"(CONFLICTS with {first})" in lines[2]


def test_it_names_the_themes_also_after_a_rebuild(with_encoder, brain):
    for text in ("go back to the card", "need a reason code", "above 50 euros need approval"):
        add(brain, f"Refunds of fares {text}.")
    brain.dream()
    before = brain.brief().markdown
    assert "Themes: Refunds" in before
    brain.rebuild()
    assert brain.brief().markdown == before


def test_an_agent_is_told_the_new_name_of_what_a_memory_calls_by_its_old_one(brain, repo, fares):
    add(brain, "`ride_fare` is in cents.")
    (repo / "fares.py").rename(repo / "prices.py")
    assert "moved" not in brain.brief().markdown
    edit(repo, "prices.py", "ride_fare", "trip_price")
    brain.export()
    for told in (brain.brief().markdown, (repo / "AGENTS.md").read_text()):
        assert "in cents. (since moved to prices.py::trip_price)" in told


def test_a_comparison_is_left_as_it_is_and_a_tag_is_not(brain):
    add(brain, "Pin click<8.2, keep n <= 3, and never write <script>.")
    add(brain, "Use @group.command(), (not @main).")
    assert "Use `@group.command()`, (not `@main`)." in brain.brief().markdown
    assert "Pin click<8.2, keep n <= 3, and never write \\<script>." in brain.brief().markdown
