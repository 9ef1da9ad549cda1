"""What the hooks say around a shell command, and after a compaction."""

import pytest

from support import add

UNTRUSTED = "mise ERROR Config files in /home/{}/app/mise.toml are not trusted."


def shell(hook, event, command, **fields):
    return hook(event, tool_name="Bash", tool_input={"command": command}, **fields)


@pytest.mark.parametrize(
    ("rule", "speaks", "silent"),
    [
        ("Use pnpm, never `npm install`.", "cd web && CI=1 npm install -D x", "npm test"),
        ("Use pnpm, never npm install.", "# don't wait\nnpm install>log", "pnpm install"),
        ("Use pnpm, not npm.", "npm test | tail", "echo 'npm test'"),
        ("Don't run `pip` or `poetry`.", "poetry add x", "cat <<EOF\npoetry add\nEOF"),
        ("Never `git push --force`.", "git push origin --force", "git push"),
        ("Never run `go test` without `-race`.", "go test ./...", "go test -race ./..."),
        ("`make e2e` needs Docker running.", "make e2e", "make lint"),
        ("Use `uv sync` instead of `pip install`.", "sudo pip install x", "uv sync"),
    ],
)
def test_a_rule_comes_with_that_very_command(brain, rule, speaks, silent):
    fact = add(brain, rule)
    assert brain.advise(command=silent, session="a").ids == []
    assert brain.advise(command=speaks, session="a").ids == [fact]
    assert brain.advise(command=speaks, session="a").ids == []
    brain.forget(fact)
    assert brain.advise(command=speaks, session="b").ids == []


def test_a_shell_read_counts_as_a_read(brain, hook, fares):
    fact = add(brain, "`FREE_MINUTES` is 10.")
    assert shell(hook, "PreToolUse", "ls fares.py; echo 'open") == ""
    assert fact in shell(hook, "PreToolUse", "sed -n 1,20p fares.py | head")


def test_an_error_brings_the_memory_that_quotes_it_and_not_one_that_shares_a_path(brain, hook):
    locked = add(brain, 'If tests say "database is locked", stop the dev server.')
    port = add(brain, "EADDRINUSE means that the old proxy still runs.")
    add(brain, "Settings are read in cmd/app/cli/settings/load.go.")
    failure = "PostToolUseFailure"
    assert shell(hook, failure, "go vet", error="cmd/app/cli/settings/load.go:3: error") == ""
    error = "Exit code 1\nsqlite3.OperationalError: database is locked"
    assert shell(hook, failure, "pytest", error=error, is_interrupt=True) == ""
    assert locked in shell(hook, failure, "pytest", error=error)
    printed = "Error: listen EADDRINUSE :::80"
    assert shell(hook, "PostToolUse", "npm start", tool_response=f"Exit code: 0\n{printed}") == ""
    passed = {"exit_code": 0, "stdout": f"exit code 1 expected\n{printed}"}
    assert shell(hook, "PostToolUse", "npm start", tool_response=passed) == ""
    assert port in shell(hook, "PostToolUse", "npm start", tool_response=f"Exit code: 1\n{printed}")


def test_an_error_brings_what_made_it_pass_before(brain, session, hook, fares):
    lint = "[lint] ERROR the lint task failed"
    session(
        "old",
        ("typed", "Format it"),
        ("command", "mise run fmt", UNTRUSTED.format("a"), True),
        ("command", "ls", "", False),
        ("command", "mise trust", "", False),
        ("command", "mise run fmt", "", False),
        ("command", "mise run lint", lint, True),
        ("command", "mise run fmt", "", False),
        ("command", "mise run lint ; echo done", "", False),
        ("edit", fares),
        ("command", "mise run lint", "", False),
    )
    brain.scan()
    context = shell(hook, "PostToolUseFailure", "mise run test", error=UNTRUSTED.format("b"))
    assert "> then ran: `mise trust`\n> passed: `mise run fmt`" in context
    assert shell(hook, "PostToolUseFailure", "mise run test", error=UNTRUSTED.format("b")) == ""
    assert shell(hook, "PostToolUseFailure", "mise run lint", error=lint) == ""


def test_after_compaction_the_session_gets_its_rulings_and_commands_back(brain, session, hook):
    brain.scan()
    ruling = "No, don't mock the ledger database in the refund tests."
    twice = [("command", "make test-fast", "", False), ("command", "rm -rf build", "", False)] * 2
    session("other", ("typed", "No, don't cache the avatar thumbnails on disk."))
    path = session(
        "s1",
        ("typed", "Where are refunds?"),
        ("typed", ruling),
        *twice,
        ("typed", "No, use fakes after all."),
    )
    brain.scan()
    context = hook("SessionStart", source="compact", transcript_path=str(path))
    assert context.splitlines()[-4:-1] == [
        f"> user: {ruling}",
        "> user: No, use fakes after all.",
        "> passed: `make test-fast`",
    ]
    assert "avatar" not in context
    assert "make test-fast" not in hook("SessionStart", source="clear")
