"""How a memory gets its anchors."""

import pytest

from support import add, anchor_of, edit, fails, files_holding, places, recalled, write

CLIENT = "locks/client.py"
RELEASE = f"{CLIENT}::LockClient.release_bike"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("release_bike retries.", [RELEASE]),
        ("Call `LockClient.release_bike()` once.", [RELEASE]),
        ("`client.release_bike` retries.", [RELEASE]),
        ("LockClient keeps MAX_RETRIES low.", [f"{CLIENT}::LockClient", f"{CLIENT}::MAX_RETRIES"]),
        ("See fares.py.", ["billing/fares.py"]),
        ("Everything in billing/ is audited.", ["billing"]),
        ("`parse_row` in billing/fares.py is naive.", ["billing/fares.py::parse_row"]),
        (
            "`requires-python` in pyproject.toml is firm.",
            ["pyproject.toml::project.requires-python"],
        ),
        ("`parse_row` is naive.", []),
        ("We run the tests and close the ticket.", []),
        ("Use `run` to start.", []),
        ("See https://example.com/locks/client.py", []),
        ("Like so:\n```\nrelease_bike(x)\n```", []),
        ("The bundle is dist/app.py", []),
    ],
)
def test_names_become_anchors_only_beyond_doubt(brain, repo, text, expected):
    write(repo, "dist/app.py", "x = 1")
    assert places(brain.remember(text).memory) == expected


def test_the_users_memories_belong_to_no_code(brain):
    assert brain.remember("release_bike retries.", scope="user").memory.anchors == []
    with fails("refused", "your own store"):
        brain.remember("x", scope="user", anchors=[CLIENT])


@pytest.mark.parametrize(
    "given", [RELEASE, f"{CLIENT}::release_bike", f"./{CLIENT}:10", "LockClient.release_bike"]
)
def test_a_place_can_be_given_in_several_ways(brain, given):
    assert places(brain.remember("It retries.", anchors=[given]).memory) == [RELEASE]


def test_a_path_may_be_given_from_the_current_folder(somna, repo):
    done = somna.json("-C", "locks", "remember", "x", "--anchor", "client.py::release_bike")
    assert done["memory"]["anchors"][0]["path"] == CLIENT


@pytest.mark.parametrize(
    ("given", "code", "advice"),
    [
        (f"{CLIENT}::relase_bike", "not_found", RELEASE),
        ("locks/clent.py", "not_found", CLIENT),
        ("billing/fares.py::release_bike", "not_found", RELEASE),
        ("parse_row", "ambiguous", "billing/importer.py::parse_row"),
        ("deploy/app.conf::workers", "not_found", "Anchor the path alone"),
        ("../elsewhere.py", "refused", "outside the project"),
        ("escape/file.py", "refused", "outside the project"),
        (f"{CLIENT}:999", "not_found", "no line 999"),
        (f"{CLIENT}:3-9", "invalid_params", "one line"),
        ("::run", "invalid_params", "needs a path"),
    ],
)
def test_a_place_that_cannot_be_found_is_refused_with_advice(brain, repo, given, code, advice):
    (repo / "escape").symlink_to(repo.parent)
    with fails(code, advice):
        brain.remember("x", anchors=[given])
    assert brain.list().total == 0


def test_a_correction_takes_its_anchors_anew(brain, repo):
    old = add(brain, "`MAX_RETRIES` is 3.", anchors=["pyproject.toml"])
    edit(repo, CLIENT, "= 3", "= 5")
    new = brain.correct(old, "We try five times.").memory
    assert sorted(places(new)) == [f"{CLIENT}::MAX_RETRIES", "pyproject.toml"]
    assert not new.stale
    assert brain.check().memories == []
    newer = brain.correct(new.id, "release_bike decides how often to try.").memory
    assert sorted(places(newer)) == [RELEASE, "pyproject.toml"]


