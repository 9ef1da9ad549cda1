"""A rule file stays the source of its rules."""

import pytest

from support import add, commit, fails, git, recalled, state_of, texts, write
from team import Team

THREE, FIVE = "Retry uploads three times.", "Retry uploads five times."
RULES = f"- {THREE}\n- Use tabs.\n"


def live(brain):
    return sorted(texts(brain.list().memories))


def session(brain):
    return brain.begin_session(session="s").markdown


@pytest.fixture
def first(bring, repo):
    """The id of the rule about uploads."""
    write(repo, "AGENTS.md", RULES)
    commit(repo)
    return bring().items[0].id


def test_a_read_gives_the_file_as_it_is_now_and_writes_nothing(brain, repo, first):
    events = brain.status().stores[0].events
    write(repo, "AGENTS.md", f"# Rules\n\n- {FIVE}\n")
    assert recalled(brain, "retry uploads") == live(brain) == [FIVE]
    assert brain.show(first).memory.rule_line == 3
    assert brain.status().stores[0].events == events


@pytest.mark.parametrize("event", ["start", "end", "write"])
def test_an_edit_becomes_a_correction_without_a_command(brain, repo, first, event):
    write(repo, "AGENTS.md", f"- {FIVE}\n- Log in JSON.\n")
    match event:
        case "start":
            assert "Log in JSON." in session(brain)
        case "end":
            brain.end_session("s")
        case "write":
            brain.forget(add(brain, "Prices are in cents."))
    assert live(brain) == ["Log in JSON.", FIVE]
    old = brain.show(first).memory
    assert (old.text, old.state) == (THREE, "superseded")
    assert brain.show(old.superseded_by[0]).memory.actor == "file"
    assert not brain.review().questions


def test_each_branch_has_its_own_rules(brain, repo, first):
    git(repo, "switch", "-qc", "five")
    write(repo, "AGENTS.md", f"- {FIVE}\n- Log in JSON.\n")
    commit(repo)
    for _ in range(2):
        for branch, rules in (("five", ["Log in JSON.", FIVE]), ("main", [THREE, "Use tabs."])):
            git(repo, "switch", "-q", branch)
            session(brain)
            assert live(brain) == rules
    git(repo, "merge", "-q", "five")
    assert live(brain) == ["Log in JSON.", FIVE]
    assert brain.list(all=True).total == 4


def test_an_old_wording_that_returns_beside_the_new_holds_too(brain, repo, first):
    for rules in (f"- {FIVE}", f"- {FIVE}\n- {THREE}"):
        write(repo, "AGENTS.md", rules)
        session(brain)
    assert live(brain) == [FIVE, THREE]


def test_a_rule_that_moves_under_another_heading_takes_its_title(brain, repo, bring):
    bring({"AGENTS.md": "## Do\n- Use mocks."})
    for title in ("Never", "Do"):
        write(repo, "AGENTS.md", f"## {title}\n- Use mocks.")
        assert [memory.title for memory in brain.list().memories] == [title]
        session(brain)
        assert [memory.title for memory in brain.list(all=True).memories] == [title]


def test_a_renamed_file_keeps_its_rules_and_a_new_one_is_found(brain, repo, first):
    (repo / "AGENTS.md").rename(repo / "CLAUDE.md")
    write(repo, "web/AGENTS.md", "Use vitest.")
    session(brain)
    assert live(brain) == [THREE, "Use tabs.", "Use vitest."]
    assert brain.show(first).memory.rule_file == "CLAUDE.md"


def test_a_file_that_was_named_leads_to_no_other(brain, repo):
    write(repo, "AGENTS.md", "Use tabs.")
    write(repo, "CLAUDE.md", "Log in JSON.")
    brain.import_("AGENTS.md", apply=True)
    session(brain)
    assert live(brain) == ["Use tabs."]


@pytest.mark.parametrize("at_once", [True, False])
def test_two_copies_of_a_file_give_one_memory_through_an_edit(brain, repo, bring, at_once):
    bring({"AGENTS.md": RULES, "CLAUDE.md": RULES})
    for name in ("AGENTS.md", "CLAUDE.md"):
        write(repo, name, RULES.replace(THREE, FIVE))
        if not at_once:
            session(brain)
    session(brain)
    assert live(brain) == [FIVE, "Use tabs."]


def test_what_was_remembered_apart_outlasts_its_line(brain, repo, bring):
    add(brain, "Use tabs.")
    bring({"AGENTS.md": RULES})
    (repo / "AGENTS.md").unlink()
    assert live(brain) == ["Use tabs."]


def test_a_file_in_a_merge_conflict_changes_nothing(brain, repo, first):
    write(repo, "AGENTS.md", f"<<<<<<< ours\n- {FIVE}\n=======\n- Never retry.\n>>>>>>> theirs\n")
    session(brain)
    assert live(brain) == [THREE, "Use tabs."]


def test_a_forgotten_rule_stays_so(brain, repo, first):
    brain.forget(first)
    write(repo, "AGENTS.md", f"{RULES}- Log in JSON.\n")
    session(brain)
    assert live(brain) == ["Log in JSON.", "Use tabs."]


