"""An inferred anchor raises an alarm only if the change bears on what its memory says."""

import json
import re

import pytest

from support import add, anchor_of, commit, edit, files_holding, git, places, texts, write

FILLER = "".join(f"    report.step_{n} = measure(batch, {n + 100})\n" for n in range(150))
SYNC = f"""\
def sync_accounts(batch, report):
{FILLER}    for account in batch:
        if account.archived:
            continue
        attempts = 0
        reply = gateway.push(account, timeout=30)
        validate_token(reply)
{FILLER.replace("step", "stage")}    return report


def validate_token(reply):
    return reply.token


class ServerConfig:
    host: str
    port: int
"""
KINDS = """\
package kinds

var ProviderKinds = []string{
	"openai",
	"gemini",
	"bedrock",
}

var OutputModes = []string{"text", "json"}
"""
TOOLS = """\
def register(parser, tools):
    parser.add_argument("--dry-run", help="Only pretend")
    tools.add("sourcegraph", search)
    workers = int(os.environ.get("BIKES_WORKERS", 4))
    reply.headers["X-Ride-Signature"] = sign(reply)
"""
FILES = {
    "sync.py": SYNC,
    "kinds.go": KINDS,
    "tools.py": TOOLS,
    "Makefile": "VERSION := 1\n\nlint:\n\truff check .\n\nsure build: lint\n\tpython -m build\n",
    "justfile": "deploy target='prod':\n    ./push {{target}}\n\nclean:\n    rm -r out\n",
    "Taskfile.yml": "tasks:\n  lint-fix:\n    cmds: [golangci-lint run --fix]\n",
    "package.json": json.dumps({"scripts": {"test": "jest", "dev:web": "vite"}}, indent=2),
}
SKIPS = "`sync_accounts` skips archived accounts."
TIMEOUT = "`sync_accounts` pushes with a timeout of 30 seconds."
CALLS = "`sync_accounts` calls `validate_token` on each reply."
PROVIDERS = "`ProviderKinds` has only openai, gemini and bedrock."
WORKERS = "BIKES_WORKERS sets the number of workers, 4 by default."


@pytest.fixture(autouse=True)
def more_files(project, repo):
    for path, content in FILES.items():
        write(repo, path, content)
    commit(repo)


def change(repo, old, new):
    [path] = [path for path, content in FILES.items() if old in content]
    edit(repo, path, old, new)


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        (TIMEOUT, "timeout=30", "timeout=45", "says `30`, but `sync_accounts` now has `45`."),
        ("`sync_accounts` gives up after 30 s.", "timeout=30", "timeout=45", "now has `45`"),
        ("`sync_accounts` pushes to the gateway.", "gateway.push", "queue.push", "is now"),
        (CALLS, "        validate_token(reply)\n", "", "`validate_token`, which has left"),
        (
            SKIPS,
            "        if account.archived:\n            continue\n",
            "",
            "no longer has `if acc",
        ),
        (SKIPS, "if account.archived", "if not account.archived", "is now `if not account"),
        (PROVIDERS, '\t"gemini",\n', '\t"gemini",\n\t"vertex",\n', 'it now has `"vertex",`'),
        (PROVIDERS, '\t"bedrock",\n', '\t"bedrock",\n\t"azure",\n', 'it now has `"azure",`'),
        (PROVIDERS, '\t"gemini",\n', "", 'no longer has `"gemini",`'),
        ("`OutputModes` is one of text and json.", '"json"}', '"json", "csv"}', '"csv"'),
        ("`validate_token` is cheap.", "return reply.token", "yield from ask(server)", "changed"),
        (WORKERS, '"BIKES_WORKERS", 4', '"BIKES_WORKERS", 8', "says `4`, but tools.py now has `8`"),
        (WORKERS, "BIKES_WORKERS", "BIKES_THREADS", "now has `BIKES_THREADS`"),
        ("Pass --dry-run to try it.", "--dry-run", "--pretend", "now has `--pretend`"),
        ("The `sourcegraph` tool is slow.", '"sourcegraph"', '"search"', "now has `search`"),
        ("Replies carry `X-Ride-Signature`.", "X-Ride-Sig", "X-Sig", "now has `X-Signature`"),
        ("Run `make lint` first.", "\nlint:", "\ncheck:", "no longer defines the target `lint`"),
        ("`make lint` runs ruff.", "ruff check .", "flake8", "`ruff check .` is now `flake8`"),
        ("Ship with just deploy.", "deploy target", "ship target", "the target `deploy`"),
        ("Use `task lint-fix`.", "lint-fix:", "fmt:", "`tasks.lint-fix` is not in Taskfile.yml"),
        ("Start it with npm run dev:web.", '"dev:web": "vite"', '"x": "y"', "is not in package"),
    ],
)
def test_a_change_to_what_it_says_is_an_alarm(brain, repo, text, old, new, reason):
    memory_id = add(brain, text)
    change(repo, old, new)
    [memory] = brain.check().memories
    assert memory.id == memory_id
    assert reason in memory.anchors[0].reason


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (TIMEOUT, "step_7 = measure(batch, 107)", "step_7 = measure(batch, 30, fast=True)"),
        (TIMEOUT, "reply = gateway.push(", "answer = bridge.send("),
        (TIMEOUT, "timeout=30)", "timeout=30, trace=True)"),
        (SKIPS, "attempts = 0", "tries = 1"),
        (SKIPS, "    return report\n", "    log(report)\n    return report\n"),
        (CALLS, "stage_3 = measure", "stage_3 = estimate"),
        (
            "`ServerConfig` holds the host and the port.",
            "    port: int\n",
            "    port: int\n    tls: bool\n",
        ),
        (
            "`ProviderKinds` has such as openai, gemini and bedrock.",
            '\t"gemini",\n',
            '\t"gemini",\n\t"x",\n',
        ),
        (
            "`validate_token` is cheap.",
            "(reply):\n    return reply.",
            "(answer):\n    return answer.",
        ),
        ("Run `npm test` before a commit.", '"jest"', '"vitest run"'),
    ],
)
def test_any_other_change_is_drift(somna, brain, repo, text, old, new):
    memory_id = add(brain, text)
    change(repo, old, new)
    memory = brain.show(memory_id).memory
    assert not memory.stale
    assert (memory.anchors[0].state, memory.anchors[0].drift) == ("changed", True)
    assert (brain.check().memories, brain.check().drifted, brain.review().total) == ([], (), 0)
    assert texts(brain.check(all=True).drifted) == [text]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Run `make lint` first.", "ruff check .", "flake8"),
        ("Run `make lint` first.", "python -m build", "hatch build"),
        (WORKERS, "Only pretend", "Change nothing"),
    ],
)
def test_a_target_or_a_literal_does_not_mind_the_rest_of_its_file(brain, repo, text, old, new):
    memory_id = add(brain, text)
    change(repo, old, new)
    assert anchor_of(brain, memory_id).state == "fresh"


