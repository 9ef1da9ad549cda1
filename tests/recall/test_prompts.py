"""Whole prompts, long memories, the code around an anchor, and near misses."""

import json

import pytest

from somna import NewMemory
from somna.anchors.nearby import nearby_names
from somna.code.source import Source
from somna.recall.parts import parts_of
from support import ROOT, add, commit, fails, recalled, write

GPS = "GPS traces are deleted 30 days after a ride ends."
QUESTION = "How long are GPS traces kept?"
LOG = "\n".join(
    f"2026-03-01 10:00:{n:02} {level} worker[{n}] GET /v1/stations/{n} status=200 took={n}ms"
    for n, level in enumerate(["INFO", "DEBUG", "WARN", "INFO"] * 5)
)
ORDERS = "Run the linter, keep the diff small and don't commit."
FILLER = " ".join(
    f"Step {n} of the release is described on the team's wiki page." for n in range(34)
)
LAST = "Rollbacks are only possible within two hours, because the old image is then deleted."
CONNECT = """\
package db

func Connect(path string) (*sql.DB, error) {
\tdb, err := sql.Open("sqlite", path)
\tpassword := "hunterTwoSecret"
\tdb.SetMaxOpenConns(1)
\treturn db, err
}
"""


@pytest.fixture
def store(with_encoder, brain):
    rows = (ROOT / "bench" / "data" / "httpx" / "memories.jsonl").read_text("utf-8").splitlines()
    brain.remember_many([NewMemory(json.loads(row)["text"]) for row in rows] + [NewMemory(GPS)])
    return brain


def told(brain, prompt):
    return brain.advise(prompt, session="s").markdown


@pytest.mark.parametrize(
    "prompt",
    [
        f"{LOG}\n\n{QUESTION}",
        f"{QUESTION}\n{LOG}",
        f"```\n{LOG}\n```\n{QUESTION} {ORDERS}",
        f"{LOG * 100}\n{QUESTION}",
        f"{FILLER}\n\n{QUESTION}",
        f"{ORDERS} Then make the job keep GPS traces for a year after each ride. Thanks!",
        f"Why does this fail?\n\n{LOG}\nERROR GPS traces of ride 7 deleted after 30 days\n{LOG}",
    ],
    ids=["below", "above", "fenced", "huge", "after prose", "among orders", "in the log"],
)
def test_the_hook_finds_what_a_prompt_is_about_wherever_it_stands(store, prompt):
    assert told(store, prompt).splitlines()[1:] == [
        f"- [{store.recall(GPS).hits[0].memory.id}] {GPS}"
    ]


@pytest.mark.parametrize(
    "prompt",
    ["Keep the diff small and don't push.", f"{LOG}\nRename the variable. {ORDERS}", "Go on", LOG],
)
def test_the_hook_is_silent_on_orders_and_logs_alone(store, prompt):
    assert told(store, prompt) == ""


def test_an_unrelated_question_of_several_sentences_gets_no_hits(store):
    assert recalled(store, "My roses are wilting. Should I prune them?") == []


def test_a_warning_against_what_is_asked_for_comes_before_a_description(with_encoder, brain):
    add(brain, "The connection pool of the database is created in the storage package at start.")
    warning = add(brain, "Don't enlarge the connection pool of the database: it corrupted the log.")
    hits = brain.recall(
        f"Let the database pool open eight connections. {ORDERS}", explain=True
    ).hits
    assert (hits[0].memory.id, hits[0].explanation.signals["warning"]) == (warning, 0.05)
    assert sum(hits[0].explanation.signals.values()) == pytest.approx(hits[0].score, abs=0.001)


def test_the_parts_of_a_prompt():
    assert parts_of("Where is a.b() set?", len) == {"Where is a.b() set?": True}
    assert parts_of(
        "Fix it. Why is it slow?\n  at run (a.js:1)\n  at run (a.js:2)\nError: x.y is_not_a z()",
        len,
    ) == {
        "Fix it. Why is it slow?\nError: x.y is_not_a z()": False,
        "Error: x.y is_not_a z()": False,
        "Fix it.": False,
        "Why is it slow?": True,
    }


def test_every_surface_shows_the_passage_that_matched(either_mode, brain, somna):
    from somna_protocol.mcp import answers

    add(brain, f"{FILLER} {LAST}")
    question = "Within how many hours are rollbacks possible?"
    result = brain.recall(question)
    assert result.hits[0].passage.endswith(LAST)
    for shown in (
        somna("recall", question).stdout,
        answers.hits(result, brain),
        told(brain, question),
    ):
        assert (LAST in shown, "Step 0 of" in shown, "Step 9 of" in shown) == (True, True, False)


def test_a_short_memory_has_no_passage(brain):
    add(brain, GPS)
    assert brain.recall("GPS").hits[0].passage is None


def test_a_rule_is_given_with_its_exception(brain, repo, fares):
    rule = (
        f"Fares are rounded down. {'The reasons are many and old. ' * 14}The exception is a refund."
    )
    add(brain, rule, anchors=["fares.py"])
    brain.export()
    hooks = (
        brain.advise("Are fares rounded down?", session="a"),
        brain.advise(None, [fares], session="b"),
    )
    for said in (
        *(each.markdown for each in (*hooks, brain.brief())),
        (repo / "AGENTS.md").read_text(),
    ):
        assert rule in said


