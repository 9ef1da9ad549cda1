"""After a change to the whole tree, each anchor is worked out once, and a hook still answers."""

import os
from unittest.mock import patch

import pytest

from somna import Brain, NewMemory
from somna.clock import OutOfTimeError
from somna.code import index, scanning, source
from somna.code.grammar import Grammar
from support import add, anchor_of, commit, edit, git, store_file, write

COUNT = 55


def body(number):
    return f"def step_{number}(order):\n    return order.total_{number} * {number} + order.fee\n"


@pytest.fixture
def ids(brain, repo):
    for number in range(COUNT):
        write(repo, f"src/part{number}/steps.py", body(number))
    commit(repo)
    anchors = (f"src/part{n}/steps.py" + (f"::step_{n}" if n % 5 else "") for n in range(COUNT))
    return brain.remember_many(
        [NewMemory(f"Mind case {n}.", anchors=[place]) for n, place in enumerate(anchors)]
    ).ids


def work_of(repo, read):
    """What a read in a new process gives, how many files it parses, and if it opens the index."""
    source._recent.clear()
    with (
        Brain(repo) as brain,
        patch.object(Grammar, "parse", autospec=True, side_effect=Grammar.parse) as parse,
        patch.object(index, "Index", side_effect=index.Index) as opened,
    ):
        return read(brain), parse.call_count, opened.called


def places(brain):
    return sorted(
        (a.state, a.path, a.line) for m in brain.list(limit=99).memories for a in m.anchors
    )


def add_header(repo):
    for file in repo.glob("s*/*/*.py"):
        file.write_text(f"# Licensed to all.\n{file.read_text()}")


@pytest.mark.parametrize("way", ["mv", "git mv", "committed", "twice"])
def test_a_renamed_folder_needs_no_parsing_and_no_index(ids, repo, way):
    if way == "twice":
        git(repo, "mv", "src", "between")
        commit(repo)
    os.rename(repo / ("between" if way == "twice" else "src"), repo / "source")
    if way != "mv":
        git(repo, "add", "-A")
    if way in ("committed", "twice"):
        commit(repo)
    found, parsed, has_searched = work_of(repo, places)
    assert {(state, path.partition("/")[0]) for state, path, _ in found} == {("moved", "source")}
    assert (len(found), parsed, has_searched) == (COUNT, 0, False)
    with Brain(repo) as brain:
        assert brain.advise(paths=["source/part7/steps.py"], session="s").ids == [ids[7]]


def test_git_finds_files_that_were_edited_and_got_other_names(ids, repo):
    add_header(repo)
    for file in repo.glob("src/*/*.py"):
        file.rename(file.with_name("stages.py"))
    commit(repo)
    first, parsed, has_searched = work_of(repo, places)
    assert ("moved", "src/part7/stages.py", 2) in first
    assert ({state for state, *_ in first}, parsed, has_searched) == ({"moved"}, COUNT, False)
    assert work_of(repo, places) == (first, 0, False)


def test_a_kept_verdict_ends_with_the_code_that_it_rests_on(ids, brain, repo):
    def seen():
        first, again = (anchor_of(brain, ids[1]) for _ in range(2))
        assert first == again
        return first.state, first.path

    git(repo, "mv", "src", "source")
    assert seen() == ("moved", "source/part1/steps.py")
    edit(repo, "source/part1/steps.py", "* 1", "* 100")
    assert seen() == ("changed", "source/part1/steps.py")
    (repo / "source/part1/steps.py").unlink()
    assert seen() == ("missing", "src/part1/steps.py")
    write(repo, "other.py", body(1))
    assert seen() == ("moved", "other.py")
    git(repo, "reset", "-q", "--hard")
    assert seen() == ("fresh", "src/part1/steps.py")


def test_a_new_file_of_the_same_name_is_only_a_lead(ids, brain, repo):
    (repo / "src/part1/steps.py").unlink()
    write(repo, "dance/steps.py", "def waltz(partner):\n    return partner.turn()\n")
    assert anchor_of(brain, ids[1]).state == "missing"