def test_saying_it_again_neither_verifies_nor_anchors_again(brain, repo):
    memory_id = add(brain, "`MAX_RETRIES` is 3.")
    edit(repo, CLIENT, "= 3", "= 5")
    assert brain.remember("`MAX_RETRIES` is 3.").memory.stale
    brain.unanchor(memory_id, ["MAX_RETRIES"])
    assert brain.remember("`MAX_RETRIES` is 3.").memory.anchors == []


def test_a_secret_in_the_code_reaches_no_store_and_no_reason(brain, repo, tmp_path):
    first, second = ("ghp_" + letters * 9 for letters in ("a1B2", "c3D4"))
    write(repo, "auth.py", f"def sign_in():\n    return connect('{first}')\n")
    memory_id = add(brain, "`sign_in` connects.")
    edit(repo, "auth.py", first, second)
    anchor = anchor_of(brain, memory_id)
    assert anchor.state == "changed"
    assert "ghp_" not in repr(anchor)
    brain.verify([memory_id])
    assert files_holding(tmp_path, "ghp_") == [repo / "auth.py"]


def test_purge_erases_the_snippet(brain, repo):
    memory_id = add(brain, "`report_battery` is slow.")
    assert files_holding(repo / ".git" / "somna", "millivolts")
    brain.purge(memory_id)
    assert not files_holding(repo / ".git" / "somna", "millivolts")


def test_a_question_that_names_a_symbol_finds_its_memories_and_their_neighbours(brain):
    texts = ["It gives up silently.", "Readings lag by an hour.", "Members pay less."]
    for text, symbol in zip(texts, ["release_bike", "report_battery", "compute_fare"], strict=True):
        add(brain, text, anchors=[symbol])
    direct, sibling = brain.recall("release_bike", explain=True).hits
    assert [direct.memory.text, sibling.memory.text] == texts[:2]
    assert [(hop.via, hop.entity) for hop in sibling.explanation.path] == [("code", "LockClient")]


def test_a_question_may_use_a_symbols_new_name(brain, repo):
    add(brain, "`compute_fare` caps a ride.")
    edit(repo, "billing/fares.py", "compute_fare", "quote_trip")
    assert recalled(brain, "quote_trip") == ["`compute_fare` caps a ride."]


@pytest.mark.parametrize(
    ("file", "content", "name", "symbol"),
    [
        ("a.ts", "const retryPolicy = { attempts: 3 }", "retryPolicy.attempts", "retryPolicy"),
        ("a.rs", "enum Fault { Overdrawn }", "Fault::Overdrawn", "Fault.Overdrawn"),
        ("a.rs", "enum Fault { BadRow(BadRow) }\nstruct BadRow;", "BadRow", "BadRow"),
        ("a.go", "package a\ntype Shop struct { IsOpen bool }", "IsOpen", "Shop.IsOpen"),
        ("a_test.go", "package a\ntype row struct { wantErr bool }", "wantErr", None),
        ("a.c", "static struct { int hit_count; } stats;", "hit_count", None),
        ("a.rs", "fn round_fee() {}", "crate::round_fee", "round_fee"),
        ("a.go", "package api\nfunc parseToken() {}", "api.parseToken", "parseToken"),
        ("a.go", "package api\nfunc parseToken() {}", "jwt.parseToken", None),
        ("a.go", "package a\nfunc (s *Shop) Sell() {}", "(*Shop).Sell", "Shop.Sell"),
        ("a.rb", "def locked_out?\nend", "locked_out?", "locked_out?"),
        ("tests/a.py", "def test_x():\n  def make_app(): ...", "make_app", None),
        ("tests/a.py", "def test_x():\n  class LockClient: ...", "LockClient", "LockClient"),
    ],
)
def test_qualified_and_local_names(brain, repo, file, content, name, symbol):
    write(repo, file, content)
    anchors = brain.remember(f"Mind `{name}`.").memory.anchors
    assert [anchor.symbol for anchor in anchors] == ([symbol] if symbol else [])
