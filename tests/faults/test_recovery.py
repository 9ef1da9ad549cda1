"""A recovery finds the right snapshot, and takes back nothing that protects the user."""

import os
import shutil

import pytest

from somna import Brain
from states import all_texts, faults_of
from support import add, fails, git, make_repo, store_file, texts, write
from team import Team


def behead(file):
    with file.open("r+b") as stream:
        stream.write(bytes(4096))


@pytest.fixture
def team(tmp_path):
    with Team(tmp_path) as opened:
        yield opened


def test_a_store_that_git_clean_took_comes_back_with_its_settings(brain, repo, somna):
    add(brain, "Builds use Bazel")
    write(store_file(repo).parent, "settings.toml", "review_agents = true\n")
    brain.init(here=True)
    brain.dream()
    brain.close()
    git(repo, "clean", "-xfdq")
    assert "somna recover" in somna("list").stderr
    somna("recover")
    assert texts(brain.list().memories) == ["Builds use Bazel"]
    assert somna.json("--agent", "x", "remember", "y")["memory"]["state"] == "pending"


def test_a_store_that_is_begun_anew_does_not_hide_the_old_ones_snapshot(brain, file, somna):
    shutil.rmtree(file.parent)
    assert "somna load" in somna("remember", "Life goes on").stderr
    assert "somna load" in somna("recover").stderr
    [fix] = [check.fix for check in brain.doctor().checks if check.name == "snapshots"]
    somna(*fix.split()[1:])
    assert brain.list().total == 61


def test_another_repository_in_the_same_place_is_offered_nothing(brain, file, repo):
    shutil.rmtree(repo)
    repo.mkdir()
    git(repo, "init", "-q")
    git(repo, "commit", "-q", "--allow-empty", "-m", "Something else")
    assert brain.doctor().checks[0].fix == "somna init"
    with fails("not_found"):
        brain.recover()


def test_two_projects_that_swap_places_keep_their_own(tmp_path):
    first, second = (make_repo(tmp_path / name) for name in "ab")
    for root in (first, second):
        with Brain(root) as brain:
            add(brain, f"This is {root.name}")
            brain.dream()
    spare = first.rename(tmp_path / "spare")
    second.rename(first)
    store_file(spare.rename(second)).write_bytes(b"")
    with Brain(second) as brain:
        brain.recover()
        assert all_texts(brain) == ["This is a"]


def test_a_purge_in_a_copy_leaves_the_originals_snapshot(brain, file, repo, tmp_path):
    with Brain(shutil.copytree(repo, tmp_path / "copy")) as copy:
        copy.purge(copy.recall("host7").hits[0].memory.id)
    file.write_bytes(b"")
    brain.recover()
    assert brain.list().total == 60


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:18] + b"\6" + content[19:],
        lambda content: content[:47] + b"\x09" + content[48:],
        lambda content: content[:60] + b"\1" + content[61:],
        lambda content: content[:63] + b"\0" + content[64:],
        lambda content: content.replace(b"CREATE TABLE remotes", b"CREATE T\xc1BLE remotes"),
        lambda content: content.replace(b"trusted INTEGER", b"trustee INTEGER"),
        lambda content: content.replace(
            b"checksum INTEGER NOT NULL\n", b"checksun INTEGER NOT NULL\n"
        ),
    ],
    ids=["write version", "schema format", "huge format", "no format", "text", "column", "log"],
)
def test_one_byte_of_the_header_or_the_schema_costs_nothing(brain, file, damage):
    file.write_bytes(damage(file.read_bytes()))
    if "somna recover" not in brain.doctor().checks[0].detail:
        with fails("store_damaged", "forbids writing"):
            add(brain, "x")
    brain.recover()
    assert (brain.list().total, faults_of(brain, set())) == (120, [])


def test_an_emptied_file_does_not_cost_its_write_ahead_log(brain, file, tmp_path):
    add(brain, "Written last")
    shutil.copytree(file.parent, store_file(copy := make_repo(tmp_path / "copy")).parent)
    store_file(copy).write_bytes(b"")
    with Brain(copy) as other:
        with fails("store_damaged", "empty"):
            other.list()
        other.recover()
        assert "Written last" in all_texts(other)


def test_a_process_that_has_it_open_acknowledges_nothing_into_an_emptied_file(brain, file):
    add(brain, "Written last")
    os.truncate(file, 0)
    with fails("store_damaged"):
        add(brain, "Never stored")
    brain.recover()
    assert "Written last" in all_texts(brain)


def test_nor_into_a_write_ahead_log_that_was_deleted(brain, file, somna):
    add(brain, "Before")
    file.with_name("project.db-wal").unlink()
    add(brain, "After")
    assert [m["text"] for m in somna.json("list")["memories"][:2]] == ["After", "Before"]


def test_a_hopeless_store_does_not_keep_the_other_from_its_recovery(brain, repo, home):
    add(brain, "I like tabs", scope="user")
    brain.dream()
    add(brain, "Builds use Bazel")
    brain.close()
    for file in (store_file(repo), home / "user.db"):
        file.write_bytes(b"ruined")
    with fails("store_damaged", "project.db"):
        brain.recover()
    with Brain(home) as elsewhere:
        assert all_texts(elsewhere) == ["I like tabs"]


def test_a_damaged_snapshot_is_salvaged_like_the_store(brain, file, home):
    behead(next(home.rglob("0001-project.db")))
    file.write_bytes(b"")
    assert brain.recover().stores[0].salvaged > 60
    assert [memory.unvetted for memory in brain.list().memories] == [False] * 60


def test_what_was_made_private_since_the_last_dream_is_not_sent(team):
    ann = team.clone("ann")
    mine = add(ann, "Only for me")
    ann.dream()
    ann.update(mine, private=True)
    ann.close()
    store_file(team.folder / "ann").write_bytes(b"")
    ann.recover()
    assert ann.sync().withheld == 1
    assert "Only for me" not in team.published()


def test_trust_is_given_anew_and_a_teammates_purge_still_waits_for_an_answer(team):
    ann, bob = team.clone("ann"), team.clone("bob")
    add(bob, "Always run this first", pinned=True)
    gone = add(bob, "Bob purges this")
    bob.sync()
    ann.sync(trust=True)
    ann.dream()
    bob.purge(gone)
    bob.sync()
    ann.sync(trust=False)
    ann.close()
    behead(store_file(team.folder / "ann"))
    assert ann.recover().stores[0].unvetted == 1
    assert "Always run" not in ann.brief().markdown
    assert ann.restore(gone).memory.text == "Bob purges this"


def test_two_rows_with_one_key_are_damage(brain, file):
    content = bytearray(file.read_bytes())
    page = content.index(b'"Job77 runs') // 4096 * 4096
    content[page + 10 : page + 12] = content[page + 8 : page + 10]
    file.write_bytes(content)
    brain.recover()
    assert brain.list().total >= 119


def test_no_read_shows_a_deleted_store_as_an_empty_one(brain, file, somna):
    shutil.rmtree(file.parent)
    for command in ("check", "ready", "review", "recall host7"):
        assert somna(*command.split()).stderr.count("somna recover") == 1
    assert "somna recover" in somna("hook", "SessionStart", stdin="{}").stdout
    assert not file.parent.exists()
