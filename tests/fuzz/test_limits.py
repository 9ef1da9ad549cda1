"""Far past a limit, each way in refuses with a clear message, in a process with little memory."""

import json
import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from sessions import claude_session
from somna.api import limits
from support import SOMNA, add, texts, write
from wire import Client

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")

MIB = 1 << 20
CAP = 512 * MIB
HUGE = 8 << 30
KIMETSU = "CREATE TABLE memories (memory_id, text, provenance_snapshot_json);\n"


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


@contextmanager
def started(folder, *arguments, stdin=subprocess.DEVNULL):
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([SOMNA, *arguments], cwd=folder, preexec_fn=_cap, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def capped(repo):
    """Run a command, check its status, and return all that it printed."""

    def run(*arguments, status=1, stdin=b""):
        is_given = isinstance(stdin, bytes)
        with started(repo, *arguments, stdin=subprocess.PIPE if is_given else stdin) as process:
            printed = b"".join(process.communicate(stdin if is_given else None, 120)).decode()
        assert "Traceback" not in printed
        assert "MemoryError" not in printed
        assert process.returncode == status, printed
        return printed

    return run


@pytest.fixture
def endless():
    with open("/dev/zero", "rb") as stream:
        yield stream


def sparse(folder, name, start=b"", size=HUGE):
    write(folder, name, start)
    os.truncate(folder / name, size)
    return folder / name


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("remember", 1, "past the limit of 200,000 characters"),
        ("remember --batch", 1, "past the limit of 128 MiB"),
        ("hook UserPromptSubmit", 0, "past the limit of 32 MiB"),
        ("lsp", 1, "expected a header"),
    ],
)
def test_endless_stdin(capped, brain, endless, arguments, status, message):
    assert message in capped(*arguments.split(), status=status, stdin=endless)
    assert brain.list().memories == []


@pytest.mark.parametrize(
    ("start", "unit", "count", "message"),
    [
        (b"", b'{"text":"a"}\n', 10 * limits.BATCH_MEMORIES, "may hold 100,000 memories"),
        (b"[", b"{},", limits.PARSED_VALUES, "more than 10,000,000 values"),
        (b"", b"\n", 48 * MIB, "Line 50331649 is not valid JSON"),
    ],
    ids=["memories", "values", "blank lines"],
)
def test_a_batch(capped, brain, start, unit, count, message):
    assert message in capped("remember", "--batch", stdin=start + unit * count + b"a")
    assert brain.list().memories == []


def test_a_field_of_a_batch(capped):
    line = json.dumps({"text": "a", "tags": ["a"] * MIB}).encode()
    assert "the limit is 1,000" in capped("remember", "--batch", stdin=line)


def test_each_field_of_a_request(brain, repo):
    memory_id, huge = add(brain, "Prices are in cents"), "a " * 2 * MIB
    labels = ({"title": huge}, {"aliases": [huge]}, {"tags": [huge]}, {"session": huge})
    requests = [
        ("recall", {"query": huge}, limits.QUESTION_CHARACTERS),
        ("context", {"topic": huge}, limits.QUESTION_CHARACTERS),
        ("correct", {"id": memory_id, "text": huge}, limits.TEXT_CHARACTERS),
        ("forget", {"id": memory_id, "reason": huge}, limits.REASON_CHARACTERS),
        ("confirm", {"ids": [memory_id] * 100_000}, limits.LIST_ITEMS),
        ("link", {"source": "a", "target": "b", "relation": huge}, limits.LABEL_CHARACTERS),
        *(("remember", {"text": "a", **label}, limits.LABEL_CHARACTERS) for label in labels),
    ]
    server = Client(repo)
    try:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        server.call("initialize", rootUri=repo.as_uri(), capabilities={})
        for name, params, limit in requests:
            refusal = server.answer(server.ask(f"memory/{name}", **params))["error"]
            assert f"the limit is {limit:,}." in refusal["message"]
    finally:
        server.close()
    assert texts(brain.list().memories) == ["Prices are in cents"]