def test_drift_is_shown_only_where_it_is_asked_for(somna, brain, repo):
    memory_id = add(brain, TIMEOUT)
    change(repo, "step_2 = measure", "step_2 = guess")
    for command in (["show", memory_id], ["check", "--all", "--strict"]):
        assert "sync.py::sync_accounts  drift" in somna(*command).stdout
    for command in (["check"], ["recall", "sync timeout"], ["brief"], ["list"]):
        assert not re.search("(?i)drift|stale|guess", somna(*command).stdout)


def test_an_anchor_that_was_given_minds_any_change_and_a_citation_does_not(somna, brain, repo):
    given = somna.add("Archived accounts are skipped.", "--anchor", "sync_accounts")
    cited = somna.add("An archived account is never pushed.", "--cite", "sync.py::sync_accounts")
    change(repo, "attempts = 0", "tries = 0")
    assert [memory.id for memory in brain.check().memories] == [given]
    corrected = brain.correct(cited, "No archived account is pushed.").memory
    assert places(corrected) == ["sync.py::sync_accounts"]
    change(repo, "    return report\n", "    return None\n")
    assert not brain.show(corrected.id).memory.stale
    change(repo, "if account.archived", "if account.closed is None")
    assert brain.show(corrected.id).memory.stale


def test_a_cited_file_minds_the_lines_that_the_memory_describes(brain, repo):
    memory_id = add(brain, "Archived accounts are skipped.", cites=["sync.py"])
    change(repo, "timeout=30", "timeout=45")
    assert anchor_of(brain, memory_id).state == "fresh"
    change(repo, "        if account.archived:\n            continue\n", "")
    assert brain.show(memory_id).memory.stale


def test_a_line_or_a_literal_that_only_moved_is_no_alarm(brain, repo):
    add(brain, TIMEOUT)
    add(brain, WORKERS)
    line = "reply = gateway.push(account, timeout=30)"
    change(repo, line, "reply = push_one(account)")
    write(
        repo, "sync.py", f"{(repo / 'sync.py').read_text()}\ndef push_one(account):\n    {line}\n"
    )
    write(repo, "pool.py", 'size = int(os.getenv("BIKES_WORKERS") or 4)\n')
    (repo / "tools.py").unlink()
    assert brain.check().memories == []
    (repo / "pool.py").unlink()
    assert texts(brain.check().memories) == [WORKERS]


