"""Notes that hold several matters are imported in parts."""

import pytest

from somna.exchange.importing import splitting
from support import add, texts, write

LESSONS = {
    "Redis evicts sessions": "Set `noeviction` on the session cache.",
    "Webhooks arrive twice": "Key each handler on the event's id.",
    "Migrations lock orders": "Add indexes concurrently.\n\n```sql\n## not a heading\n```",
    "Clocks drift in CI": "Freeze time in tests.",
    "Images need a size": "### Problem\n\nThe page jumps.\n\n### Fix\n\nGive a width.",
    "Exports time out": "1. Page the query.\n2. Stream the file.",
}


def page(lessons, title="Learnings"):
    return f"# {title}\n\n" + "".join(f"## {h}\n\n{text}\n\n---\n\n" for h, text in lessons.items())


@pytest.fixture
def bring(brain, repo):
    def run(content, name="LEARNINGS.md"):
        write(repo, name, content)
        return brain.import_(name, apply=True)

    return run


@pytest.fixture
def bring_whole(bring, monkeypatch):
    """As the releases did that split nothing."""

    def run(content):
        with monkeypatch.context() as patch:
            patch.setattr(splitting, "parts_of", lambda *_, **__: [])
            [item] = bring(content).items
        return item.id

    return run


def live(brain):
    return [(m.title, m.text) for m in brain.list().memories[::-1]]


def actions(result):
    return [item.action for item in result.items]


@pytest.mark.parametrize("name", ["LEARNINGS.md", "notes.md", "notes.txt"])
@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_each_section_is_a_memory_under_its_heading(brain, bring, name, space):
    content = page(LESSONS, "Shop").replace("\n## ", f"\n##{space}").replace(f"{space}not", " not")
    result = bring(content, name)
    assert live(brain) == list(LESSONS.items())
    assert [item.line for item in result.items[:2]] == [3, 9]
    assert actions(bring(content, name)) == ["known"] * 6


@pytest.mark.parametrize("bullet", ["- ", "* ", "1. ", "-\u00a0", "- [2026-01-05] "])
def test_a_list_of_lessons_gives_one_memory_for_each(brain, bring, bullet):
    lessons = ["Never retry a card payment.", "The search index lags by a minute.\n- Poll it."]
    bring("# Lessons\n\n" + "\n".join(bullet + each.replace("\n", "\n   ") for each in lessons))
    assert [text.removeprefix("[2026-01-05] ") for _, text in live(brain)] == lessons


def test_a_section_keeps_the_headings_that_give_it_its_sense(brain, bring):
    bring("Why.\n\n## Never\n### Mocks\nOf the database.\n### Sleeps\nIn tests.\n## Do\nLint.")
    assert [title for title, _ in live(brain)] == [
        "LEARNINGS",
        "Never > Mocks",
        "Never > Sleeps",
        "Do",
    ]


LONG = "It goes on for a good while. " * 20
SENTENCES = "".join(f"- Push to the branch number {number}.\n" for number in range(6))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("short.md", "## Web\nVitest.\n## API\nPytest."),
        ("outage.md", f"## Problem\n{LONG}\n## Root cause\n{LONG}\n## Fix\n{LONG}"),
        ("rotate.md", f"## Step 1: Pause\n{LONG}\n## Step 2: Promote\n{LONG}"),
        ("rotate.md", f"# How to rotate\n## 1. Pause\n{LONG}\n## 2. Promote\n{LONG}"),
        ("rotate.md", SENTENCES.replace("- ", "1. ")),
        ("git.md", f"Never do these:\n\n{SENTENCES}"),
        ("plans/search.md", page(LESSONS, "Search")),
        ("search.md", page(LESSONS, "RFC 12: Search")),
        ("search.md", "---\nkind: rfc\n---\n" + page(LESSONS, "Search")),
        ("search.md", "---\nid: 7\n---\n" + page(LESSONS, "Search")),
        ("search.md", "---\npermalink: notes/search\n---\n" + page(LESSONS, "Search")),
    ],
)
def test_what_is_one_matter_stays_whole(bring, name, content):
    assert len(bring(content, name).items) == 1


