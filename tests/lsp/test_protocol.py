"""Framing, lifecycle, and the memory/* methods, over a real process's stdio."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

from somna import Brain, NewMemory
from somna.errors import ErrorCode
from somna.operations import OPERATIONS
from somna_protocol.lsp import framing
from support import ROOT, SOMNA, add, make_repo, store_file, texts, write
from wire import frame


def test_the_lifecycle(spawn, repo):
    client = spawn("--stdio")
    assert client.error("memory/list")["code"] == -32002
    assert client.error("initialize", capabilities=7)["code"] == -32602
    client.start(repo)
    assert client.capabilities["experimental"] == {"somna": {"protocolVersion": 1}}
    assert not client.capabilities.keys() & {"definitionProvider", "documentFormattingProvider"}
    assert client.error("initialize", capabilities={})["code"] == -32600
    client.send(id="bye", method="shutdown")
    assert client.answer("bye") == {"jsonrpc": "2.0", "id": "bye", "result": None}
    assert client.error("memory/list")["code"] == -32600
    client.send(method="exit")
    assert client.process.wait(60) == 0


def test_exit_without_shutdown_is_a_failure(editor):
    editor.send(method="exit")
    assert editor.process.wait(60) == 1


def test_piped_requests_are_answered_in_order_before_it_ends(repo):
    requests = [("initialize", {}), ("memory/remember", {"text": "Café ☕"}), ("memory/list", [])]
    messages = (
        {"jsonrpc": "2.0", "id": n, "method": m, "params": p} for n, (m, p) in enumerate(requests)
    )
    done = subprocess.run(
        [SOMNA, "-C", repo, "lsp"],
        input=b"".join(frame(json.dumps(message).encode()) for message in messages),
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        timeout=60,
    )
    sent = [
        json.loads(part.partition(b"\r\n\r\n")[2]) for part in done.stdout.split(b"Content-")[1:]
    ]
    answers = [message for message in sent if "result" in message]
    assert (done.returncode, [answer["id"] for answer in answers]) == (0, [0, 1, 2])
    assert answers[2]["result"]["memories"][0]["text"] == "Café ☕"


def test_a_stray_print_stays_off_the_wire(spawn, repo, tmp_path):
    hook = "import sys; sys.addaudithook(lambda e, a: e == 'sqlite3.connect' and print('stray'))"
    write(tmp_path, "site/sitecustomize.py", hook)
    client = spawn(env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}).start(repo)
    assert client.call("memory/remember", text="x")["created"]
    assert (client.close(), b"stray" in client.errors) == (0, True)


BAD_MESSAGES = [
    (b"{", None, -32700),
    (b'{"jsonrpc":"2.0","id":7,"method":"memory/list","params":"\xff"}', 7, -32700),
    (b"[" * 100_000, None, -32700),
    (b"[]", None, -32600),
    (b'{"id":7,"method":"memory/list"}', 7, -32600),
    (b'{"jsonrpc":"2.0","id":7}', 7, -32600),
    (b'{"jsonrpc":"2.0","id":[],"method":"memory/list"}', None, -32600),
    (b'{"jsonrpc":"2.0","id":"\\ud800","method":"nothing"}', "\ud800", -32601),
    (b'{"jsonrpc":"2.0","id":7,"method":"memory/purge","params":{"id":"1"}}', 7, -32601),
    (b'{"jsonrpc":"2.0","id":7,"method":"memory/list","params":[1]}', 7, -32602),
    (
        b'{"jsonrpc":"2.0","id":7,"method":"memory/list","params":{"a":{"jsonrpc":1}}}',
        7,
        -32602,
    ),
    (b'{"jsonrpc":"2.0","id":7,"method":"textDocument/hover"}', 7, -32602),
    (b'{"jsonrpc":"2.0","id":7,"method":"textDocument/hover","params":{}}', 7, -32602),
]


def test_a_bad_message_gets_an_error_and_the_server_lives(editor):
    for body, request_id, code in BAD_MESSAGES:
        editor.write(frame(body))
        assert editor.answer(request_id)["error"]["code"] == code, body[:80]
        editor.send(id="alive", method="memory/list")
        assert editor.answer("alive")["result"]["total"] == 0


def test_odd_but_readable_input_is_taken(editor):
    body = b'{"jsonrpc":"2.0","id":"x","method":"memory/list"}'
    editor.write(b"content-type: a; charset=utf8\ncontent-length: %d\n\n%s\r\n" % (len(body), body))
    editor.send(id=99, result=None)
    editor.notify("textDocument/didChange", textDocument=1)
    editor.notify("$/unknown")
    assert editor.answer("x")["result"]["total"] == 0
    assert (editor.close(), editor.inbox) == (0, [])


def test_an_oversized_message_is_skipped(editor):
    editor.write(frame(b'{"jsonrpc":"2.0","id":"big","x":"%s"}' % (b"x" * framing.LARGEST_MESSAGE)))
    assert "64 MiB" in editor.answer("big")["error"]["message"]
    assert editor.call("memory/list")["total"] == 0


@pytest.mark.parametrize(
    "data",
    [b"hello\n", b"Content-Length: -1\r\n\r\n", b"X: 1\r\n\r\n", b"Content-Length: 1\r\n\r\n{}\n"],
)
def test_it_exits_with_the_cause_where_framing_is_lost(editor, data):
    editor.write(data)
    assert (editor.process.wait(60), editor.close()) == (1, 1)
    assert b"where the next message begins" in editor.errors


REFUSALS = [
    ({"text": "x", "pinned": "false"}, -32602, "invalid_params", "pinned"),
    ({"text": "x", "colour": 1}, -32602, "invalid_params", "colour"),
    ({"text": "ghp_" + "a1B2" * 9}, 1003, "secret", "text"),
    ({"text": "x", "uri": "https://example.com/"}, -32602, "invalid_params", "uri"),
]


def test_a_refusal_names_its_field_and_does_nothing(editor, repo):
    for params, code, name, field in REFUSALS:
        error = editor.error("memory/remember", **params)
        assert (error["code"], error["data"]) == (code, {"code": name, "field": field})
        assert not store_file(repo).parent.exists()


def test_every_operation_but_purge_is_served_as_the_schema_says(editor, somna, fares):
    schema = json.loads(somna("schema").stdout)
    assert schema["methods"].keys() == {f"memory/{name}" for name in OPERATIONS} - {"memory/purge"}
    assert schema["errors"].keys() == set(get_args(ErrorCode))
    first = editor.call("memory/remember", text="`compute_fare` caps rides.", title="Cap")[
        "memory"
    ]["id"]
    second = editor.call("memory/remember", text="Other")["memory"]["id"]
    values = {
        "ids": [first],
        "source": first,
        "target": second,
        "text": "New",
        "query": "rides",
        "term": "rides",
        "at": "now",
        "tags": ["a"],
        "targets": ["fares.py"],
        "path": "fares.py",
        "line": 4,
        "column": 6,
        "memories": [{"text": "Many"}],
        "decision": "accept",
        "session": "s1",
        "topic": "rides",
        "words": ["ride", "trip"],
    }
    validator = jsonschema.Draft202012Validator
    validator.check_schema({"$defs": schema["$defs"]})
    refused = set()
    anchored = editor.call("memory/remember", text="It is tied.", cites=[values["path"]])["memory"][
        "id"
    ]
    for method, described in schema["methods"].items():
        values["id"] = editor.call("memory/remember", text=f"For {method}")["memory"]["id"]
        params = {name: values[name] for name in described["params"].get("required", ())}
        params |= {"ids": [anchored]} if method == "memory/verify" else {}
        validator(described["params"] | {"$defs": schema["$defs"]}).validate(params)
        answer = editor.answer(editor.ask(method, **params))
        if "error" in answer:
            assert answer["error"]["data"]["code"] != "internal"
            refused.add(method.removeprefix("memory/"))
        else:
            validator(described["result"] | {"$defs": schema["$defs"]}).validate(answer["result"])
    unfit = {"import", "rollback", "vault", "sync", "dump", "load"}  # The path is a source file.
    assert refused <= {"update", "about", "decide", "pullModel", "task", "unanchor", *unfit}


def test_any_process_s_write_is_announced(editor, repo, somna):
    somna("remember", "From the command line")
    first = editor.told("memory/didChange")
    assert first["uri"] == repo.as_uri()
    somna("remember", "Mine", "--user")
    revision = editor.call("memory/revision")["revision"]
    assert editor.told("memory/didChange", lambda p: p["revision"] == revision) != first


def test_who_writes(spawn, repo, brain):
    client = spawn().start(repo, initializationOptions={"agent": "bot", "session": "s1"})
    client.call("memory/remember", text="x")
    [event] = brain.log().events
    assert (event.by, event.actor, event.session, event.surface) == ("bot", "agent", "s1", "lsp")


def test_several_folders_keep_their_own_memories(spawn, repo, brain, tmp_path):
    other = make_repo(tmp_path / "other é #1")
    client = spawn().start(repo, workspaceFolders=[{"uri": repo.as_uri(), "name": "a"}])
    event = {"added": [{"uri": other.as_uri(), "name": "b"}], "removed": []}
    client.notify("workspace/didChangeWorkspaceFolders", event=event)
    client.call("memory/remember", text="Pangolins here")
    client.call("memory/remember", text="Pangolins there", uri=(other / "x.py").as_uri())
    assert texts(brain.list().memories) == ["Pangolins here"]
    assert client.told("memory/didChange", lambda params: params["uri"] == other.as_uri())
    assert len(client.call("workspace/symbol", query="pangolins")) == 2


def test_long_work_reports_blocks_nothing_and_can_be_cancelled(spawn, repo, brain):
    brain.remember_many([NewMemory(f"Item{n} is {w}") for n in range(1500) for w in ("ok", "ok.")])
    client = spawn().start(repo, {"window": {"workDoneProgress": True}})
    dream = client.ask("memory/dream")
    token = client.told("window/workDoneProgress/create")["token"]
    assert client.told("$/progress")["value"] == {
        "kind": "begin",
        "title": "Somna: dream",
        "cancellable": True,
    }
    assert client.told("$/progress")["value"]["kind"] == "report"
    assert client.call("memory/remember", text="Meanwhile")["created"]
    client.notify("window/workDoneProgress/cancel", token=token)
    assert client.answer(dream)["error"]["code"] == -32800
    assert client.told("$/progress", lambda params: params["value"]["kind"] == "end")

    rebuild = client.ask("memory/rebuild", workDoneToken="mine")
    client.told("$/progress", lambda params: params["token"] == "mine")
    client.notify("$/cancelRequest", id=rebuild)
    assert client.answer(rebuild)["error"]["code"] == -32800
    client.call("memory/dream")
    assert brain.list(limit=0).total == 1501


def test_two_servers_write_while_a_dream_runs(spawn, repo, brain, monkeypatch):
    monkeypatch.delenv("SOMNA_AUTO_DREAM")
    brain.remember_many([NewMemory(f"Item{n} is {w}") for n in range(300) for w in ("ok", "ok.")])
    clients = [spawn().start(repo) for _ in range(2)]
    dream = clients[0].ask("memory/dream")

    def write_through(number):
        return clients[number % 2].call("memory/remember", text=f"Write{number}")["memory"]["id"]

    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(write_through, range(40)))
    assert "result" in clients[0].answer(dream)
    assert len(ids & {memory.id for memory in brain.list().memories}) == 40


def test_it_leaves_no_child_when_its_input_ends_during_indexing(spawn, repo, brain):
    for number in range(300):
        write(
            repo, f"m{number}.py", "".join(f"def f{number}_{n}(x): return x\n" for n in range(400))
        )
    brain.init()
    client = spawn().start(repo)
    client.ask("memory/index", workDoneToken=1)
    client.told("$/progress", lambda params: params["value"]["kind"] == "report")
    assert client.close() == 0
    running = subprocess.run(["ps", "-eo", "args"], capture_output=True, text=True).stdout
    assert str(repo) not in running


def test_a_damaged_store_is_an_error_and_is_said_once(editor, repo, fares):
    with Brain(repo) as brain:
        add(brain, "x")
    damaged = store_file(repo).with_name("new")
    damaged.write_text("junk")
    damaged.replace(store_file(repo))
    for part in store_file(repo).parent.glob("project.db-*"):
        part.unlink()
    assert editor.error("memory/list")["code"] == 1010
    uri = editor.open("fares.py")
    assert [editor.hover(uri, 3, 5) for _ in range(3)] == [None] * 3
    assert "damaged" in editor.told("window/showMessage")["message"]
    assert not [
        message for message in editor.inbox if message.get("method") == "window/showMessage"
    ]


def test_the_manuals_client_runs(repo):
    client = ROOT / "docs" / "client.py"
    assert len(client.read_text().splitlines()) <= 20
    path = {"PATH": f"{SOMNA.parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output([sys.executable, client], cwd=repo, env=os.environ | path)
    assert printed == b"Prices are stored in cents.\n"


def test_writes_keep_their_order_behind_a_lock_and_the_editor_goes_on(editor, repo, brain, fares):
    memory_id = add(brain, "`compute_fare` caps rides.")
    uri = editor.open("fares.py", f"# Mind this.\n{fares}")
    line = {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}}
    with closing(sqlite3.connect(store_file(repo))) as other:
        other.execute("BEGIN IMMEDIATE")
        asked = [editor.ask(f"memory/{name}", id=memory_id) for name in ("forget", "restore")]
        command = {"command": "somna.remember", "arguments": [{"uri": uri, "range": line}]}
        asked.append(editor.ask("workspace/executeCommand", **command))
        editor.edit(uri, 2, text=fares)
        assert editor.hover(uri, 3, 5)
        assert editor.call("memory/list")["total"] == 1
    assert all("result" in editor.answer(each) for each in asked)
    assert texts(brain.list().memories) == ["Mind this.", "`compute_fare` caps rides."]


def test_a_signal_ends_it_and_leaves_no_page(editor, brain):
    command = {"command": "somna.show", "arguments": [{"ids": [add(brain, "x")]}]}
    page = Path(editor.call("workspace/executeCommand", **command)["uri"].removeprefix("file://"))
    assert page.exists()
    editor.process.send_signal(signal.SIGHUP)
    assert (editor.process.wait(60), page.parent.exists()) == (129, False)


def test_the_project_follows_the_folders_and_a_store_made_above(spawn, repo, tmp_path):
    (inner := tmp_path / "outer" / "inner").mkdir(parents=True)
    first, second = ({"uri": each.as_uri(), "name": "x"} for each in (repo, inner))
    client = spawn().start(repo, rootUri=None, workspaceFolders=[first, second])
    client.notify("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": [first]})
    assert client.call("memory/revision")["root"] == str(inner)
    write(inner, "a.py", "MAX_TRIES = 3")
    with Brain(inner.parent) as brain:
        add(brain, "`MAX_TRIES` is 3.")
    client.told("memory/didChange")
    [symbol] = client.call("workspace/symbol", query="MAX_TRIES")
    assert symbol["location"]["uri"] == (inner / "a.py").as_uri()
