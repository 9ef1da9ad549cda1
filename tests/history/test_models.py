"""Distilling with a model: a stand-in host on the PATH, and a server on loopback."""

import json
import os
import shlex
import sqlite3
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

from sessions import claude_session
from somna import Brain, background
from somna.distilling import model
from somna.distilling.hosts import HOSTS, Headless
from support import add, commit, fails, files_holding, store_file, texts, write

CENTS = "Let's keep prices in whole cents, because floats drifted in the monthly invoices."
POLLING = "We should poll the docks instead of using webhooks, because the vendor drops events."
ANSWER = "Understood. Every ledger column now holds an integer, and the migration has run."
KEY = "a-key-that-only-the-server-sees"
STAND_IN = """\
import json, os, sys, time
from pathlib import Path

if "--version" in sys.argv:
    sys.exit(print("1.0"))
here = Path(sys.argv[0]).parent
call = {"prompt": sys.stdin.read(), "argv": sys.argv, "env": dict(os.environ), "cwd": os.getcwd()}
with open(here / "calls", "a") as log:
    print(json.dumps(call | {"files": os.listdir(), "pid": os.getpid()}), file=log)
number = len((here / "calls").read_text().splitlines()) - 1
answer = (json.loads((here / "answers").read_text())[number:] or ['{"memories": []}'])[0]
if answer == "hang":
    time.sleep(60)
if answer == "fail":
    sys.exit("Please sign in.")
print(answer if isinstance(answer, str) else json.dumps(answer))
"""


def claim(text="Prices are whole cents.", kind="decision", quotation="keep prices in whole cents"):
    return {"text": text, "kind": kind, "quotation": quotation}


def memories(*claims):
    return {"memories": claims}


FIRST = memories(claim())
SECOND = memories(claim("Docks are polled.", quotation="poll the docks instead of"))


class StandIn:
    def __init__(self, folder):
        self.folder = folder
        for name in HOSTS:
            write(folder, name, f"#!{sys.executable}\n{STAND_IN}")
            (folder / name).chmod(0o755)
        self.answers()

    def answers(self, *answers):
        write(self.folder, "answers", json.dumps(answers))
        write(self.folder, "calls", "")

    @property
    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, self.headers["Authorization"], body))
        status, content = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content.encode())

    def do_GET(self):
        self.server.calls.append((self.path, self.headers["Authorization"], None))

    def log_message(self, *arguments):
        pass


def completion(answer, tokens=300):
    choices = [{"message": {"content": json.dumps(answer)}}]
    return 200, json.dumps({"choices": choices, "usage": {"total_tokens": tokens}})


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SOMNA_DISTIL_KEY", KEY)
    return StandIn(tmp_path / "bin")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.calls, running.replies = [], []
        running.url = f"http://127.0.0.1:{running.server_port}/v1"
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@pytest.fixture
def past(brain, repo, tmp_path, monkeypatch):
    """Two stretches: CENTS, then POLLING. It gives a function that adds another."""
    monkeypatch.setenv("HOME", str(tmp_path / "account"))

    def session(name, typed):
        claude_session(Path.home(), repo, name, ("typed", typed), ("answer", ANSWER))
        brain.scan()

    session("aaaaaaaa", CENTS)
    session("bbbbbbbb", POLLING)
    return session


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_model_is_called_unless_one_is_named(brain, past, host):
    assert brain.distil().use is None
    with fails("invalid_params", "distil_model"):
        brain.distil(review=True)
    assert host.calls == []


