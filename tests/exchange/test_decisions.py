"""Architecture decision records."""

import pytest

from support import fails, write

BODY = "## Context\n\nWe need a queue.\n\n## Decision\n\nUse {tool}.\n"
STYLES = {
    "adr-tools": "# {number}. Use {tool}\n\nDate: {date}\n\n## Status\n\n{status}\n\n",
    "front matter": '---\nstatus: "{status}"\ndate: {date}\n---\n# Use {tool}\n\n',
    "bullets": "# Use {tool}\n\n* Status: {status}\n* Deciders: Ann\n* Date: {date}\n\n",
    "bold": "# ADR-{number}: Use {tool}\n\n**Status:** {status}  \n**Date**: {date}\n\n",
    "one line": "# Use {tool}\n\n**Status:** {status} | **Date:** {date}\n\n",
    "rows": "# Use {tool}\n\n| | |\n|-|-|\n| **Status** | {status} |\n| Date | {date} |\n\n",
    "columns": "# Use {tool}\n\n| Date | Status |\n|---|---|\n| {date} | {status} |\n\n",
    "sections": "# Use {tool}\n\n## Status\n{status}\n\n## Date\n{date}\n\n",
    "log": "# Use {tool}\n\n## Status\n\n- {date}: Proposed\n- 2025-09-09: {status}\n\n",
    "old Mac": "# Use {tool}\r\rDate: {date}\r\r## Status\r\r{status}\r\r",
    "odd spaces": "#\u00a0Use {tool}\n\nDate:\u00a0{date}\n\n##\u00a0Status\n\n{status}\n\n",
}


@pytest.fixture
def record(repo):
    def make(number, tool, status, date="2024-03-14", style="adr-tools", name=None):
        content = (STYLES[style] + BODY).format(number=number, tool=tool, status=status, date=date)
        write(repo, name or f"docs/adr/{number:04}-use-{tool.lower()}.md", content)

    return make


def imported(brain, path="docs/adr"):
    result = brain.import_(path, apply=True)
    assert (result.skipped, result.warnings) == ([], [])
    return [brain.show(item.id).memory for item in result.items]


@pytest.mark.parametrize("style", STYLES)
def test_a_superseded_decision_is_history_that_leads_to_its_successor(brain, record, style):
    record(1, "Redis", "Superseded by [2. Use NATS](0002-use-nats.md)", style=style)
    record(2, "NATS", "Accepted", "2025-06-01", style)
    old, new = imported(brain)
    assert (old.state, old.superseded_by, new.state) == ("superseded", [new.id], "live")
    assert (old.kind, new.kind) == ("decision", "decision")
    days = [f"{time:%F}" for time in (old.valid_from, old.valid_to, new.valid_from)]
    assert days == ["2024-03-14", "2025-06-01", "2025-06-01"]
    assert {item.action for item in brain.import_("docs/adr").items} == {"known"}


@pytest.mark.parametrize(
    ("first", "second", "state"),
    [
        ("superseded by ADR-0002", "Accepted", "superseded"),
        ("Superceded by 2", "Accepted", "superseded"),
        ("~~Accepted~~ Replaced by [[0002-use-nats]]", "Accepted", "superseded"),
        ("Accepted", "Accepted\n\nSupersedes [1. Use Redis](0001-use-redis.md)", "superseded"),
        ("Accepted", "Accepted (supersedes ADR 1)", "superseded"),
        ("Accepted", "Proposed; supersedes ADR 1", "live"),
        ("Accepted", "Rejected\n\nSupersedes ADR 1", "live"),
        ("Accepted, partially superseded by ADR-2", "Accepted", "live"),
        ("Accepted. The other option was rejected.", "Accepted", "live"),
        ("Accepted\n\nThe old API is deprecated by this.", "Accepted", "live"),
        ("Superseded", "Accepted", "archived"),
        ("Deprecated", "Accepted", "archived"),
        ("**Rejected** in review", "Accepted", "archived"),
    ],
)
def test_what_a_status_means(brain, record, first, second, state):
    record(1, "Redis", first)
    record(2, "NATS", second, "2025-06-01")
    assert imported(brain)[0].state == state


@pytest.mark.parametrize("status", ["Proposed", "draft", "In review"])
def test_a_proposal_is_no_decision_until_it_is_accepted(brain, record, status):
    record(1, "Redis", status)
    [memory] = imported(brain)
    assert (memory.kind, memory.title) == ("rfc", "Proposed: 1. Use Redis")
    record(1, "Redis", "Accepted")
    [memory] = imported(brain)
    assert (memory.kind, memory.title, brain.list().total) == ("decision", "1. Use Redis", 1)


def test_a_decision_that_is_superseded_later_ends(brain, record):
    record(1, "Redis", "Accepted")
    imported(brain)
    record(1, "Redis", "Superseded by ADR-2")
    record(2, "NATS", "Accepted", "2025-06-01")
    imported(brain)
    assert [memory.title for memory in brain.list().memories] == ["2. Use NATS"]


def test_templates_and_indexes_are_left_out(brain, repo, record):
    record(7, "template", "Accepted")
    for name in ("README.md", "index.md", "template.md", "SHOP-ADR-0000-template.md"):
        write(repo, f"docs/adr/{name}", "# Decisions\n\n## Status\n\nAccepted\n")
    write(repo, "docs/adr/0000-blank.md", "# {short title}\n\n* Status: {proposed | accepted}\n")
    assert [memory.title for memory in imported(brain)] == ["7. Use template"]
    with fails("invalid_input"):
        brain.import_("docs/adr/template.md")


def test_a_record_is_known_by_its_shape_in_any_folder(brain, record):
    record(1, "Redis", "Deprecated", "14 March 2024", name="queue.md")
    [memory] = imported(brain, "queue.md")
    assert (memory.kind, memory.state, f"{memory.valid_from:%F}") == (
        "decision",
        "archived",
        "2024-03-14",
    )


def test_a_long_record_is_shown_from_its_decision():
    from somna.api.lines import fact_line

    text = (
        f"Status: accepted\n\n## Context\n\n{'Much was tried. ' * 80}\n\n## Decision\n\nUse NATS."
    )
    assert fact_line("1abcdefghj", "Queue", text) == "- [1abcdefghj] Queue: Use NATS."
