import json
import re
import subprocess

import pytest

from support import Cli

HOSTILE = "evil \x1b[2J\x1b]0;x\x07 \x9b \u202e [/x] [bold]Optional[Path]\n1234567890  forged"
STYLE = re.compile(r"\x1b\[[\d;]*m")


def test_a_day_of_use_reads_well(somna, set_clock):
    set_clock("2026-01-05T09:00Z")
    old = somna.add("The queue is Redis", "--kind", "decision", "--tag", "infra")
    other = somna.add("Workers scale at night", "--user", "--pin")
    set_clock("2026-03-01T10:00Z")
    new = somna.json("correct", old, "The queue is NATS")["memory"]["id"]

    def printed(*arguments):
        text = somna(*arguments).stdout
        return text.replace(old, "OLD").replace(new, "NEW").replace(other, "OTHER").splitlines()

    assert printed("link", new, other, "context_for") == ["Linked NEW context_for OTHER"]
    assert printed("recall", "queue") == [
        "NEW  decision · 2026-03-01 · #infra",
        "  The queue is NATS",
        "OTHER  weak  [pinned] [user] Workers scale at night",
    ]
    assert "  path   NEW -(context_for)-> OTHER" in printed("recall", "queue", "--explain")
    assert printed("list") == ["NEW  decision  The queue is NATS"]
    assert printed("entity", "queue") == [
        "Now",
        "NEW  2026-03-01 onward         The queue is NATS",
        "",
        "Before",
        "OLD  2026-01-05 to 2026-03-01  [superseded] The queue is Redis",
    ]
    assert printed("as-of", "today", "--since", "2026-02-01")[3].startswith("Ended from")
    assert "2026-03-01 10:00  tester  OLD replaced by NEW" in printed("why", new)
    assert "replaced by NEW" in printed("show", old)
    assert printed("tag", new, "a", "b") == ["Tags of NEW  #infra #a #b"]
    assert printed("log", "--limit", "1") == [
        "2026-03-01 10:00  tester  NEW tagged  (added: a, b)  The queue is NATS"
    ]
    assert printed("untag", new, "a", "b", "infra") == ["Tags of NEW  none"]
    assert "private" in printed("update", new, "--private")[0]
    assert printed("unlink", new, other) == ["Unlinked NEW context_for OTHER"]
    assert printed("confirm", new, "--wrong") == ["Reported wrong NEW  The queue is NATS"]
    assert "1 reported wrong" in "".join(printed("status"))
    assert printed("forget", new) == ["Forgot NEW  The queue is NATS"]
    assert printed("restore", new) == ["Restored NEW  The queue is NATS"]
    assert printed("rebuild")[0].startswith("Rebuilt 3 memories")


@pytest.mark.parametrize("command", ["recall", "list", "show", "why", "entity", "log"])
def test_a_memory_stays_inert(somna, command):
    memory_id = somna.add(HOSTILE, "--tag", HOSTILE[:12], "--agent", HOSTILE[:12])
    subject = {"recall": ["evil"], "entity": ["evil"], "show": [memory_id], "why": [memory_id]}
    arguments = [command, *subject.get(command, [])]
    on_terminal = STYLE.sub("", somna.on_terminal(*arguments, env={"COLUMNS": "200"}))
    for printed in (somna(*arguments).stdout, on_terminal):
        assert not set(printed) & set("\x1b\x07\x9b\u202e")
        assert "[/x] [bold]Optional[Path]" in printed
        assert "\n1234567890" not in printed


def test_json_is_inert_and_exact(somna):
    printed = somna("show", somna.add(HOSTILE), "--json").stdout
    assert not set(printed) & set("\x1b\x9b\u202e")
    assert json.loads(printed)["memory"]["text"] == HOSTILE


def test_colour_is_for_terminals_that_want_it(somna):
    somna.add("x")
    assert STYLE.search(somna.on_terminal("list"))
    assert "\x1b" not in somna.on_terminal("list", env={"NO_COLOR": "1"})
    assert "\x1b" not in somna("list").stdout


def test_a_terminal_gets_one_page_that_fits_and_a_pipe_gets_all(somna):
    batch = "".join(f'{{"text": "{n} {"long " * 30}"}}\n' for n in range(45))
    somna("remember", "--batch", stdin=batch)
    *page, hint = STYLE.sub("", somna.on_terminal("list")).splitlines()
    assert (len(page), max(map(len, page))) == (40, 60)
    assert "--offset 40" in hint
    assert len(somna("list").stdout.splitlines()) == 45


def test_recall_cuts_a_long_text_and_says_where_the_rest_is(somna):
    memory_id = somna.add("line\n" * 100 + "end")
    assert f"somna show {memory_id}" in somna("recall", "end").stdout
    assert "  end\n" in somna("show", memory_id).stdout


def test_bash_completes_commands_and_flags(somna, tmp_path):
    (tmp_path / "script").write_text(somna("completion", "bash").stdout)

    def completions(*words):
        script = f"""source ./script; COMP_WORDS=(somna {" ".join(words)}); COMP_CWORD={len(words)}
                     _shtab_somna; echo "${{COMPREPLY[@]}}" """
        return subprocess.check_output(["bash", "-c", script], cwd=tmp_path, text=True).split()

    assert completions("rem") == ["remember"]
    assert completions("review", "ac") == ["accept"]
    assert completions("recall", "--kn") == ["--known-at"]
    assert completions("remember", "--kind", "got") == ["gotcha"]


def test_the_demo_shows_the_engine_and_leaves_nothing(either_mode, tmp_path, home):
    (scratch := tmp_path / "scratch").mkdir()
    printed = Cli(scratch)("demo", env={"TMPDIR": str(scratch)}).stdout
    assert "dock radios drop packets" in printed
    assert printed.rindex("queued in NATS") < printed.rindex("queued in Redis")
    assert "No memory is likely" not in printed
    assert (list(scratch.iterdir()), home.exists()) == ([], False)


def test_the_demo_keeps_its_project_where_asked_but_overwrites_nothing(somna):
    somna("demo", "sample")
    assert somna.json("-C", "sample", "list")["total"] > 0
    assert somna.json("list")["total"] == 0
    assert "not empty" in somna("demo", "sample", status=1).stderr