def test_what_a_host_finds_waits_for_review_and_cites_its_passage(somna, brain, past, host):
    host.answers(f"Here it is {{as asked}}:\n```json\n{json.dumps(FIRST)}\n```", SECOND)
    done = somna("distil", "--model", "claude:haiku")
    assert "Docks are polled." in done.stdout
    assert "claude:haiku: 2 calls, about " in done.stderr
    first, _ = (question.memories[0] for question in brain.review().questions)
    assert (first.text, first.kind, first.state) == (claim()["text"], "decision", "pending")
    assert first.fields["passage"].startswith("claude:aaaaaaaa/")
    assert host.calls[0]["argv"][-3:] == ["--tools", "", "--model=haiku"]
    assert brain.distil(model="claude").use.calls == 0


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_runs_apart_from_the_project(brain, past, host, name):
    brain.distil(model=name, calls=1)
    [call] = host.calls
    assert CENTS in call["prompt"]
    assert "cents" not in " ".join(call["argv"])
    assert call["env"]["SOMNA_NO_HOOKS"] == "1"
    assert KEY not in call["env"].values()
    assert call["files"] == [path.partition("/")[0] for path in HOSTS[name].files]
    assert not Path(call["cwd"]).exists()


@pytest.mark.parametrize(
    "bad",
    [
        claim(quotation="words that nobody ever said"),
        claim(quotation=""),
        claim(quotation="whole cents"),
        claim(kind="convention", quotation="Every ledger column now holds an integer"),
        claim(kind="rumour"),
        claim(" "),
        claim("Long. " * 200),
        claim("A NUL \0 byte."),
        claim("The token is ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"),
        claim("It is known already."),
        {"text": "No quotation.", "kind": "fact"},
        "not an object",
    ],
)
def test_a_bad_memory_is_dropped_and_its_neighbour_kept(brain, past, host, bad):
    add(brain, "It is known already.")
    host.answers(memories(bad, claim("The good one.")))
    result = brain.distil(model="pi", calls=1)
    assert (texts(result.proposed), result.use.dropped) == (["The good one."], 1)


@pytest.mark.parametrize("answer", ["No JSON.", '{"memories": 3}', '{"memories": ["\\ud800"]}'])
def test_a_malformed_answer_costs_only_its_stretch(brain, past, host, answer):
    host.answers(answer, SECOND)
    result = brain.distil(model="pi")
    assert (texts(result.proposed), result.use.dropped) == (["Docks are polled."], 1)
    assert (result.left, result.use.failure) == (0, None)


def test_a_model_that_never_answers_in_form_is_given_up(brain, past, host):
    past("cccccccc", "Let's go with one queue for repairs, because two got out of step.")
    past("dddddddd", "Let's go with paper maps in vans, because tablets broke in winter.")
    host.answers(*["Your credit is used up."] * 4)
    result = brain.distil(model="pi")
    assert (result.use.calls, result.left) == (3, 1)
    assert "in a row" in result.use.failure


def test_a_failed_call_keeps_what_was_done_and_is_tried_again(somna, brain, past, host):
    host.answers(FIRST, "fail", SECOND)
    done = somna("distil", "--model", "codex", status=1)
    assert "Prices are whole cents." in done.stdout
    assert "Asking codex failed: it exited with 1: Please sign in." in done.stderr
    assert texts(brain.distil(model="codex").proposed) == ["Docks are polled."]