def test_huge_files_to_import(capped, tmp_path):
    names = ["a.json", "a.jsonl", "a.csv", "a.md", "AGENTS.md", "a.mdc", "a.db", ".mind/graph.json"]
    for name in names:
        sparse(tmp_path / "in", name, b"SQLite format 3\0" * name.endswith(".db"))
    sparse(tmp_path / "in", "vault/nodes/a.md", b"id: " + b"A" * 26 + b"\n")
    sparse(tmp_path / "in", "b.md", size=100 * MIB)
    skipped = json.loads(capped("--json", "import", tmp_path / "in", status=0))["skipped"]
    assert len(skipped) == len(names) + 2
    assert {each["cause"] for each in skipped} == {
        f"It is larger than {size} MiB. Split it." for size in (2, 128)
    }


def causes(capped, folder):
    skipped = json.loads(capped("--json", "import", folder, "--apply", status=0))["skipped"]
    return {os.path.basename(each["file"]): each["cause"] for each in skipped}


def test_crowded_files_to_import(capped, brain, tmp_path):
    values, records = limits.PARSED_VALUES, limits.FILE_RECORDS
    files = {
        "a.json": ("[" + "{}," * values + "1]", "10,000,000 values"),
        "b.json": ('[{"text":"a"}' + ",1" * 3 * records + "]", "1,000,000 records"),
        "a.jsonl": ("1\n" * 5 * records, "1,000,000 lines"),
        "a.csv": ("text\n" + "a\n" * 5 * records, "1,000,000 lines"),
        "b.csv": ("text" + "," * 2 * values, "10,000,000 values"),
        "c.csv": ("text" + ",a" * 200_000, "20,000 columns"),
    }
    for name, (content, _) in files.items():
        write(tmp_path / "in", name, content)
    found = causes(capped, tmp_path / "in")
    assert {name: cause.partition(".")[0] for name, cause in found.items()} == {
        name: f"It has more than {limit}" for name, (_, limit) in files.items()
    }
    assert brain.list().memories == []


def test_sql_that_asks_for_too_much(capped, tmp_path):
    folder = tmp_path / "in"
    write(folder, "a.sql", f"{KIMETSU}INSERT INTO memories VALUES (1, hex(zeroblob(4e8)), 1);")
    rows = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
        "SELECT i AS memory_id, i AS text FROM n"
    )
    scripts = {
        "view.db": f"CREATE VIEW memories AS {rows}",
        "computed.db": f"CREATE TABLE memories AS {rows} LIMIT 5000;"
        "ALTER TABLE memories ADD more AS (zeroblob(1e6))",
    }
    for name, script in scripts.items():
        with closing(sqlite3.connect(folder / name)) as db:
            db.executescript(script)
    assert causes(capped, folder) == {
        "a.sql": "SQLite cannot read it: string or blob too big.",
        "view.db": "This database is not Kimetsu's.",
        "computed.db": "It holds more than 128 MiB.",
    }


def test_a_huge_file_in_a_vault(capped, brain, tmp_path):
    add(brain, "Prices are in cents")
    brain.vault(tmp_path / "vault")
    sparse(tmp_path, "vault/a.md")
    assert "too large for a memory" in capped("vault", tmp_path / "vault")
    assert texts(brain.list().memories) == ["Prices are in cents"]


def test_a_huge_event_in_a_dump(capped, brain, tmp_path):
    add(brain, "Prices are in cents")
    brain.dump(tmp_path / "dump")
    header, line = (tmp_path / "dump").read_text().splitlines()
    event = json.loads(line) | {"id": "a", "payload": {"text": "a" * 16 * MIB}}
    write(tmp_path, "dump", f"{header}\n{json.dumps(event)}\n")
    assert "`payload` is malformed, or out of range" in capped("load", tmp_path / "dump")
    assert texts(brain.list().memories) == ["Prices are in cents"]


def test_a_huge_dump(capped, tmp_path):
    assert "A dump may have 1 GiB" in capped("load", sparse(tmp_path, "dump", b'{"somna":1'))


