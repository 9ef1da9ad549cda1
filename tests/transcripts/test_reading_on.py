import json
import os
import tracemalloc

import pytest

from sessions import claude_session, tool_result, tool_use, user
from somna import SomnaError
from somna.transcripts import hosts
from somna.transcripts.records import Log


@pytest.fixture
def add(disk):
    return lambda *turns: claude_session(disk.home, disk.shop, "s1", *turns)


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_a_cursor_gives_only_what_is_new_and_holds_only_waiting_commands(disk, add):
    add(("typed", "Mend checkout"), tool_use("a", "Bash", command="make"))
    add(tool_use("b", "Edit", file_path="checkout.py"))
    turns, cursor, _ = disk.read()
    stamp = disk.log().stamp
    assert turns == [("typed", "Mend checkout"), ("edit", "checkout.py")]
    assert b"checkout" not in cursor
    add(tool_result("a", "built"), tool_result("b", "edited"))
    turns, cursor, restarts = disk.read(cursor)
    assert (turns, restarts) == ([("command", "make", "built", False)], False)
    assert disk.log().stamp != stamp
    assert disk.read(cursor) == ([], cursor, False)


def test_a_file_cut_at_any_byte_reads_the_same(disk, add):
    path = add(("typed", "Größe"), ("command", "ls", "a.py", False), ("answer", "Done"))
    data, whole = path.read_bytes(), disk.turns()
    for cut in range(len(data)):
        path.write_bytes(data[:cut])
        first, cursor, _ = disk.read()
        path.write_bytes(data)
        rest, _, restarts = disk.read(cursor)
        assert (first + rest, restarts) == (whole, False)


@pytest.mark.parametrize("text", ["", "longer " * 200])
def test_a_rewritten_file_restarts(disk, add, text):
    path = add(("typed", "One"), ("answer", "Two"))
    _, cursor, _ = disk.read()
    path.unlink()
    add(("typed", text + "Three"))
    assert disk.read(cursor)[::2] == ([("typed", text + "Three")], True)
    assert disk.read(b"\xff no cursor")[::2] == ([("typed", text + "Three")], True)


def test_records_written_again_on_resuming_are_given_once(disk, add):
    path = add(("typed", "Yes"), ("command", "ls", "a.py", False))
    before, cursor, _ = disk.read()
    append(path, path.read_bytes())
    add(("typed", "Yes"))
    assert disk.read(cursor)[0] == [("typed", "Yes")]
    assert disk.turns() == [*before, ("typed", "Yes")]


def test_broken_characters_do_not_cost_the_record(disk, add):
    path = add(("typed", "Half \ud83d, whole \U0001f6d2, \\ud83d"))
    append(path, json.dumps(user("caf?")).encode().replace(b"?", b"\xe9") + b"\r\n")
    assert disk.turns() == [
        ("typed", "Half \ufffd, whole \U0001f6d2, \\ud83d"),
        ("typed", "caf\ufffd"),
    ]


def test_a_huge_line_is_skipped_in_bounded_memory(disk, add):
    path = add(("typed", "Before"))
    os.truncate(path, 200 << 20)
    _, cursor, _ = disk.read()
    append(path, b"\n")
    disk.write(path, user("After"))
    tracemalloc.start()
    turns = disk.read(cursor)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert turns == [("typed", "After")]
    assert peak < 50 << 20


def test_each_batch_can_be_resumed_from(disk, add):
    add(*[("typed", f"Turn {number}") for number in range(4500)])
    batches = list(hosts.read(disk.log(), b"stale"))
    assert [(len(one.entries), one.restarts) for one in batches] == [
        (2000, True),
        (2000, False),
        (500, False),
    ]
    assert disk.read(batches[1].cursor)[0] == [("typed", f"Turn {n}") for n in range(4000, 4500)]


@pytest.mark.parametrize("host", hosts.HOSTS)
def test_an_unreadable_file_raises_only_the_expected_errors(disk, host):
    os.mkfifo(disk.home / "pipe")
    (disk.home / "damaged").write_bytes(b"\x28\xb5\x2f\xfd" + b"\xff" * 200)
    for name in ("missing", "pipe", "damaged", "."):
        with pytest.raises((OSError, SomnaError)):
            list(hosts.read(Log(host, "s1", disk.home / name, ""), None))
        assert hosts.log_at(disk.home / name, "s1") is None


@pytest.mark.parametrize("host", sorted(set(hosts.HOSTS) - {"opencode", "zcode"}))
def test_misshapen_records_are_skipped(disk, host):
    kinds = ("user", "message", "event_msg", "user.message", "tool/result", "gemini")
    fields = ("message", "payload", "data", "content", "toolCalls", "timestamp", "$set", "id")
    odd = (None, 7, [[]], {"type": [], "content": 3})
    records = [{"type": k, "role": "user", f: v} for k in kinds for f in fields for v in odd]
    path = disk.write("odd.jsonl", *odd, *records)
    append(path, b"not JSON\n\n" + b'{"a":' * 100_000 + b"\n")
    assert [batch.entries for batch in hosts.read(Log(host, "s1", path, ""), None)] == [[]]
    assert hosts.log_at(disk.write("other.jsonl", {"level": "info"}), "s1") is None
