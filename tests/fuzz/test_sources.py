"""No source file takes Somna down. What could crash a grammar runs in a process of its own."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest

from somna.code import limits, listing, scanning, source
from somna.code.source import Source
from support import SOMNA, add, anchor_of, commit, fails, places, write

SOUND = {
    "a.yml": "port: 80\n",
    "a.json": '{"port": 80}\n',
    "a.py": "port = 80\n",
    "a.js": "let port = 80\n",
    "a.c": "int port = 80;\n",
    "a.kt": "val port = 80\n",
    "a.rb": "def port() 80 end\n",
}
# What follows the sound text, and the reason that it is not parsed.
PAST = {
    "stairs": ("a.yml", "".join(f"{' ' * n}k:\n" for n in range(260)), "120 levels"),
    "dashes": ("a.yml", "k:\n" + "- " * 260 + "a\n", "120 levels"),
    "blocks": ("a.py", "".join(f"{' ' * n}if 'a':\n" for n in range(600)), "120 levels"),
    "long marker": ("a.rb", f"x = <<{'A' * 1019}\n", "open heredoc"),
    "many markers": ("a.rb", "f(" + "<<ABCDEFG," * 400 + ")\n", "open heredoc"),
    "strings": ("a.rb", '"#{' * 203 + "<<ABCD\n", "nested 50 deep"),
    "brackets": ("a.js", "(" * 50_000 + "1" + ")" * 50_000, "nested more than 1,000 deep"),
    "unclosed": ("a.c", "int a = " + "(" * 50_000, "1,000 brackets"),
    "long key": ("a.json", json.dumps({"k" * 20_000: dict.fromkeys(range(2000))}), "20 MB"),
    "table": ("a.c", "int t[] = {" + "1," * 3_500_000 + "};", "larger than 4 MB"),
    "unread": ("a.c", " " * 9_000_000, "larger than 8 MB"),
}


def capped(*command, folder=None, seconds=120):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))

    return subprocess.run(
        command, cwd=folder, preexec_fn=cap, capture_output=True, text=True, check=False
    )


def test_damaged_files_of_every_language():
    wanted = os.environ.get("EXAMPLES")
    seed, count = (os.urandom(4).hex(), int(wanted)) if wanted else ("0", 6)
    script = Path(__file__).with_name("sources.py")
    done = capped(sys.executable, script, seed, str(count), seconds=20 * count)
    assert done.returncode == 0, done.stdout[-100:] + done.stderr
    assert done.stdout.endswith(f"yaml {count - 1}\n")


def test_past_a_limit_an_anchor_is_unknown_and_a_new_one_is_by_file(brain, repo):
    paths = {f"s{n}/{case[0]}": case for n, case in enumerate(PAST.values())}
    for path, (name, _, _) in paths.items():
        write(repo, path, SOUND[name])
    ids = {
        path: add(brain, f"Service {path[:-3]} listens", anchors=[f"{path}::port"])
        for path in paths
    }
    for path, (name, more, _) in paths.items():
        write(repo, path, SOUND[name] + more)
    commit(repo)
    assert capped(SOMNA, "check", "--strict", folder=repo).returncode == 0
    assert capped(SOMNA, "index", folder=repo).returncode == 0
    assert len(brain.affected("HEAD~1..HEAD").memories) == len(paths)
    for path, (_, _, reason) in paths.items():
        anchor = anchor_of(brain, ids[path])
        assert anchor.state == "unknown"
        assert reason in anchor.reason
        with fails("too_large", f"{reason}.*Anchor the path alone"):
            brain.remember("It is open", anchors=[f"{path}::port"])
    assert places(brain.remember("It is open", anchors=["s0/a.yml:1"]).memory) == ["s0/a.yml"]
    assert places(brain.remember("`s0/a.yml::port` is public").memory) == ["s0/a.yml"]


def test_heredocs_that_fill_the_scanners_of_bash_and_php(repo):
    for n in range(1005, 1022):
        write(repo, f"{n}.sh", f"cat <<{'A' * n}\n")
        write(repo, f"{n}.php", f"<?php $a = <<<{'A' * n}\n")
    assert capped(SOMNA, "index", folder=repo).returncode == 0


def test_an_annotation_on_kotlins_unended_last_line(repo):
    write(repo, "a.kt", "class Cart\n@Inject")
    done = capped(
        SOMNA, "remember", "It is small", "--anchor", "a.kt::Cart", folder=repo, seconds=30
    )
    assert "a.kt::Cart" in done.stdout


@pytest.mark.parametrize(
    ("limit", "name", "text", "reason"),
    [
        ("MOST_NODES", "a.c", "int t[] = {" + "1," * 6000 + "};", "10,000 syntax nodes"),
        ("MOST_STEPS", "b.c", "int t[] = {" + "1," * 6000 + "};", "10,000 steps"),
        ("MOST_STEPS", "a.swift", "/*" * 1000, "10,000 steps"),  # Each reads on to the end.
    ],
    ids=["nodes", "operations", "reading"],
)
def test_work_is_counted(monkeypatch, limit, name, text, reason):
    monkeypatch.setattr(limits, limit, 10_000)
    source = Source(name, text.encode())
    assert reason in source.obstacle
    assert not source.is_out_of_time


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rb", 'x = <<~SQL\n  #{a}\n  SQL\nlist << "#{b}"\n' * 300),
        ("a.yml", "a: |\n" + "".join(f"  {' ' * 3 * n}b\n" for n in range(90))),
        ("a.py", "a = " + "'b' + " * 900 + "c\n"),
    ],
    ids=["ruby", "yaml", "python"],
)
def test_much_of_an_ordinary_thing_is_within_the_limits(name, text):
    assert Source(name, text.encode()).outline.errors == 0


def test_what_the_clock_cut_short_is_not_kept(brain, repo, monkeypatch):
    text = "# Once it was 8080.\nport = 80\n" + "other = [1, 2]\n" * 50
    write(repo, "a.py", text)
    before = add(brain, "It is open", anchors=["a.py::port"])
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SECONDS", -1)
        write(repo, "a.py", f"{text}\n")
        assert "seconds to parse" in anchor_of(brain, before).reason
        during = add(brain, "The port was 8080", anchors=["a.py"])
        [[scan]] = scanning.scan(repo, {"a.py": 0})
        assert (scan.digest, scan.is_unfinished) == (None, True)
    write(repo, "a.py", f"{text}\n\n")
    assert [anchor_of(brain, each).state for each in (before, during)] == ["fresh", "fresh"]


def test_the_index_tries_a_file_that_the_clock_cut_short_again_the_next_day(
    brain, repo, monkeypatch
):
    add(brain, "Alpha.")
    write(repo, "slow.py", "tardy = 1\n" * 50)
    monkeypatch.setattr(listing, "SETTLED_SECONDS", -1)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SECONDS", -1)
        assert brain.index().symbols == 0
    source._recent.clear()
    assert brain.index().parsed == 0
    monkeypatch.setattr(time, "strftime", lambda spelling: " tomorrow")
    assert brain.index().symbols == 1


def test_a_file_that_kills_a_worker_is_left_out(repo, tmp_path, monkeypatch):
    killer = "import os, sys\nsys.addaudithook(lambda e, a: 'fatal' in str(a[:1]) and os._exit(9))"
    write(
        tmp_path, "site/sitecustomize.py", killer.replace("'fatal'", "e == 'open' and 'fatal.py'")
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setattr(scanning, "_cores", lambda: 2)
    paths = ["fatal.py", *(f"{n}.py" for n in range(scanning.BATCH_FILES))]
    for path in paths:
        write(repo, path, SOUND["a.py"])
    monkeypatch.setattr(scanning, "BYTES_WORTH_A_WORKER", 1)
    batches = scanning.scan(repo, dict.fromkeys(paths, 1))
    found = {s.path: s.symbols for batch in batches for s in batch}
    assert found == {path: ["port"] for path in paths} | {"fatal.py": []}