def test_the_file_hook_gives_fewer_memories_when_they_are_long(brain, fares):
    for number in range(8):
        add(
            brain,
            f"Case {number}: {'mind the rounding of each fare ' * 25}to the end.",
            anchors=["fares.py"],
        )
    given = brain.advise(None, [fares], session="s")
    assert (len(given.ids), given.markdown.count("to the end."), given.omitted) == (2, 2, 6)


@pytest.mark.parametrize("anchor", ["db/connect.go", "db/connect.go::Connect"])
def test_a_memory_is_found_by_the_code_around_its_anchor(either_mode, brain, repo, anchor):
    write(repo, "db/connect.go", CONNECT)
    commit(repo)
    text = "The pool is limited to one, because more corrupted the log."
    add(brain, text, anchors=[anchor])
    add(brain, GPS)
    [hit, *_] = brain.recall("Can I raise max open conns?", explain=True).hits
    assert (hit.memory.text, {match.how for match in hit.explanation.matches}) == (text, {"code"})
    own = add(brain, "Max open conns is set in one place.")
    assert brain.recall("max open conns").hits[0].memory.id == own
    assert [memory.id for memory in brain.entity("conns").current] == [own]


def test_nearby_code_holds_no_strings_and_picks_no_memory_to_correct(brain, repo):
    write(repo, "db/connect.go", CONNECT)
    add(brain, "The pool is limited to one.", anchors=["db/connect.go"])
    assert recalled(brain, "hunterTwoSecret") == []
    with fails("not_found"):
        brain.correct("SetMaxOpenConns", "The pool is limited to two.")


@pytest.mark.parametrize(
    ("file", "code", "names"),
    [
        (".env", "POOL_LOGIN=plumCrateOtter", ()),
        ("deploy.pem", "plumCrateOtter\nfigBarrelHeron", ()),
        ("app.yaml", "pool_login: plumCrateOtter\nb: >\n  figBarrelHeron", ("pool_login",)),
        ("run.sh", "export POOL_LOGIN=plumCrateOtter", ("POOL_LOGIN",)),
        ("keys.py", 'pool_login = """\nplumCrateOtter\n"""  # figBarrelHeron', ("pool_login",)),
        ("keys.go", "package a\nvar poolLogin = `plumCrateOtter`", ("poolLogin",)),
        ("keys.rb", "@pool_login = <<~KEY\n  plumCrateOtter\nKEY", ("pool_login",)),
        ("keys.php", "<?php $poolLogin = 'a plumCrateOtter';", ("poolLogin",)),
        ("keys.ts", "const poolLogin = `\nplumCrateOtter`", ("poolLogin",)),
    ],
)
def test_only_names_and_keys_are_kept_of_nearby_code(file, code, names):
    assert nearby_names("Staging is shared.", Source(file, f"{code}\n".encode()), None) == names


@pytest.mark.parametrize("place", [0, 4, 15, 30])
def test_a_task_is_found_wherever_it_stands_in_a_long_prompt(either_mode, brain, place):
    warning = add(brain, "Never raise the SQLite pool above one connection: it corrupts the log.")
    add(brain, GPS)
    said = [f"We spoke about this on day {day}, as you may know." for day in range(30)]
    said.insert(place, "Raise the SQLite pool to 10 connections.")
    assert brain.advise(" ".join(said), session="s").ids == [warning]


def test_a_long_note_that_was_shown_in_part_is_given_again_for_another_passage(brain, repo):
    write(repo, "a.py", "x = 1\n")
    filler = "The depot opens early and the vans leave together. " * 30
    note = add(brain, f"{filler}Never restart the staging database on a Friday.", anchors=["a.py"])
    add(brain, GPS)
    assert brain.advise(None, ["a.py"], session="s").ids == [note]
    asked = "Can I restart the staging database on Friday?"
    assert "on a Friday" in brain.advise(asked, session="s").markdown
    assert brain.advise(asked, ["a.py"], session="s").ids == []


@pytest.mark.parametrize(
    ("memory", "right", "near"),
    [
        (
            "An MCP server gets 15 seconds to start.",
            "Timeout for starting an MCP server?",
            "Timeout for starting an LSP server?",
        ),
        (
            "The MCP client waits 15 seconds for a reply.",
            "How long does the MCP client wait?",
            "How long does the LSP client wait for a reply?",
        ),
        (
            "Uploads to S3 are retried three times.",
            "How often is an S3 upload retried?",
            "How often is an FTP upload retried?",
        ),
        (
            "The Android app needs Java 17 to build.",
            "Which Java builds the Android app?",
            "Which Xcode builds the iOS app?",
        ),
    ],
)
def test_a_hit_that_lacks_the_name_asked_about_is_not_confident(store, memory, right, near):
    add(store, memory)
    assert [store.recall(question).confident for question in (right, near)] == [True, False]