def test_codex_keeps_its_provider_and_starts_no_server(brain, past, host, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    write(tmp_path, "codex/config.toml", '[mcp_servers."a.b"]\n')
    assert "cannot be switched off" in brain.distil(model="codex").use.failure
    write(tmp_path, "codex/config.toml", '\ufeffmodel_provider = "own"\r\n[mcp_servers.a-b]\r\n')
    brain.distil(model="codex")
    assert "mcp_servers.a-b.enabled=false" in host.calls[0]["argv"]
    assert "--ignore-user-config" not in host.calls[0]["argv"]


def test_a_host_that_hangs_is_stopped(brain, past, host, monkeypatch):
    monkeypatch.setattr(model, "CALL_SECONDS", 2)
    host.answers("hang")
    result = brain.distil(model="pi")
    assert (result.left, result.use.failure) == (
        2,
        "Asking pi failed: no answer came in 2 seconds.",
    )
    with pytest.raises(ProcessLookupError):
        os.kill(host.calls[0]["pid"], 0)


def test_a_host_that_lies_in_the_project_is_not_run(brain, past, host, monkeypatch):
    monkeypatch.chdir(host.folder)
    monkeypatch.setenv("PATH", ".")
    assert "not on the PATH" in brain.distil(model="pi").use.failure


def test_a_server_gets_a_schema_and_the_key(brain, past, server, tmp_path):
    server.replies += [completion(FIRST), completion(SECOND)]
    result = brain.distil(model="small", url=server.url)
    assert (len(result.proposed), result.use.tokens, result.use.estimated) == (2, 600, False)
    path, authorization, body = server.calls[0]
    assert (path, authorization, body["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "small",
    )
    item = body["response_format"]["json_schema"]["schema"]["properties"]["memories"]["items"]
    assert item["required"] == ["quotation", "text", "kind"]
    assert "maxLength" in item["properties"]["text"]
    assert not files_holding(tmp_path, KEY)


@pytest.mark.parametrize("limit", [{"calls": 1}, {"tokens": 3000}])
def test_a_run_stops_at_its_limit_and_the_next_goes_on(brain, past, server, limit):
    server.replies += [completion(FIRST, 1500), completion(SECOND)]
    result = brain.distil(model="small", url=server.url, **limit)
    assert (result.use.calls, result.use.limited, result.left) == (1, True, 1)
    assert texts(brain.distil(model="small", url=server.url).proposed) == ["Docks are polled."]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((302, ""), "redirects"),
        ((307, ""), "redirects"),
        ((401, f"{KEY} is wrong"), "401: SOMNA_DISTIL_KEY is wrong"),
        ((200, "<html>"), "no chat completion"),
        ((200, '{"choices": []}'), "no chat completion"),
    ],
)
def test_a_servers_failure_leaves_the_stretch_unread(brain, past, server, reply, cause):
    server.replies.append(reply)
    result = brain.distil(model="small", url=server.url)
    assert cause in result.use.failure
    assert (result.left, len(server.calls)) == (2, 1)


@pytest.mark.parametrize(
    "params",
    [
        {"model": "small"},
        {"model": "pi:a&b"},
        {"model": "pi", "next": True},
        {"model": "small", "url": "file:///nothing"},
        {"model": "small", "url": "http://[broken"},
    ],
)
def test_a_bad_choice_is_refused(brain, past, params):
    with fails("invalid_params"):
        brain.distil(**params)


def test_only_the_users_settings_name_a_model(brain, past, host, server, home, repo):
    theirs = f'distil_model = "pi"\ndistil_url = "{server.url}"\ndistil_at_end = true\n'
    write(store_file(repo).parent, "settings.toml", theirs)
    assert brain.distil().use is None
    write(home, "settings.toml", 'distil_model = "claude"\n')
    assert brain.distil().use.model == "claude"
    assert (len(host.calls), server.calls) == (2, [])


def test_an_agent_can_only_use_the_users_choice(past, server, home, repo):
    write(home, "settings.toml", 'distil_model = "pi"\n')
    with Brain(repo, agent=True) as agent:
        for params in ({"model": "claude"}, {"url": server.url}, {"calls": 500}):
            with fails("refused", "Only a person"):
                agent.distil(**params)
        assert agent.distil().use.calls == 2


def test_one_model_reads_at_a_time(brain, past, repo):
    with FileLock(store_file(repo).with_name("distil.lock")), fails("store_busy"):
        brain.distil(model="pi")


def test_the_end_of_a_session_starts_the_model(somna, brain, past, host, home, repo):
    write(home, "settings.toml", 'distil_model = "pi"\ndistil_at_end = true\n')
    host.answers(FIRST, SECOND)
    somna("hook", "SessionEnd", stdin=json.dumps({"session_id": "bbbbbbbb", "cwd": str(repo)}))
    wait_for(lambda: brain.review().total == 2)
    with FileLock(store_file(repo).with_name("distil.lock"), 30):
        assert len(host.calls) == 2