@pytest.mark.parametrize(
    ("text", "code", "edited"),
    [
        (
            "In `draw_all`, `width` is shared.",
            "a(width)\n b(width)\n c(width)",
            "a(width)\n c(width)",
        ),
        ("To use `draw_all`: 1. Open it. 2. Look.", "wait(1)\n wait(2)", "wait(5)\n wait(6)"),
        ("`draw_all` needs Bubble Tea v2.", "tea.pad(2)", "tea.pad(4)"),
        ("`draw_all` extends the frame.", "kind = Box.extends", "kind = Box.plain"),
    ],
)
@pytest.mark.parametrize("given", [[], ["draw_all"]])
def test_no_reason_says_what_is_not_so(brain, repo, text, code, edited, given):
    write(repo, "draw.py", f"def draw_all():\n {code}\n")
    memory_id = add(brain, text, anchors=given)
    write(repo, "draw.py", f"def draw_all():\n {edited}\n")
    anchor = anchor_of(brain, memory_id)
    assert (anchor.state, anchor.contradicted) == ("changed", None)
    assert "says" not in anchor.reason


def test_a_template_is_read_to_its_end(brain, repo):
    jobs = "<% if hosted? %>\n: [\n<% end %>\n# Mail\nbundle:\n  schedule: every 30 minutes\n"
    write(repo, "jobs.yml", "bundle:\n  schedule: every 30 minutes\n")
    memory_id = add(brain, "jobs.yml runs the bundle on a schedule of 30 minutes.")
    write(repo, "jobs.yml", jobs)
    assert not brain.show(memory_id).memory.stale


@pytest.mark.parametrize("word", ["OAuth", "SQLite", "TypeScript", "WebSocket"])
def test_an_ordinary_word_is_no_anchor(brain, repo, word):
    write(repo, "dialog.go", f"package ui\ntype {word} struct {{ shown bool }}\n")
    assert brain.remember(f"There is no {word} flow.").memory.anchors == []
    assert places(brain.remember(f"`{word}` is a dialog.").memory) == [f"dialog.go::{word}"]


@pytest.mark.parametrize("text", ["We make sure of it.", "It is just clean.", "Use `make docs`."])
def test_english_and_missing_targets_are_no_anchors(somna, text):
    assert "no anchor" in somna("remember", text).stdout


def test_a_renamed_symbol_that_also_changed_outdates_the_name(brain, repo):
    memory_id = add(brain, SKIPS)
    change(repo, "def sync_accounts(batch, report)", "def push_accounts(batch, report, log)")
    reason = "The memory says `sync_accounts`, but that code is now sync.py::push_accounts."
    assert anchor_of(brain, memory_id).reason == reason


def test_verifying_makes_the_same_alarm_less_likely_and_is_no_praise(brain, repo):
    kept = add(brain, "Run the tests.", kind="command")
    noisy = add(brain, "`MAX_RETRIES` guards against throttling.")
    before = brain.show(noisy).memory
    for old, new, is_alarm in ((3, 4, True), (4, 5, True), (5, 6, False)):
        edit(repo, "locks/client.py", f"= {old}", f"= {new}")
        assert brain.show(noisy).memory.stale == is_alarm
        brain.verify([noisy])
    after = brain.show(noisy).memory
    assert (after.strength, after.confirmations, after.verifications) == (before.strength, 0, 3)
    assert brain.brief(budget=50).ids == [kept]


def test_one_command_verifies_all_that_a_symbol_or_a_commit_raised(somna, brain, repo):
    first, second = add(brain, TIMEOUT), add(brain, "`sync_accounts` waits 30 s for the gateway.")
    other = add(brain, "`MAX_RETRIES` is 3.")
    edit(repo, "locks/client.py", "= 3", "= 5")
    retries = commit(repo)
    change(repo, "timeout=30", "timeout=45")
    commit(repo)
    assert {m["id"] for m in somna.json("check", "--since", retries)["memories"]} == {first, second}
    verified = somna.json("verify", "--place", "sync_accounts")["memories"]
    assert {memory["id"] for memory in verified} == {first, second}
    assert [m["id"] for m in somna.json("verify", "--commit", retries)["memories"]] == [other]
    somna("check", "--strict")
    assert somna.error("verify", status=2)["code"] == "invalid_params"
    assert somna.error("verify", "--commit", "nowhere")["code"] == "not_found"
    git(repo, "checkout", "-q", "HEAD~2")
    somna("check", "--strict")