def test_an_edited_namesake_is_no_lead(brain, repo):
    write(repo, "a/package.json", '{"test": "jest", "node": 7}')
    write(repo, "b/package.json", '{"test": "jest", "node": 6}')
    commit(repo)
    memory_id = add(brain, "It is tested so.", anchors=["a/package.json::test"])
    git(repo, "rm", "-rq", "a")
    edit(repo, "b/package.json", "6", "7")
    assert anchor_of(brain, memory_id).state == "missing"


def test_what_git_learns_later_is_not_hidden_by_an_earlier_read(brain, repo):
    write(repo, "app.json", '{"limit": 5}')
    commit(repo)
    memory_id = add(brain, "There is a limit.", anchors=["app.json::limit"])
    git(repo, "rm", "-q", "app.json")
    commit(repo)
    assert anchor_of(brain, memory_id).state == "missing"
    git(repo, "revert", "--no-edit", "HEAD")
    os.rename(repo / "app.json", repo / "settings.json")
    assert anchor_of(brain, memory_id).state == "missing"
    git(repo, "add", "-A")
    assert anchor_of(brain, memory_id).path == "settings.json"


def test_a_moved_folder_is_not_taken_for_a_new_one_of_its_last_name(brain, repo):
    memory_id = add(brain, "Money is handled here.", anchors=["billing"])
    os.rename(repo / "billing", repo / "money")
    assert anchor_of(brain, memory_id).path == "money"
    os.rename(repo / "money", repo / "payments")
    write(repo, "money/other.txt", "")
    assert anchor_of(brain, memory_id).path == "payments"


def test_large_files_are_indexed_a_few_at_a_time(repo):
    sizes = dict.fromkeys(["billing/fares.py", "locks/client.py"], scanning.BATCH_BYTES)
    assert [len(batch) for batch in scanning.scan(repo, sizes)] == [1, 1]


def test_a_damaged_cache_changes_nothing(ids, brain, repo):
    add_header(repo)
    found = places(brain)
    [cache] = store_file(repo).parent.glob("verdicts-*")
    cache.write_bytes(b"no database" * 1000)
    assert places(brain) == found
    assert work_of(repo, places) == (found, 0, False)


def test_a_hook_without_time_gives_what_it_has_and_doctor_tells(brain, repo):
    add(brain, "Locks are tried three times.", anchors=["locks/client.py"])
    add(brain, "`compute_fare` caps a ride at 1500 cents.")
    assert "deadlines" not in [check.name for check in brain.doctor().checks]
    edit(repo, "billing/fares.py", "1500", "1800")
    lines = brain.begin_session(session="s", seconds=0).markdown.splitlines()[1:]
    assert [line.partition("] ")[2] for line in lines] == [
        "Locks are tried three times.",
        "`compute_fare` caps a ride at 1500 cents. (not checked against the code)",
    ]
    [check] = [check for check in brain.doctor().checks if check.name == "deadlines"]
    assert (check.state, check.fix) == ("warning", "somna check")
    assert "STALE" in brain.advise(paths=["billing/fares.py"], session="s").markdown
    assert brain.advise(paths=["locks/client.py"], session="s").markdown == ""


def test_a_hook_without_time_still_gives_a_memory_that_may_have_moved_here(brain, repo):
    add(brain, "`compute_fare` caps a ride at 1500 cents.")
    git(repo, "mv", "billing/fares.py", "billing/prices.py")
    said = brain.advise(paths=["billing/prices.py"], session="s", seconds=0).markdown
    assert "1500 cents. (not checked against the code)" in said


def test_an_index_that_is_cut_short_keeps_its_work(ids, brain, repo):
    for file in store_file(repo).parent.glob("code-*"):
        file.unlink()

    def stop(activity, done, total):
        raise OutOfTimeError

    with Brain(repo, on_progress=stop) as hurried, pytest.raises(OutOfTimeError):
        hurried.index()
    assert 0 < brain.index().parsed < COUNT
