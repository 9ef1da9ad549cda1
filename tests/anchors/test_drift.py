"""What becomes of an anchor as its code changes."""

import subprocess
import sys

import pytest

from somna import Brain
from somna.code import outline
from support import add, anchor_of, commit, edit, git, unprivileged, write

CLIENT = "locks/client.py"
FARES = "billing/fares.py"


def test_rename_move_reformat_change_and_revert(brain, repo):
    memory_id = add(brain, "`compute_fare` caps a ride at 1500 cents.")

    def seen():
        anchor = anchor_of(brain, memory_id)
        return anchor.state, anchor.path, anchor.symbol

    edit(repo, FARES, "compute_fare", "price_ride")
    assert seen() == ("moved", FARES, "price_ride")
    git(repo, "mv", FARES, "locks/pricing.py")
    followed = ("moved", "locks/pricing.py", "price_ride")
    assert seen() == followed
    narrow = [sys.executable, "-m", "ruff", "format", "--no-cache", "--line-length", "24"]
    subprocess.run([*narrow, repo], check=True, capture_output=True)
    assert "1500,\n" in (repo / "locks/pricing.py").read_text()
    assert seen() == followed
    assert not brain.show(memory_id).memory.stale

    edit(repo, "locks/pricing.py", "1500", "1800")
    [hit] = brain.recall("what caps a ride?").hits
    assert hit.memory.stale
    assert hit.memory.anchors[0].reason.startswith(
        "The memory says `1500`, but `price_ride` now has `1800`."
    )
    git(repo, "reset", "--hard")
    assert seen() == ("fresh", FARES, "compute_fare")


def test_comments_docstrings_and_a_formatter_change_nothing(brain, repo):
    memory_id = add(brain, "`release_bike` waits for the lock.")
    edit(repo, CLIENT, '"""Open the lock."""', '"""Ask the lock to open."""\n        # Slow.')
    narrow = [sys.executable, "-m", "ruff", "format", "--no-cache", "--line-length", "40"]
    subprocess.run([*narrow, repo], check=True, capture_output=True)
    assert '"open",\n' in (repo / CLIENT).read_text()
    assert anchor_of(brain, memory_id).state == "fresh"


def test_a_branch_fact_that_is_shared_everywhere_says_where_it_was_true(brain, repo):
    git(repo, "switch", "-c", "tips")
    write(repo, "billing/tips.py", "def add_tip(fare):\n    return round(fare * 1.1)\n")
    commit(repo)
    add(brain, "`add_tip` rounds to whole cents.", everywhere=True)
    git(repo, "switch", "main")
    [hit] = brain.recall("add_tip").hits
    assert hit.memory.stale
    assert hit.memory.anchors[0].state == "missing"
    assert "true on the branch tips" in hit.memory.anchors[0].reason
    git(repo, "switch", "tips")
    assert not brain.recall("add_tip").hits[0].memory.stale


def test_a_correction_shared_from_a_branch_names_the_version_that_fits_main(brain, repo):
    old = add(brain, "`MAX_RETRIES` is 3.")
    git(repo, "switch", "-c", "patience")
    edit(repo, "locks/client.py", "MAX_RETRIES = 3", "MAX_RETRIES = 5")
    commit(repo)
    new = brain.correct(old, "`MAX_RETRIES` is 5.", everywhere=True).memory.id
    git(repo, "switch", "main")
    assert f"The earlier version, {old}, fits this code" in anchor_of(brain, new).reason
    git(repo, "merge", "patience")
    assert anchor_of(brain, new).state == "fresh"
    edit(repo, "locks/client.py", "MAX_RETRIES = 5", "MAX_RETRIES = 7")
    assert old not in anchor_of(brain, new).reason


def test_each_worktree_is_judged_by_its_own_files(brain, repo, tmp_path):
    memory_id = add(brain, "`MAX_RETRIES` is 3.")
    git(repo, "worktree", "add", "-q", tmp_path / "other")
    edit(tmp_path / "other", CLIENT, "= 3", "= 5")
    with Brain(tmp_path / "other") as other:
        assert other.show(memory_id).memory.stale
    assert not brain.show(memory_id).memory.stale