@pytest.mark.parametrize(
    ("file", "code", "text", "old", "new", "is_alarm"),
    [
        ("a.py", "def fee():\n rate = 0.15\n tax = 20", "`fee()` takes 15%.", "0.15", "0.2", True),
        ("a.py", "def fee():\n add(150)\n tax = 20", "`fee()` adds 150.", "20", "21", False),
        ("a.py", "def fee():\n add(150)", "`fee()` adds 150.", "150)", "FEE)\nFEE = 150", False),
        (
            "a.py",
            "def go():\n log('skips old jobs')",
            "`go()` skips old jobs.",
            "skips",
            "no",
            False,
        ),
        (
            "a.go",
            "package a\ntype Flags struct {\n A int\n}",
            "`Flags` has no debug field.",
            " A",
            " Debug bool\n A",
            True,
        ),
        (
            "a.json",
            '{\n"react": "^18.2.0"\n}',
            "We use React 18, see a.json.",
            "18.2",
            "19.0",
            True,
        ),
        (
            "a.json",
            '{\n"react": "^18.2.0"\n}',
            "We use React 18, see a.json.",
            "18.2",
            "18.3",
            False,
        ),
        (
            "a.yml",
            "gzip: on\n" + "\n".join(f"k{n}: 0" for n in range(9)),
            "In a.yml gzip is on.",
            "on",
            "off",
            True,
        ),
    ],
)
def test_values_as_people_state_them(brain, repo, file, code, text, old, new, is_alarm):
    write(repo, file, code)
    memory_id = add(brain, text)
    edit(repo, file, old, new)
    memory = brain.show(memory_id).memory
    assert (bool(memory.anchors), memory.stale) == (True, is_alarm)


def test_a_replacement_is_never_a_line_that_was_there_before(brain, repo):
    code = 'def open_url():\n if win:\n  args = ["start"]\n elif cyg:\n  args = ["cygstart"]\n'
    write(repo, "urls.py", code)
    memory_id = add(brain, "On Windows `open_url` runs `start`.")
    edit(repo, "urls.py", 'if win:\n  args = ["start"]\n elif', "if")
    assert (
        anchor_of(brain, memory_id).reason == "The memory says `start`, which has left `open_url`."
    )


def test_anchoring_an_inferred_place_makes_it_strict(brain, repo):
    memory_id = add(brain, SKIPS)
    brain.anchor(memory_id, ["sync_accounts"])
    change(repo, "attempts = 0", "tries = 0")
    assert brain.show(memory_id).memory.stale


def test_neither_harmless_commits_nor_verified_drift_silence_an_alarm(brain, repo):
    memory_id = add(brain, SKIPS)
    for step in (1, 2, 3):
        change(repo, f"step_{step} = measure", f"step_{step} = guess")
        brain.verify([memory_id])
    harmless = commit(repo)
    change(repo, "if account.archived", "if not account.archived")
    commit(repo)
    assert brain.verify(commit=harmless).memories == []
    assert brain.show(memory_id).memory.stale


def test_a_credential_beside_a_named_variable_is_neither_kept_nor_shown(somna, brain, repo):
    first, second = "9f8a7d6c5b4e3f2a1b0c9d8e7f6a5b4c", "0a1b2c3d4e5f6a7b8c9d0e1f2a3b4c5d"
    write(repo, ".env", "MAIL_KEY=hunter2\n")
    write(repo, "mail.conf", f"MAIL_HOST=a\nMAIL_KEY={first}\n")
    add(brain, "Mail is sent only if `MAIL_KEY` is set.", cites=[".env", "mail.conf"])
    edit(repo, "mail.conf", first, second)
    assert second not in somna("check", "--all").stdout
    assert not [word for word in (first, "hunter2") if files_holding(repo / ".git" / "somna", word)]


def test_an_anchor_of_an_earlier_release_is_judged_by_the_values_it_quotes(
    brain, repo, monkeypatch
):
    monkeypatch.setattr("somna.anchors.sighting.passages_in", lambda *_, **__: None)
    add(brain, TIMEOUT)
    change(repo, "attempts = 0", "tries = 0")
    assert brain.check().memories == []
    change(repo, "timeout=30", "timeout=45")
    assert texts(brain.check().memories) == [TIMEOUT]


def test_nothing_is_said_to_be_gone_while_its_name_is_in_sight(brain, repo):
    write(repo, "bins.conf", "mcp_hub\ngithub-mcp_hub-server\n")
    ignored, moved = (
        add(brain, "bins.conf lists `mcp_hub`."),
        add(brain, "`validate_token` is cheap."),
    )
    edit(repo, "bins.conf", "mcp_hub\ng", "g")
    assert "has left" not in anchor_of(brain, ignored).reason
    (repo / "sync.py").unlink()
    write(repo, "auth.py", "class Guard:\n    def validate_token(self, key):\n        ask(key)\n")
    guess = "It may now be auth.py::Guard.validate_token."
    assert anchor_of(brain, moved).reason == f"sync.py is gone. {guess}"
