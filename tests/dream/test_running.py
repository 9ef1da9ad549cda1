"""When and where dreams run."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from somna import Brain, NewMemory
from somna.dream import night, steps
from somna.store import log
from somna.store.database import Store
from support import SOMNA, Cli, actions, add, fails, make_repo, merge, state_of, store_file


def fill(brain, count=150):
    """Twice each text, so that a dream has that many merges to make."""
    brain.remember_many([NewMemory(f"Item{n} is {w}") for n in range(count) for w in ("ok", "ok.")])


def dreams(brain):
    return len(brain.journal(all=True, limit=99).dreams)


def test_a_dream_falls_due_on_a_new_day_or_after_ten_writes(brain, days, monkeypatch):
    monkeypatch.delenv("SOMNA_AUTO_DREAM")
    counts = []
    for number in range(12):
        add(brain, f"Fact{number}")
        brain.recall("fact")
        counts.append(dreams(brain))
    assert counts == [1] * 10 + [2] * 2
    days.rest(1)
    brain.dream()  # As from cron, before the day's work.
    add(brain, "Next day")
    assert dreams(brain) == 4
    monkeypatch.setenv("SOMNA_AUTO_DREAM", "0")
    days.work(1)
    assert dreams(brain) == 4


def test_a_dream_that_fails_does_not_cost_the_write(repo, monkeypatch):
    monkeypatch.delenv("SOMNA_AUTO_DREAM")
    monkeypatch.setattr(night, "plan", None)
    notices = []
    with Brain(repo, on_notice=notices.append) as brain:
        assert state_of(brain, add(brain, "Kept")) == "live"
    assert "the tidying after it failed" in notices[-1]


def test_from_cron_in_every_project(brain, repo, home, tmp_path):
    others = {name: make_repo(tmp_path / name) for name in ("second", "gone", "broken")}
    for folder in (repo, *others.values()):
        with Brain(folder) as each:
            fill(each, 1)
    shutil.rmtree(others["gone"])

    def cron():
        command = [SOMNA, "dream", "--all-projects", "--quiet"]
        bare = {"SOMNA_HOME": str(home), "HOME": str(tmp_path), "PATH": ""}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, cwd="/", env=bare, start_new_session=True, **options)

    done = cron()
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert brain.list().total == Cli(others["second"]).json("list")["total"] == 1
    store_file(others["broken"]).write_text("junk")
    fill(brain, 2)
    done = cron()
    assert (done.returncode, "broken" in done.stderr, brain.list().total) == (1, True, 2)


def test_two_dreams_at_once_do_each_thing_once_and_lose_no_write(brain, somna):
    fill(brain)
    with ThreadPoolExecutor(4) as pool:
        dreaming = [pool.submit(somna.json, "dream") for _ in range(2)]
        written = list(pool.map(somna.add, (f"Meanwhile{n}" for n in range(4))))
    taken = [a["key"] for d in dreaming for a in d.result()["actions"] if a["action"] == "merge"]
    assert len(taken) == len(set(taken)) == 150
    assert {state_of(brain, memory_id) for memory_id in written} == {"live"}


def test_others_write_between_a_dreams_turns_and_overtake_its_plan(brain, repo, days, monkeypatch):
    first, second = add(brain, "First"), add(brain, "Second")
    days.work(45)
    monkeypatch.setattr(night, "TURN_SECONDS", 0)
    with Brain(repo) as other, Brain(repo, on_progress=lambda *_: other.confirm([second])) as own:
        assert actions(own) == [("fade", first)]
    assert state_of(brain, second) == "live"


def test_a_dream_that_is_cut_short_is_finished_by_the_next(brain, monkeypatch):
    fill(brain, 3)
    take, calls = steps.take, iter(range(2))
    with monkeypatch.context() as patch:
        patch.setattr(night, "TURN_SECONDS", 0)
        patch.setattr(steps, "take", lambda *given: next(calls) >= 0 and take(*given))
        with pytest.raises(StopIteration):
            brain.dream()
    assert len(brain.journal().dreams[0].actions) == 2
    assert [action for action, *_ in actions(brain)] == ["merge", "theme"]


def test_what_one_copy_confirms_or_undoes_holds_against_anothers_dream(brain, repo, days, tmp_path):
    confirmed, spared = add(brain, "Confirmed"), add(brain, "Spared")
    days.work(45)
    brain.close()
    clone = make_repo(tmp_path / "clone")
    with Brain(clone) as other:
        other.init()
        ours, theirs = (Store(store_file(folder), "project") for folder in (repo, clone))
        with closing(ours), closing(theirs):
            merge(theirs, log.everything(ours.db))
            brain.confirm([confirmed])
            brain.undo(brain.dream().id)
            for number in range(10):  # So that its dream comes later in the log.
                add(other, f"Filler{number}")
            assert {("fade", confirmed), ("fade", spared)} <= set(actions(other))
            merge(ours, log.everything(theirs.db))
    assert (state_of(brain, confirmed), state_of(brain, spared)) == ("live", "live")


def test_the_journal_and_growth_tell_what_happened(brain, somna, days):
    old, gone = add(brain, "The queue is Redis."), add(brain, "Unwanted")
    add(brain, "Unused")
    brain.dream()
    days.work(44)
    brain.confirm([brain.correct(old, "The queue is NATS.").memory.id])
    brain.forget(gone)
    days.work(1)
    dream = somna.json("dream")
    assert dream["stock"] == {"learned": 1, "confirmed": 46, "corrected": 1, "forgotten": 1}
    page = somna("journal").stdout
    assert page.startswith(f"# Dream `{dream['id']}`, 2026-02-15 12:00\n")
    assert "45 working days without a confirmation: retention 0.04, stability 14 days" in page
    assert somna.json("growth")["total"] == dream["stock"] | {"learned": 4, "faded": 1}
    assert somna("growth").stdout.splitlines()[1].split() == ["2025-12-29", "4", "3", "0", "0"]
    assert somna.error("journal", "zzz")["code"] == "not_found"


def test_the_users_store_dreams_too(brain):
    ids = add(brain, "I like tabs.", scope="user"), add(brain, "i like tabs", scope="user")
    dream = brain.dream()
    assert [(action.ids, action.scope) for action in dream.actions] == [(list(ids), "user")]
    assert len(brain.undo(dream.id).undone) == 1


def test_an_automatic_dream_does_not_merge_what_was_just_written(brain, days, monkeypatch):
    monkeypatch.delenv("SOMNA_AUTO_DREAM")
    add(brain, "Deploys go out on Tuesdays")
    days.rest(1)
    copy = add(brain, "deploys go out on Tuesdays.")
    assert state_of(brain, copy) == "live"
    days.work(1)
    assert state_of(brain, copy) == "superseded"


def test_cron_is_told_if_it_looks_in_a_home_without_projects(brain):
    with fails("not_found", "SOMNA_HOME"):
        brain.dream(all_projects=True)


def test_a_dream_everywhere_tells_of_a_store_that_is_gone(repo, tmp_path):
    with Brain(emptied := make_repo(tmp_path / "emptied")) as other:
        fill(other, 1)
    shutil.rmtree(store_file(emptied).parent)
    notices = []
    with Brain(repo, on_notice=notices.append) as brain:
        assert not brain.dream(all_projects=True).failures
    assert [notice.partition(" `")[0] for notice in notices] == [
        f"Skipped {emptied}: Its store is gone."
    ]
    assert not store_file(emptied).exists()