def test_undo_and_rollback_mean_the_user_s_own_changes(brain, repo, first):
    write(repo, "AGENTS.md", f"- {FIVE}\n- Log in JSON.\n")
    own = add(brain, "Prices are in cents.")
    brain.undo()
    assert state_of(brain, own) == "forgotten"
    assert not brain.rollback().kept
    write(repo, "AGENTS.md", "- Use spaces.\n")
    session(brain)
    assert live(brain) == []
    brain.import_("auto", apply=True)
    write(repo, "AGENTS.md", RULES)
    session(brain)
    assert live(brain) == [THREE, "Use tabs."]


def test_a_rule_never_fades(brain, first):
    assert brain.why(first).retention is None


def test_a_correction_names_the_line_and_offers_the_edit(somna, brain, repo, bring):
    content = "# Rules\r\n\r\n* Use tabs.\r\n* Retry uploads\r\n  three times.\r\n* Be kind.\r\n"
    old = bring({"CLAUDE.md": content}).items[1].id
    done = somna("correct", old, FIVE)
    assert "CLAUDE.md:4 still has the earlier version." in done.stdout
    [new] = brain.show(old).memory.superseded_by
    assert f"somna export --correction {new}" in done.stderr
    assert (
        f"{FIVE} (the earlier version is still at CLAUDE.md:4)"
        in brain.brief(host="claude").markdown
    )
    somna("export", "--correction", new)
    expected = f"# Rules\r\n\r\n* Use tabs.\r\n* {FIVE}\r\n* Be kind.\r\n"
    assert (repo / "CLAUDE.md").read_bytes() == expected.encode()
    assert not brain.show(new).memory.outdates
    session(brain)
    assert (brain.show(new).memory.rule_line, brain.list(all=True).total) == (4, 4)
    write(repo, "CLAUDE.md", "* Be kind.")
    assert live(brain) == ["Be kind."]


@pytest.mark.parametrize(("answer", "text"), [("y\n", FIVE), ("n\n", THREE)])
def test_on_a_terminal_the_edit_is_asked_for(somna, repo, first, answer, text):
    assert "Change it there too?" in somna.on_terminal("correct", first, FIVE, typed=answer)
    assert (repo / "AGENTS.md").read_text() == f"- {text}\n- Use tabs.\n"


@pytest.mark.parametrize("text", ["Pushing to main is fine.", "Never: Push.\n\n# Heading\n\n<!--"])
def test_an_edit_that_would_read_otherwise_is_refused(brain, repo, bring, text):
    content = "Never:\n- Push to main.\n- Lie.\n"
    new = brain.correct(bring({"AGENTS.md": content}).items[0].id, text).memory
    [file] = brain.export(correction=new.id).files
    is_kept = (repo / "AGENTS.md").read_text() == content
    assert is_kept == (file.action == "skipped")
    assert is_kept or live(brain) == ["Never: Lie.", text]
    assert is_kept or text.startswith("Never")


def test_a_private_correction_is_not_written_to_a_shared_file(brain, repo, first):
    new = brain.update(brain.correct(first, FIVE).memory.id, private=True).memory
    assert "private" in brain.export(correction=new.id).files[0].reason
    with fails("not_found"):
        brain.export(correction=add(brain, "Prices are in cents."))


def test_a_draft_is_not_synced_and_each_clone_follows_its_own_file(tmp_path):
    with Team(tmp_path / "team") as team:
        ann, bob = team.clone("ann"), team.clone("bob")
        for name, brain in (("ann", ann), ("bob", bob)):
            write(team.folder / name, "AGENTS.md", RULES)
            brain.import_("auto", apply=True)
        write(team.folder / "ann", "AGENTS.md", RULES.replace(THREE, FIVE))
        session(ann)
        for brain in (ann, bob, ann):
            brain.sync(trust=True)
        assert FIVE not in team.published()
        assert (live(ann), live(bob)) == ([FIVE, "Use tabs."], [THREE, "Use tabs."])


def test_an_untrusted_clone_cannot_end_a_memory_by_tying_it_to_a_file(tmp_path):
    with Team(tmp_path / "team") as team:
        ann, bob = team.clone("ann"), team.clone("bob")
        write(team.folder / "ann", "AGENTS.md", RULES)
        old = ann.import_("auto", apply=True).items[0].id
        new = ann.correct(old, FIVE).memory.id
        ann.sync()
        bob.sync(trust=True)
        write(team.folder / "bob", "AGENTS.md", f"- {FIVE}")
        bob.import_("auto", apply=True)
        bob.sync()
        ann.sync()
        assert state_of(ann, new) == "live"


def test_what_was_decided_of_a_rule_moves_with_its_folder(brain, repo, bring):
    rules = "- The port is 8080.\n- Log it.\n- The host is okapi.\n- Be kind.\n"
    port, log, host, kind = (item.id for item in bring({"web/AGENTS.md": rules}).items)
    brain.correct(port, "The port is 7070.")
    brain.forget(log)
    brain.update(host, private=True)
    brain.pin(kind)
    (repo / "web").rename(repo / "site")
    session(brain)
    assert {(m.text, m.private, m.pinned, *m.applies_to) for m in brain.list().memories} == {
        ("The port is 7070.", False, False, "site/"),
        ("The host is okapi.", True, False, "site/"),
        ("Be kind.", False, True, "site/"),
    }


def test_a_rule_that_a_rollback_spares_keeps_its_latest_wording(brain, repo, first):
    brain.pin(first)
    write(repo, "AGENTS.md", RULES.replace(THREE, FIVE))
    session(brain)
    assert list(brain.rollback().kept) == [first]
    assert live(brain) == [FIVE]