def test_a_quoted_value_that_has_left_is_named_and_comes_first(brain, repo):
    add(brain, "It is generous to members.", anchors=["compute_fare"])
    quoting = add(brain, "`MAX_RETRIES` is 3.")
    edit(repo, FARES, "min(", "max(")
    edit(repo, CLIENT, "= 3", "= 5")
    first, second = brain.check().memories
    assert first.id == quoting
    assert first.anchors[0].reason == "The memory says `3`, but `MAX_RETRIES` now has `5`."
    assert first.anchors[0].contradicted == "3"
    assert first.anchors[0].diff == "- MAX_RETRIES = 3\n+ MAX_RETRIES = 5"
    assert second.anchors[0].contradicted is None
    assert "max(minutes * rate, 1500)" in second.anchors[0].reason


def test_a_trivial_look_alike_is_not_followed(brain, repo):
    memory_id = add(brain, "It frees nothing.", anchors=[f"{CLIENT}::LockClient.close"])
    edit(repo, CLIENT, "def close", "def reboot")
    assert anchor_of(brain, memory_id).state == "missing"


def test_a_copy_that_was_there_all_along_is_not_followed(brain, repo):
    write(repo, "legacy/fares.py", (repo / FARES).read_text())
    memory_id = add(brain, "It caps rides.", anchors=[f"{FARES}::compute_fare"])
    (repo / FARES).unlink()
    assert anchor_of(brain, memory_id).state == "missing"


def test_a_renamed_class_takes_its_methods_along(brain, repo):
    memory_id = add(brain, "It frees nothing.", anchors=[f"{CLIENT}::LockClient.close"])
    edit(repo, CLIENT, "LockClient", "LockGateway")
    anchor = anchor_of(brain, memory_id)
    assert (anchor.state, anchor.symbol) == ("moved", "LockGateway.close")


@pytest.mark.parametrize(
    ("old", "new"), [("def release_bike(self, bike):", "def release_bike(self, "), ("30)", "30")]
)
def test_a_file_in_mid_edit_is_not_stale(brain, repo, old, new):
    memory_id = add(brain, "`release_bike` waits for the lock.")
    edit(repo, CLIENT, old, new)
    assert anchor_of(brain, memory_id).state == "unknown"
    result = brain.check()
    assert (result.memories, [each.id for each in result.unchecked]) == ([], [memory_id])


def test_a_file_that_cannot_be_read_is_not_stale(brain, repo):
    add(brain, "`MAX_RETRIES` is 3.")
    (repo / CLIENT).chmod(0)
    [memory] = unprivileged(repo).json("check", "--strict")["unchecked"]
    assert "cannot be read" in memory["anchors"][0]["reason"]


def test_a_files_anchor_minds_only_what_the_memory_quotes(brain, repo):
    memory_id = add(brain, "deploy/app.conf starts 8 workers.")
    edit(repo, "deploy/app.conf", "listen 8443", "listen 9443\nthreads 8")
    assert anchor_of(brain, memory_id).state == "fresh"
    edit(repo, "deploy/app.conf", "workers 8", "workers 16")
    anchor = anchor_of(brain, memory_id)
    assert anchor.reason == "The memory says `8`, but deploy/app.conf now has `16`."


def test_a_files_anchor_without_quotes_minds_only_a_rewrite(brain, repo):
    memory_id = add(brain, "Ask Ops before touching locks/client.py.")
    edit(repo, CLIENT, "timeout=30", "timeout=60, backoff=True")
    assert anchor_of(brain, memory_id).state == "fresh"
    write(repo, CLIENT, "from vendor_sdk import *\n")
    assert anchor_of(brain, memory_id).state == "changed"


def test_files_and_folders_are_followed(brain, repo):
    file, folder = (add(brain, f"About {n}", anchors=[n]) for n in (FARES, "billing"))
    git(repo, "mv", "billing", "payments")
    assert anchor_of(brain, file).path == "payments/fares.py"
    assert (anchor_of(brain, folder).state, anchor_of(brain, folder).path) == ("moved", "payments")
    git(repo, "rm", "-rqf", "payments")
    assert {anchor_of(brain, each).state for each in (file, folder)} == {"missing"}


def test_a_key_minds_only_its_own_value(brain, repo):
    key = "pyproject.toml::project.requires-python"
    memory_id = add(brain, "We need Python 3.11.", anchors=[key])
    edit(repo, "pyproject.toml", "bikes", "cycles")
    assert anchor_of(brain, memory_id).state == "fresh"
    edit(repo, "pyproject.toml", "3.11", "3.12")
    assert anchor_of(brain, memory_id).contradicted == "3.11"