def test_an_edited_section_is_a_correction(brain, bring):
    first = bring(page(LESSONS)).items
    edited = (
        {"New": "Cache the fonts."} | LESSONS | {"Clocks drift in CI": "Use `SHOP_NOW` instead."}
    )
    edited = {h.replace("twice", "more than once"): text for h, text in edited.items()}
    result = bring(page(edited))
    assert actions(result) == ["new", "known", "changed", "known", "changed", "known", "known"]
    assert (dict(live(brain)), result.vanished) == (edited, [])
    assert brain.show(first[3].id).memory.superseded_by == [result.items[4].id]


def test_a_forgotten_section_stays_forgotten_when_a_typo_in_it_is_fixed(brain, bring):
    brain.forget(bring(page(LESSONS)).items[3].id)
    bring(page(LESSONS).replace("time in tests", "time in all tests"))
    assert "Clocks drift in CI" not in dict(live(brain))


def test_a_section_marked_obsolete_is_history(brain, bring):
    bring(page(LESSONS))
    bring(page(LESSONS).replace("## Clocks", "## [OBSOLETE] Clocks"))
    assert len(live(brain)) == 5


def test_a_note_that_was_imported_whole_gives_way_to_its_parts(brain, bring, bring_whole):
    whole = bring_whole(page(LESSONS))
    assert bring(page(LESSONS)).vanished == []
    assert dict(live(brain)) == LESSONS
    assert brain.show(whole).memory.state == "superseded"
    assert actions(bring(page(LESSONS))) == ["known"] * 6
    brain.rollback()
    assert [memory.id for memory in brain.list().memories] == [whole]
    bring(page(LESSONS))
    assert sorted(live(brain)) == sorted(LESSONS.items())


@pytest.mark.parametrize(
    "change",
    [
        lambda brain, whole: brain.forget(whole),
        lambda brain, whole: brain.correct(whole, "All in one."),
        lambda brain, whole: brain.update(whole, private=True),
    ],
)
def test_a_whole_note_that_was_changed_here_stays_whole(brain, bring, bring_whole, change):
    change(brain, bring_whole(page(LESSONS)))
    assert actions(bring(page(LESSONS))) == ["known"]


def test_a_note_that_grows_is_split_and_one_that_shrinks_stays_so(brain, bring):
    one = dict(list(LESSONS.items())[:1])
    bring(page(one))
    bring(page(LESSONS))
    assert sorted(live(brain)) == sorted(LESSONS.items())
    result = bring(page(one))
    assert (actions(result), len(result.vanished)) == (["known"], 5)


def test_links_to_a_note_lead_to_its_first_part_and_end_all_its_parts(brain, repo):
    write(repo, "notes/hard-won.md", page(LESSONS, "Shop lessons"))
    write(repo, "notes/b.md", "---\nrelated: hard-won\n---\nRead these.")
    linking, first, *_ = (item.id for item in brain.import_("notes", apply=True).items)
    for memory in (linking, add(brain, "See [[Shop lessons]]."), add(brain, "See [[hard-won]].")):
        assert first in [each.memory.id for each in brain.why(memory).neighbours]
    write(repo, "notes/b.md", "---\nsupersedes: Shop lessons\n---\nRead these.")
    assert brain.import_("notes", apply=True).warnings == []
    assert set(texts(brain.list().memories)).isdisjoint(LESSONS.values())


def test_a_secret_costs_only_its_section(brain, bring):
    [problem] = bring(page(LESSONS | {"Login": "Use ghp_" + "a1B2" * 9})).skipped
    assert (dict(live(brain)), problem.line) == (LESSONS, 50)


def test_a_text_file_is_read_or_named(brain, repo):
    write(repo, "notes/tax.txt", "Note, prices are in cents.\nTax, however, is not.")
    write(repo, "notes/table.txt", "text\tkind\nUse uv\tcommand\n")
    write(repo, "notes/requirements.txt", "flask\n")
    result = brain.import_("notes", apply=True)
    assert live(brain) == [
        (None, "Use uv"),
        ("tax", "Note, prices are in cents.\nTax, however, is not."),
    ]
    assert [problem.file for problem in result.skipped] == ["notes/requirements.txt"]
