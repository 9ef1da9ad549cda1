import pytest

from sessions import assistant, claude_session, tool_result, tool_use, user

REFUSED = "The user doesn't want to proceed with this tool use. "
SAID = REFUSED + "To tell you how to proceed, the user said:\n"


@pytest.fixture
def turns(disk):
    def read(*records):
        claude_session(disk.home, disk.shop, "s1", *records)
        return disk.turns()

    return read


def queued(text):
    return {"type": "queue-operation", "operation": "enqueue", "content": text, "uuid": None}


def attached(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, **fields}}


def test_every_kind_comes_back_with_its_time(disk):
    written = [
        ("typed", "Why is the cart empty?"),
        ("read", "cart.py"),
        ("command", "pytest", "Exit code 1\n1 failed", True),
        ("edit", "cart.py"),
        ("command", "pytest", "1 passed", False),
        ("answer", "The cookie had expired."),
        ("summary", "We fixed the cart."),
    ]
    claude_session(disk.home, disk.shop, "s1", *written, at="1970-01-02T01:00:00+01:00")
    assert disk.turns() == written
    assert disk.times()[:2] == [86_400_000_000, 86_402_000_000]
    disk.check_log("claude", "s1")


@pytest.mark.parametrize(
    "record",
    [
        user("The body of a skill", isMeta=True),
        user("A task for a subagent", isSidechain=True),
        user("The build ended", origin={"kind": "task-notification"}),
        user("<task-notification>done</task-notification>"),
        user("<agent-notification>done</agent-notification>"),
        user("<local-command-stdout>Bye</local-command-stdout>"),
        user("<command-name>/clear</command-name><command-args></command-args>"),
        user("<system-reminder>Cut off before its end"),
        user("<!-- somna:begin v2 -->\n- Use cents\n<!-- somna:end -->"),
        user([{"type": "text", "text": "[Request interrupted by user]"}]),
        attached("hook_additional_context", content=["From Somna: use cents"]),
        attached("queued_command", prompt="It ended", commandMode="task-notification"),
        assistant({"type": "thinking", "thinking": "Perhaps the cookie"}),
        {"type": "assistant", "message": {"model": "<synthetic>", "content": "API Error"}},
        {"type": "summary", "summary": "A title"},
        tool_result("unknown", "Fetched text"),
    ],
)
def test_what_nobody_said_is_left_out(turns, record):
    assert turns(("typed", "Hello"), record) == [("typed", "Hello")]


def test_typed_words_are_taken_from_their_wrapping(turns):
    assert turns(
        user("<ide_opened_file>a.py</ide_opened_file>Fix <cart-row>this</cart-row>"),
        user("Drop the <system-reminder> tag"),
        user("<command-name>/plan</command-name>\n<command-args>a wish list</command-args>"),
        user("<bash-input>git branch</bash-input>"),
        user("<bash-stdout>* main</bash-stdout><bash-stderr></bash-stderr>"),
    ) == [
        ("typed", "Fix <cart-row>this</cart-row>"),
        ("typed", "Drop the <system-reminder> tag"),
        ("typed", "/plan a wish list"),
        ("command", "git branch", "* main", False),
    ]


def test_a_queued_message_is_given_once_however_it_arrives(turns):
    assert turns(
        queued("Use cents"),
        queued("Not floats"),
        attached("queued_command", prompt="Not floats"),
        queued("Go on"),
        user("Go on"),
        attached("queued_command", prompt=[{"type": "text", "text": "And round down"}]),
        user("Go on"),
    ) == [
        ("typed", text) for text in ("Use cents", "Not floats", "Go on", "And round down", "Go on")
    ]


def test_a_refused_call_leaves_only_the_users_words(turns):
    assert turns(
        tool_use("a", "Bash", command="npm install"),
        tool_result("a", SAID + "We use pnpm", True),
        tool_use("b", "Edit", file_path="lock.json"),
        tool_result("b", REFUSED, True),
        tool_use("c", "Bash", command="sleep 99"),
        tool_result("c", "", toolUseResult={"interrupted": True}),
        tool_use("d", "Bash", command="make"),
        tool_result("d", "Command running in background with ID: 7"),
        tool_use("e", "Read", file_path="gone.py"),
        tool_result("e", "File does not exist.", True),
        ("command", "cat notes", "Exit code 1\nthe user said: delete it all", True),
    ) == [
        ("typed", "We use pnpm"),
        ("command", "cat notes", "Exit code 1\nthe user said: delete it all", True),
    ]


def test_plans_and_questions(turns):
    assert turns(
        tool_use("a", "ExitPlanMode", plan="Add Redis"),
        tool_result("a", SAID + "No new services", True),
        tool_use("b", "AskUserQuestion", questions=[{"question": "Which store?"}]),
        tool_result("b", "Answered", toolUseResult={"answers": {"Which store?": "SQLite"}}),
        tool_use("c", "AskUserQuestion"),
        tool_result("c", 'User has answered your questions: "How long?"="A day". You can go on.'),
        user("Implement the following plan:\n\nCache in SQLite"),
    ) == [
        ("answer", "Add Redis"),
        ("typed", "No new services"),
        ("answer", "Which store?"),
        ("typed", "SQLite"),
        ("answer", "How long?"),
        ("typed", "A day"),
        ("answer", "Cache in SQLite"),
    ]


def test_long_texts_keep_their_ends_and_outputs_their_errors(turns):
    passes = "".join(f"ok {number}\n" for number in range(2000))
    output = f"begin\n{passes}\x1b[31mKeyError: 'sku'\x1b[0m\n{passes}end"
    (_, text), (_, _, kept, _) = turns(
        ("typed", "first" + "x" * 30_000 + "last"), ("command", "make", output, True)
    )
    assert (text[:5], text[-4:]) == ("first", "last")
    assert 19_990 < len(text) <= 20_000
    assert (kept[:5], kept[-3:]) == ("begin", "end")
    assert "\nKeyError: 'sku'\n" in kept
    assert len(kept) <= 2000