@pytest.mark.parametrize(
    ("decision", "text", "left"),
    [
        ("accept", "", ["Uploads retry 5 times."]),
        ("keep_both", "", ["Uploads retry 3 times.", "Uploads retry 5 times."]),
        ("edit", "--retries isn't $(fixed).", ["--retries isn't $(fixed)."]),
    ],
)
def test_a_suggested_answer_is_applied_only_by_its_command(
    somna, brain, host, decision, text, left
):
    add(brain, "Uploads retry 3 times.")
    add(brain, "Uploads retry 5 times.")
    host.answers({"answers": [{"decision": decision, "text": text, "reason": "It is later."}]})
    printed = somna("distil", "--review", "--model", "pi").stdout
    assert "It is later." in printed
    assert brain.review().counts == {"conflict": 1}
    somna(*shlex.split(printed.splitlines()[-1])[1:])
    assert (sorted(texts(brain.list().memories)), brain.review().total) == (left, 0)


def test_a_doubt_is_asked_with_its_commit(brain, repo, host):
    add(brain, "Prices are stored in cents.")
    add(brain, "There is no OAuth flow.")
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    write(repo, "auth/oauth.py", f"def begin_oauth_flow():\n    return '{token}'\n")
    commit(repo, "feat: OAuth authorization")
    host.answers(
        *({"answers": [{"decision": d, "reason": "Added."}]} for d in ("keep_both", "reject"))
    )
    assert brain.distil(model="pi", review=True).use.dropped == 1  # No choice for a doubt.
    [suggested] = brain.distil(model="pi", review=True).decisions
    assert suggested.command == f"somna review reject {brain.review().questions[0].id}"
    assert "begin_oauth_flow" in host.calls[0]["prompt"]
    assert token not in host.calls[0]["prompt"]


def test_a_failure_keeps_the_suggestions_before_it(brain, host):
    for text in ("Uploads retry {} times.", "A bike dock holds {} bikes."):
        add(brain, text.format(3))
        add(brain, text.format(5))
    host.answers({"answers": [{"decision": "accept", "reason": "It is later."}]}, "fail")
    result = brain.distil(model="pi", review=True)
    assert (len(result.decisions), bool(result.use.failure)) == (1, True)


def test_synonyms_are_shown_and_not_added(somna, brain, host):
    add(brain, "Each dock holds twelve bikes.")
    groups = (["dock", "bike stand"], ["bike stand", "dock"], ["moon", "luna"], ["dock", "docks"])
    host.answers({"groups": [{"words": words, "reason": "One thing."} for words in groups]})
    done = somna("distil", "--synonyms", "--model", "pi")
    assert done.stdout.splitlines() == ["somna synonyms add dock 'bike stand'", "  One thing."]
    assert "3 answers dropped" in done.stderr
    assert not any(file["lines"] for file in somna.json("synonyms")["files"])


def test_private_memories_are_not_sent(brain, host):
    add(brain, "Zebra uploads retry 3 times.", private=True)
    add(brain, "Zebra uploads retry 5 times.", private=True)
    assert brain.review().counts == {"conflict": 1}
    brain.distil(model="pi", review=True, synonyms=True)
    assert host.calls == []


def test_doctor_tells_of_a_failure_in_the_background(brain, past, host, home, repo):
    def told():
        return [check.detail for check in brain.doctor().checks if check.name == "distil"]

    write(home, "settings.toml", 'distil_model = "pi"\n')
    host.answers("fail")
    background.distil(str(repo))
    assert ["Please sign in" in detail for detail in told()] == [True]
    brain.distil()
    assert told() == []
    write(home, "settings.toml", 'distil_model = "no-such-host"\n')
    background.distil(str(repo))
    assert ["needs a `url`" in detail for detail in told()] == [True]


def test_history_can_be_written_while_a_model_is_asked(brain, past, repo, monkeypatch):
    def send(*arguments):
        with closing(sqlite3.connect(store_file(repo).with_name("history.sqlite"), 0)) as db:
            db.execute("BEGIN IMMEDIATE")
        return asked(*arguments)

    asked = Headless.send
    monkeypatch.setattr(Headless, "send", send)
    assert brain.distil(model="pi").use.calls == 2