def test_huge_synonyms(capped, brain, home):
    add(brain, "Prices are in cents")
    sparse(home, "synonyms.txt")
    printed = capped("recall", "prices", status=0)
    assert "at most 4 MiB" in printed
    assert "Prices are in cents" in printed


def test_an_lsp_message(capped, tmp_path):
    start = b'Content-Length: %d\r\n\r\n{"id":7,' % CAP
    file = sparse(tmp_path, "frames", start, len(start) - 8 + CAP)
    crowded = b'{"id":8,"a":[' + b"{}," * limits.PARSED_VALUES + b"1]}"
    with file.open("ab") as stream:
        for body in (crowded, b'{"jsonrpc":"2.0","id":9,"method":"a"}'):
            stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    with file.open("rb") as stream:
        _, first, second, third = capped("lsp", status=0, stdin=stream).split("Content-Length")
    assert '"id":7' in first
    assert "may have 64 MiB" in first
    assert "more than 10,000,000 values" in second
    assert "Send `initialize` first" in third


def test_lsp_headers(capped):
    assert "more than 100 headers" in capped("lsp", stdin=b"A: b\r\n" * 100_000)


def test_an_mcp_line(capped, tmp_path):
    file = sparse(tmp_path, "lines", size=CAP)
    with file.open("ab") as stream:
        stream.write(b'\n{"id":1,"method":"ping"}\n')
    with file.open("rb") as stream:
        refusal, answer = map(json.loads, capped("mcp", status=0, stdin=stream).splitlines())
    assert refusal["error"]["message"] == "A message may have 8 MiB."
    assert answer["result"] == {}


def test_mcp_calls_that_pile_up(capped):
    """The first waits for the client's roots, which never come."""
    hello = {"id": "a", "method": "initialize", "params": {"capabilities": {"roots": {}}}}
    params = {"name": "recall", "arguments": {"query": "a" * 4 * MIB}}
    calls = [{"id": n, "method": "tools/call", "params": params} for n in range(16)]
    sent = (hello, {"method": "notifications/initialized"}, *calls)
    printed = capped("mcp", status=0, stdin="\n".join(map(json.dumps, sent)).encode())
    assert {json.loads(line)["id"] for line in printed.splitlines()} >= set(range(16))
    assert "32 MiB may wait at once" in printed
    assert "the limit is 10,000" in printed


def test_a_huge_transcript(capped, brain, repo, tmp_path):
    add(brain, "Prices are in cents")
    brain.scan()
    written = claude_session(tmp_path, repo, "s", ("typed", "Always use tabs in makefiles."))
    file = sparse(tmp_path, "transcript.jsonl", written.read_bytes())
    sent = json.dumps({"session_id": "s", "transcript_path": str(file)}).encode()
    assert capped("hook", "SessionEnd", "--deadline", "100", status=0, stdin=sent) == ""
    assert "Always use tabs in makefiles." in texts(brain.list(all=True).memories)


def test_huge_rule_files(capped, repo):
    sparse(repo, "AGENTS.md")
    write(repo, "CLAUDE.md", "\n" * 60 * MIB)
    printed = capped("export")
    assert "no text file that Somna can edit" in printed
    assert "more than 500,000 lines" in printed
    assert (repo / "CLAUDE.md").stat().st_size == 60 * MIB


def test_crowded_settings_of_a_host(capped, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path, ".claude.json", '{"a":[' + "1," * 5 * MIB + "1]}")
    assert "more than 2,000,000 values" in capped("setup", "claude", "--yes")


@pytest.mark.parametrize("make", [sparse, lambda home, name: (home / name).symlink_to("/dev/zero")])
def test_huge_settings(capped, home, make):
    home.mkdir()
    make(home, "settings.toml")
    assert "at most 16 KiB" in capped("recall", "a")


def test_a_manifest_with_an_endless_key(capped, repo):
    write(repo, "pyproject.toml", "a." * 100_000 + "a = 1\n")
    assert "a key has too many parts" in capped("ingest", status=0)
