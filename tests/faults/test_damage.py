"""A damaged store is named as such and left alone, and `recover` is the way back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from somna import Brain
from somna.store import migrations
from states import all_texts, faults_of
from support import add, fails, files_holding, git, make_repo, recalled, store_file, texts
from team import Team

PAGE = 4096


def run_sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute(statement)


def numbers(brain):
    return {int(text.split()[0].removeprefix("Job")) for text in all_texts(brain)}


def failures(brain):
    return [check.detail for check in brain.doctor().checks if check.state == "failure"]


@pytest.mark.parametrize(
    ("damage", "fewest"),
    [
        (lambda content: b"", 60),
        (lambda content: b"not a database" * 999, 60),
        (lambda content: content[:PAGE] + b"\xa5" * (len(content) - PAGE), 60),
        (lambda content: content[: len(content) * 3 // 4 + 100], 61),
        (lambda content: bytes(5 * PAGE) + content[5 * PAGE :], 120),
    ],
    ids=["emptied", "overwritten", "scrambled", "truncated", "beheaded"],
)
def test_a_damaged_store_is_left_as_it_is_until_it_is_recovered(brain, file, damage, fewest):
    file.write_bytes(damaged := damage(file.read_bytes()))
    for attempt in (brain.list, brain.status, brain.init, lambda: brain.remember("x")):
        with fails("store_damaged", "somna recover"):
            attempt()
    assert "somna recover" in failures(brain)[0]
    assert file.read_bytes() == damaged

    [done] = brain.recover().stores
    assert (done.state, Path(done.kept_in, file.name).read_bytes()) == ("recovered", damaged)
    assert numbers(brain) >= set(range(fewest))
    assert len(numbers(brain)) == 60 + done.salvaged
    assert recalled(brain, "host7")[0].startswith("Job7 ")
    assert faults_of(brain, {brain.remember("Life goes on").memory.text}) == []
    assert [store.state for store in brain.recover().stores] == ["sound"]


def test_a_sound_store_is_not_touched(brain, file):
    before = file.read_bytes()
    [done] = brain.recover().stores
    brain.close()
    assert (done.state, done.kept_in, file.read_bytes()) == ("sound", None, before)


def test_one_changed_letter_is_noticed_and_reaches_no_snapshot_or_dump(brain, file, home, tmp_path):
    file.write_bytes(file.read_bytes().replace(b'"Job7 runs on host7', b'"Job7 runs on host8'))
    for attempt in (brain.rebuild, brain.backup, brain.dream, lambda: brain.dump(tmp_path / "d")):
        with fails("store_damaged", "not as it was written"):
            attempt()
    assert failures(brain)
    assert files_holding(home, "Job7 runs on host8") == []
    [done] = brain.recover().stores
    assert (done.missing, numbers(brain)) == (0, set(range(120)))
    assert "Job7 runs on host7. " in all_texts(brain)


def test_what_is_lost_is_counted(brain, file, somna):
    file.write_bytes(file.read_bytes().replace(b'"Job77 runs', b'"Job77 rots'))
    assert "at least 1 event," in somna("recover").stdout
    assert numbers(brain) == set(range(120)) - {77}


def test_the_write_ahead_log_is_salvaged_too(brain, file, tmp_path):
    add(brain, "Job120 was written last")
    copy = make_repo(tmp_path / "copy")
    shutil.copytree(file.parent, store_file(copy).parent)
    store_file(copy).unlink()
    with Brain(copy) as other:
        with fails("store_damaged", "only its -wal file"):
            other.list()
        assert other.recover().stores[0].salvaged
        assert 120 in numbers(other)


def test_a_damaged_snapshot_gives_way_to_the_one_before(brain, file):
    Path(newest := brain.backup().snapshots[0].path).write_bytes(b"SQLite format 3\0 and no more")
    with fails("store_damaged", "earlier one"):
        brain.load(newest)
    brain.close()
    file.write_bytes(b"")
    assert brain.recover().stores[0].snapshot.endswith("0001-project.db")
    assert len(numbers(brain)) == 60


def test_the_backup_before_a_migration_serves_as_well(brain, repo, monkeypatch):
    add(brain, "Builds use Bazel")
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, lambda db: None])
    brain.close()
    brain.status()
    brain.close()
    store_file(repo).write_bytes(b"ruined" * 999)
    brain.recover()
    assert texts(brain.list().memories) == ["Builds use Bazel"]


def test_with_nothing_to_go_by_nothing_is_replaced(brain, repo):
    with fails("not_found", "no snapshot"):
        brain.recover()
    assert not store_file(repo).parent.exists()
    add(brain, "Builds use Bazel")
    brain.close()
    store_file(repo).write_bytes(b"ruined")
    with fails("store_damaged", "Nothing can be read"):
        brain.recover()
    assert store_file(repo).read_bytes() == b"ruined"


@pytest.mark.parametrize("way_back", ["rebuild", "recover"])
@pytest.mark.parametrize(
    "statement",
    [
        "DROP TABLE postings",
        "DELETE FROM memories WHERE key = 7",
        "UPDATE memories SET record = CAST(replace(record, 'Job7 ', 'Job8 ') AS BLOB)",
        "INSERT INTO memories SELECT 999, 'x', standing, kind, pinned, disputed, valid_from,"
        " replaced_at, expires_at, recorded_at, changed_at, counter, session, dormant, woken_at,"
        " checksum, worth, private, status, due, assignee, timed, branch, work, applies_to,"
        " record FROM memories LIMIT 1",
        "DELETE FROM postings WHERE key = 7 AND term = 'run'",
        "UPDATE postings SET key = 999 WHERE key = 7",
    ],
    ids=["dropped", "lacking", "changed", "surplus", "unindexed", "misindexed"],
)
def test_a_damaged_table_costs_nothing(brain, file, statement, way_back):
    run_sql(file, statement)
    assert "somna rebuild" in failures(brain)[0]
    brain.call(way_back)
    assert (failures(brain), numbers(brain)) == ([], set(range(120)))


@pytest.mark.parametrize(
    ("table", "damage"),
    [
        ("edges", "UPDATE edges SET relation = 'conflicts_with'"),
        ("members", "INSERT INTO members VALUES ('a', 'b', 1)"),
        ("days", "DELETE FROM days"),
        ("tags", "UPDATE tags SET key = key + 1"),
        ("places", "DELETE FROM places"),
        ("titles", "UPDATE titles SET slug = 'fines'"),
        ("mentions", "DELETE FROM mentions"),
    ],
)
def test_the_doctor_checks_the_tables_that_lead_to_memories(brain, repo, fares, table, damage):
    first = add(brain, "`ride_fare` is in cents", title="Fares", tags=["billing"])
    brain.link(add(brain, "Refunds follow [[Fares]]"), first, "context_for")
    assert failures(brain) == []
    run_sql(store_file(repo), damage)
    assert f"its {table} are not as the log has them" in failures(brain)[0]
    brain.rebuild()
    assert failures(brain) == []


def test_a_snapshot_outlives_the_clone_and_follows_a_rename(brain, file, repo, tmp_path):
    shutil.rmtree(file.parent)
    assert brain.doctor().checks[0].fix == "somna recover"
    assert brain.recover().stores[0].kept_in is None
    brain.dream()
    brain.close()
    with Brain(repo.rename(tmp_path / "renamed")) as moved:
        store_file(tmp_path / "renamed").write_bytes(b"")
        assert moved.recover().stores[0].snapshot
        assert numbers(moved) == set(range(60))


def test_an_earlier_project_in_the_same_place_is_not_mixed_in(brain, file):
    shutil.rmtree(file.parent)
    add(brain, "Job999 belongs to another project")
    brain.close()
    file.write_bytes(bytes(PAGE) + file.read_bytes()[PAGE:])
    brain.recover()
    assert numbers(brain) == {999}


def test_an_old_copy_in_the_stores_place_pushes_out_no_snapshot(brain, file, somna):
    old = file.read_bytes()
    add(brain, "Job120 came later")
    brain.dream()
    brain.close()
    file.write_bytes(old)
    for _ in range(6):
        brain.backup()
    [fix] = [check.fix for check in brain.doctor().checks if check.name == "snapshots"]
    somna(*fix.split()[1:])
    assert 120 in numbers(brain)
    assert "snapshots" not in [check.name for check in brain.doctor().checks]


def test_the_users_store_is_recovered_under_a_process_that_has_it_open(brain, repo, home):
    add(brain, "I like tabs", scope="user")
    brain.dream()
    brain.close()
    run_sql(home / "user.db", "DROP TABLE bags")
    with Brain(repo) as server:
        assert server.list().total == 1
        assert [(s.scope, s.state) for s in brain.recover().stores] == [("user", "recovered")]
        add(brain, "I like vim", scope="user")
        add(server, "I like tea", scope="user")
    assert brain.list().total == 3


def test_a_purge_holds_through_a_recovery_and_reaches_the_damaged_files(brain, file, tmp_path):
    first, second = (brain.recall(f"host{n}").hits[0].memory.id for n in (17, 77))
    brain.purge(first)
    brain.close()
    file.write_bytes(bytes(PAGE) + file.read_bytes()[PAGE:])
    brain.recover()
    brain.purge(second)
    assert numbers(brain) == set(range(120)) - {17, 77}
    assert files_holding(tmp_path, "host17") == files_holding(tmp_path, "host77") == []


def test_a_sync_brings_back_what_was_sent_and_a_teammates_words_stay_unvetted(tmp_path):
    with Team(tmp_path) as team:
        ann, bob = team.clone("ann"), team.clone("bob")
        add(ann, "Ann's first")
        ann.dream()
        for brain, text in ((bob, "Bob's only"), (ann, "Ann's second")):
            add(brain, text)
            brain.sync()
        ann.close()
        content = (file := store_file(tmp_path / "ann")).read_bytes()
        file.write_bytes(content.replace(b"Ann's second", b"Ann's ruined"))
        ann.recover()
        ann.sync()
        found = {memory.text: memory.unvetted for memory in ann.list().memories}
        assert (found["Ann's first"], found["Bob's only"], len(found)) == (False, True, 3)
        assert git(tmp_path / "ann", "status", "--short") == ""


def test_dreams_keep_a_few_snapshots_and_take_none_needlessly(brain, home, set_clock, monkeypatch):
    def taken():
        return sorted(int(file.name[:4]) for file in home.rglob("0*.db"))

    for day in range(1, 8):
        set_clock(f"2026-03-0{day}T09:00:00Z")
        add(brain, f"Fact {day}")
        brain.dream(dry_run=True)
        brain.dream()
        brain.dream()
    assert taken() == [3, 4, 5, 6, 7]
    brain.call("rememberMany", {"memories": [{"text": f"Job{n} runs"} for n in range(300)]})
    brain.dream()
    monkeypatch.setenv("SOMNA_AUTO_DREAM", "1")
    dreams = len(brain.journal(all=True, limit=99).dreams)
    for n in range(10):
        add(brain, f"Item{n} is new")
    assert (len(brain.journal(all=True, limit=99).dreams), taken()[-1]) == (dreams + 1, 8)
    set_clock("2026-03-08T09:00:00Z")
    add(brain, "A new day")
    assert taken()[-1] == 9


@pytest.fixture
def small(brain, repo):
    """A closed store of five memories, whose snapshot has the first two."""
    for n in range(5):
        add(brain, f"Job{n} runs")
        if n == 1:
            brain.backup()
    brain.close()
    return store_file(repo)


def test_a_recovery_accounts_for_every_event_and_keeps_each_damaged_file(brain, small):
    small.write_bytes(small.read_bytes().replace(b'"Job3 runs', b'"Job3 rots'))
    [done] = brain.recover().stores
    assert (done.events, done.salvaged, done.missing) == (4, 2, 1)
    assert (Path(done.snapshot).name, numbers(brain)) == ("0001-project.db", {0, 1, 2, 4})
    assert not any(memory.unvetted for memory in brain.list().memories)
    brain.close()
    run_sql(small, "DROP TABLE bags")
    [again] = brain.recover().stores
    assert (again.events, again.salvaged, again.missing, again.snapshot) == (4, 0, 0, None)
    kept = [small.with_name("damaged") / name / small.name for name in ("0001", "0002")]
    assert sorted(small.parent.glob("damaged/*/*.db")) == kept
    assert [Path(done.kept_in), Path(again.kept_in)] == [file.parent for file in kept]
    assert [path.stat().st_mode & 0o777 for path in (kept[0], kept[0].parent)] == [0o600, 0o700]
    assert list(small.parent.rglob("unfinished")) == []


def test_without_a_snapshot_the_file_alone_gives_its_events(brain, small, home):
    shutil.rmtree(home / "snapshots")
    content = small.read_bytes().replace(b'"Job0 runs', b'"Job0 rots')
    small.write_bytes(bytes(PAGE) + content[PAGE:])
    [done] = brain.recover().stores
    assert (done.events, done.salvaged, done.missing, done.snapshot) == (4, 4, 1, None)
    assert (numbers(brain), failures(brain)) == ({1, 2, 3, 4}, [])
    assert not any(memory.unvetted for memory in brain.list().memories)


def test_a_recovery_that_stops_with_the_store_emptied_can_be_repeated(brain, small, monkeypatch):
    def stop_before_the_store(draft, target):
        if target == small and draft.stat().st_size:
            raise KeyboardInterrupt
        return replace(draft, target)

    replace = Path.replace
    small.write_bytes(bytes(PAGE) + small.read_bytes()[PAGE:])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop_before_the_store)
        with pytest.raises(KeyboardInterrupt):
            brain.recover()
    assert small.read_bytes() == b""
    assert (brain.recover().stores[0].salvaged, numbers(brain)) == (3, set(range(5)))


def test_a_purge_after_the_snapshot_is_carried_out_on_it(brain, small, home):
    [snapshot] = home.rglob("0001-project.db")
    content = snapshot.read_bytes()
    brain.purge(brain.list().memories[-1].id)
    brain.close()
    snapshot.write_bytes(content)
    small.write_bytes(bytes(PAGE) + small.read_bytes()[PAGE:])
    brain.recover()
    assert (numbers(brain), failures(brain)) == ({1, 2, 3, 4}, [])
    with closing(sqlite3.connect(small)) as db:
        assert db.execute("SELECT 1 FROM events WHERE instr(payload, 'Job0')").fetchall() == []


def test_a_store_that_is_made_during_a_recovery_is_not_replaced(brain, small, repo):
    small.unlink()
    with (
        Brain(repo, on_progress=lambda *report: add(brain, "Job9 runs")) as recovering,
        fails("refused", "was made meanwhile. Run `somna load .*0001-project.db`"),
    ):
        recovering.recover()
    assert numbers(brain) == {9}


def test_the_doctor_blames_nothing_else_for_it(file, somna, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".claude").mkdir()
    file.write_bytes(b"ruined")
    report = somna("doctor", status=1).stdout
    assert ("somna recover" in report, "link" in report) == (True, False)