def test_a_new_grammar_flags_nothing_and_still_sees_changes(brain, repo, monkeypatch):
    memory_id = add(brain, "`compute_fare` caps rides.")
    monkeypatch.setattr(outline, "VERSION", 99)
    monkeypatch.setattr("somna.code.shape.Shape.fingerprint", lambda shape: "another")
    edit(repo, FARES, "def parse_row", "# Rows\ndef parse_row")
    assert anchor_of(brain, memory_id).state == "fresh"
    edit(repo, FARES, "1500", "1800")
    assert anchor_of(brain, memory_id).state == "changed"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig"])
def test_other_encodings_and_line_ends_are_read(brain, repo, encoding):
    source = "# Café\nGREETING_TEXT = 'hello'\n"
    write(repo, "hello.py", source)
    memory_id = add(brain, "`GREETING_TEXT` is shown first.")
    write(repo, "hello.py", source.replace("\n", "\r\n").encode(encoding))
    assert anchor_of(brain, memory_id).state == "fresh"
    write(repo, "hello.py", source.replace("hello", "bye").encode(encoding))
    assert anchor_of(brain, memory_id).state == "changed"


def test_a_constant_is_followed_only_if_its_uses_were_renamed_too(brain, repo):
    memory_id = add(brain, "`MAX_RETRIES` is 3.")
    edit(repo, CLIENT, "MAX_RETRIES =", "RETRY_LIMIT =")
    anchor = anchor_of(brain, memory_id)
    assert (anchor.state, anchor.reason[-28:]) == ("missing", "It may now be `RETRY_LIMIT`.")
    edit(repo, CLIENT, "MAX_RETRIES", "RETRY_LIMIT")
    anchor = anchor_of(brain, memory_id)
    assert (anchor.state, anchor.symbol) == ("moved", "RETRY_LIMIT")


LONG = "def charge_card(): return call(" + "argument, " * 20
ENUM = "package a\nconst (\n\tStatusNew = iota\n\tStatusPaid\n)\n"
SCHEMA = "create table t (\n email text NOT NULL UNIQUE,\n name text NOT NULL\n)"
GUARD = "def can_delete():\n    if admin:\n        log()\n        return True\n"


@pytest.mark.parametrize(
    ("file", "content", "text", "old", "new", "expected"),
    [
        ("a.conf", "body_size 10m;", "a.conf allows a body of 10 MB.", "10m", "50m", "has `50`"),
        ("a.conf", "gzip on;\nsendfile on;", "gzip is on in a.conf.", "p on", "p off", "has `off`"),
        ("a.sql", SCHEMA, "In a.sql, email is NOT NULL.", "NOT NULL U", "U", "says `NULL`"),
        (
            "a.py",
            "THE_ZONE = 'eu-west-1'",
            "THE_ZONE is 'eu-west-1'.",
            "eu-we",
            "us-ea",
            "`us-east-1`",
        ),
        ("a.py", "ALL_HOSTS = []\nALL_HOSTS += [1]", "ALL_HOSTS is short.", "1", "2", "+= [2]"),
        (
            "a.go",
            ENUM,
            "StatusPaid is final.",
            "\tStatusP",
            "\tStatusHeld\n\tStatusP",
            "StatusHeld",
        ),
        ("a.py", GUARD, "can_delete is strict.", "    return", "return", "+     return True"),
        ("a.py", LONG + "first)", "charge_card is slow.", "first", "second", "argument, second)`"),
    ],
)
def test_the_reason_shows_what_changed(brain, repo, file, content, text, old, new, expected):
    write(repo, file, content)
    memory_id = add(brain, text)
    edit(repo, file, old, new)
    anchor = anchor_of(brain, memory_id)
    assert anchor.state == "changed"
    assert expected in f"{anchor.reason}\n{anchor.diff}"


def test_a_committed_file_is_not_in_mid_edit(brain, repo):
    memory_id = add(brain, "`compute_fare` caps rides.")
    write(repo, FARES, "syntax of the future")
    assert anchor_of(brain, memory_id).state == "unknown"
    commit(repo)
    assert anchor_of(brain, memory_id).state == "missing"


def test_a_field_is_followed_through_a_rename_and_outlives_changes_to_its_neighbours(brain, repo):
    shop = "package a\ntype Shop struct {\n IsOpen bool\n}\nfunc f(s Shop) { show(s.IsOpen) }\n"
    write(repo, "shop.go", shop)
    memory_id = add(brain, "`IsOpen` is false on holidays.")
    edit(repo, "shop.go", "bool\n", "bool\n Staff int\n")
    assert anchor_of(brain, memory_id).state == "fresh"
    edit(repo, "shop.go", "IsOpen", "Serving")
    anchor = anchor_of(brain, memory_id)
    assert (anchor.state, anchor.symbol) == ("moved", "Shop.Serving")
