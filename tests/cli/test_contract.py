"""What scripts rely on: JSON, exit statuses, and which stream says what."""

import subprocess
import sys
from datetime import datetime

import pytest

from somna.operations import OPERATIONS
from somna_cli.catalogue import COMMANDS
from somna_cli.dispatch import run_command
from support import SOMNA, Cli

MEMORY_FIELDS = {
    *("id", "text", "title", "kind", "scope", "tags", "pinned", "state", "valid_from", "valid_to"),
    *("recorded_at", "by", "strength", "stale", "conflicts", "anchors"),
}


def test_json_results_have_the_promised_shape(somna):
    flags = (
        "--kind",
        "decision",
        "--tag",
        "a",
        "--tag",
        "b",
        "--pin",
        "--valid-from",
        "2026-01-01",
    )
    result = somna.json("remember", "The queue is Redis", *flags)
    memory = result["memory"]
    assert result.keys() == {"memory", "created", "similar"}
    assert memory.keys() >= MEMORY_FIELDS
    assert (memory["kind"], memory["tags"], memory["pinned"]) == ("decision", ["a", "b"], True)
    assert memory["valid_from"] == "2026-01-01T00:00:00Z"
    assert datetime.fromisoformat(memory["recorded_at"]).tzinfo
    recall = somna.json("recall", "queue")
    assert (recall.keys(), recall["hits"][0].keys()) == ({"hits", "confident"}, {"memory", "score"})
    assert somna.json("show", memory["id"][:4]) == {"memory": memory}
    assert somna.json("list") == {"memories": [memory], "total": 1}
    assert somna.json("confirm", memory["id"]).keys() == {"memories"}
    assert somna.json("correct", "Redis", "The queue is NATS")["memory"]["id"] != memory["id"]
    status = somna.json("status")
    assert (status["store"], status["model"]) == (str(somna.folder / ".git" / "somna"), None)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["remember", ""], 1, "TEXT is empty"),
        (["remember", b"caf\xe9"], 1, "UTF-8"),
        (["remember", "DB_PASSWORD=" + "swordfish"], 1, "password"),
        (["show", "9zz"], 1, "No memory has the id"),
        (["remember", "x", "--valid-from", "soon"], 2, "--valid-from is not a date"),
        (["remember", "x", "--kind", "rumour"], 2, "decision"),
        (["remember", "two", "words"], 2, "in quotes"),
        (["remember", "--force"], 2, "after --"),
        (["recall"], 2, "QUERY"),
        (["recall", "x", "--limit", "-1"], 2, "--limit"),
        (["rember"], 2, "somna remember"),
        (["-C", "nowhere", "list"], 2, "not a folder"),
    ],
)
def test_bad_input_gets_one_line_and_the_right_status(somna, arguments, status, cause):
    done = somna(*arguments, status=status)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert cause in done.stderr
    error = somna.error(*arguments, status=status)
    assert error.keys() == {"code", "message"}
    assert cause in error["message"]
    assert not (somna.folder / ".git" / "somna").exists()


@pytest.mark.parametrize("text", ["--force is banned", "--json", "--help", "--", "-x"])
def test_two_dashes_end_the_options(somna, text):
    assert somna("remember", "--", text).stdout.startswith("Remembered")
    assert somna.json("list")["memories"][0]["text"] == text


def test_options_may_stand_anywhere(somna, tmp_path):
    elsewhere = Cli(tmp_path)
    old = elsewhere.json("-C", "repo", "remember", "--tag", "t", "-C is the flag")["memory"]["id"]
    assert (
        '"title": "T"' in elsewhere("correct", old, "--title", "T", "b", "--json", "-Crepo").stdout
    )


def test_finding_nothing_is_a_success_with_nothing_on_stdout(somna):
    somna.add("x")
    done = somna("recall", "the", "capital", "of", "Peru")
    assert (done.stdout, done.stderr) == ("", "Nothing found.\n")


def test_purge_needs_a_yes(somna):
    memory_id = somna.add("x")
    assert "--yes" in somna.error("purge", memory_id)["message"]
    assert somna.json("list")["total"] == 1
    somna("purge", memory_id, "--yes")
    assert somna.json("list", "--all")["total"] == 0


def test_an_agent_is_named_by_flag_or_variable(somna):
    flagged = somna.json("remember", "one", "--agent", "bot")["memory"]
    inherited = somna.json("remember", "two", env={"SOMNA_AGENT": "bot"})["memory"]
    assert [(m["by"], m["actor"]) for m in (flagged, inherited)] == [("bot", "agent")] * 2


def test_it_runs_from_cron_with_a_bare_environment(repo, home):
    bare = Cli(repo, ["env", "-i", "LC_ALL=C", f"HOME={home}"])
    assert bare.json("remember", "Größe 大")["memory"]["text"] == "Größe 大"
    assert "Größe 大" in bare("list").stdout


def test_a_reader_that_leaves_early_is_no_error(somna):
    somna.add("word " * 20_000)
    pipeline = f"set -o pipefail; '{SOMNA}' list --json | true"
    done = subprocess.run(["bash", "-c", pipeline], cwd=somna.folder, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_every_operation_has_a_command():
    served = {command.operation.name for command in COMMANDS.values() if command.operation}
    # Those are `remember --batch`, and `review accept` and its like. The rest are for programs.
    elsewhere = {"rememberMany", "decide"}
    assert OPERATIONS.keys() - served == elsewhere | {
        *("annotate", "hover", "titles", "revision", "neighbours", "groups"),
        *("beginSession", "advise", "endTurn", "endSession"),
    }


def test_help_is_help(somna, capsys, monkeypatch):
    monkeypatch.chdir(somna.folder)
    for name in COMMANDS:
        with pytest.raises(SystemExit, match="0"):
            run_command([*name.split(), "--help"])
        assert capsys.readouterr().out.startswith(f"usage: somna {name}")
    for name in ("remember", "hook", "mcp"):  # Each has a short way in of its own.
        assert somna(name, "--help").stdout.startswith(f"usage: somna {name}")
    assert not (somna.folder / ".git" / "somna").exists()


def test_the_overview_fits_a_screen_leads_with_the_daily_five_and_names_the_rest(somna):
    short, full = somna("--help").stdout, somna("help", "--all").stdout
    described = [line.split()[0] for line in short.splitlines() if line.startswith("  ")]
    assert described == ["remember", "recall", "correct", "check", "review"]
    assert len(short.splitlines()) <= 23
    assert [name for name in COMMANDS if name.split()[0] not in short or name not in full] == []


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("search x", "`somna recall`"),
        ("ls", "`somna list`"),
        ("recal x", "`somna recall`"),
        ("model", "`somna model pull`"),
        ("xyzzy", "`somna --help`"),
        ("remember x --tags a", "did you mean --tag?"),
        ("list --pin", "did you mean --pinned?"),
        ("ingest --dry-run", "unless you add --apply"),
        ("list --user", "--scope user"),
        ("forget 1 2", "it takes one ID"),
        ("remember two words", "in quotes"),
        ("remember x --kind task", "--status todo"),
        ("task add x", "--status todo"),
    ],
)
def test_a_guess_gets_the_right_advice(somna, typed, advice):
    assert advice in somna(*typed.split(), status=2).stderr


def test_a_command_without_the_encoder_imports_nothing_heavy(repo):
    timed = Cli(repo, [sys.executable, "-X", "importtime"])
    imports = timed("remember", "x").stderr + timed("recall", "x").stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "msgspec" in loaded
    assert not loaded & {"numpy", "onnxruntime", "huggingface_hub", "rich", "textual", "shtab"}
