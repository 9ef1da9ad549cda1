"""Standard LSP."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support import add, commit, git, places, state_of, store_file, texts, write

CAP = "`compute_fare` charges 20 cents a minute."
OPENING = {"window": {"showDocument": {"support": True}}}


def span(line, start, end_line, end):
    return {
        "start": {"line": line, "character": start},
        "end": {"line": end_line, "character": end},
    }


def file_of(uri):
    return Path(unquote(urlsplit(uri).path))


def actions(editor, uri, selection, **context):
    offered = editor.about(
        "codeAction", uri, range=selection, context={"diagnostics": [], **context}
    )
    return {each["title"].split()[0]: each["command"] for each in offered}


def run(editor, command):
    return editor.call(
        "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
    )


def test_hover_on_a_definition_and_on_its_uses(editor, brain, repo, fares):
    add(brain, CAP)
    add(brain, "Amounts are scaled.", anchors=["fares.py::Ledger.get"])
    uri = editor.open("fares.py")
    assert CAP in editor.hover(uri, 3, 8)
    assert editor.hover(uri, 4, 12) is editor.hover(uri, 99, 99) is None
    use = editor.open("new.py", "total = compute_fare(3) + options.get('tip')")
    assert CAP in editor.hover(use, 0, 10)
    assert editor.hover(use, 0, 35) is None
    editor.edit(use, 2, text="Ledger().get('tip')")
    assert "Amounts are scaled." in editor.hover(use, 0, 10)


def test_diagnostics_follow_the_unsaved_buffer(editor, brain, fares):
    memory_id = add(brain, CAP)
    uri = editor.open("fares.py")
    editor.diagnostics(uri, 1, 0)
    editor.edit(uri, 2, text="\n" + fares.replace("20", "25"))
    [found] = editor.diagnostics(uri, 2, 1)
    assert (found["range"], found["data"]) == (span(4, 4, 4, 16), {"id": memory_id})
    assert found["message"].endswith("The memory says `20`, but `compute_fare` now has `25`.")
    assert "**stale**" in editor.hover(uri, 4, 5)
    for version, text in enumerate(
        [fares.replace("(minutes):", "(min"), fares.replace("compute_", "a_")], 3
    ):
        editor.edit(uri, version, text=text)
        editor.diagnostics(uri, version, 0)
    editor.edit(uri, 5, text="x = 1\n")
    assert editor.diagnostics(uri, 5, 1)[0]["range"] == span(0, 0, 0, 5)
    editor.notify("textDocument/didClose", textDocument={"uri": uri})
    editor.diagnostics(uri, None, 0)
    assert editor.call("memory/check")["memories"] == []


def test_another_process_s_conflict_appears_at_the_symbol(editor, brain, fares):
    add(brain, CAP)
    uri = editor.open("fares.py")
    add(brain, CAP.replace("20", "30"))
    found = editor.diagnostics(uri, 1, 2)
    assert {each["code"] for each in found} == {"conflict"}
    assert editor.about("codeLens", uri)[0]["command"]["title"] == "2 memories, 2 in conflict"


def test_code_that_moved_to_another_file_is_annotated_there(editor, brain, repo, fares):
    add(brain, CAP)
    add(brain, "Ask Finance before touching fares.py.")
    (repo / "billing").mkdir()
    git(repo, "mv", "fares.py", "billing")
    lenses = editor.about("codeLens", editor.open("billing/fares.py"))
    assert [lens["range"]["start"]["line"] for lens in lenses] == [0, 3]


@pytest.mark.parametrize("has_lenses", [True, False])
def test_hints_stand_in_for_lenses(spawn, repo, brain, fares, has_lenses):
    add(brain, CAP)
    editor = spawn().start(repo, {"textDocument": {"codeLens": {}} if has_lenses else {}})
    hints = editor.about("inlayHint", editor.open("fares.py"), range=span(0, 0, 9, 0))
    expected = [({"line": 3, "character": 26}, "1 memory")]
    assert [(hint["position"], hint["label"]) for hint in hints] == ([] if has_lenses else expected)


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 14), ("utf-16", 11), ("utf-32", 10)])
def test_positions_in_each_encoding_with_any_line_end(spawn, repo, brain, encoding, start):
    text = "# a\f\u2028b\r\nx = '😀é'; MAX_TRIES = 3\r\n"
    write(repo, "ö 100%.py", text)
    add(brain, "`MAX_TRIES` is 3.")
    editor = spawn().start(repo, {"general": {"positionEncodings": [encoding]}})
    assert editor.capabilities["positionEncoding"] == encoding
    uri = editor.open("ö 100%.py", text)
    assert editor.hover(uri, 1, start)
    assert not editor.hover(uri, 1, start - 1)
    editor.edit(uri, 2, range=span(1, start + 12, 1, start + 13), text="5")
    [found] = editor.diagnostics(uri, 2, 1)
    assert (found["range"], "now has `5`" in found["message"]) == (
        span(1, start, 1, start + 9),
        True,
    )


def test_it_is_quiet_without_a_store_and_makes_none(editor, repo, fares, home):
    uris = [
        editor.open("fares.py"),
        *(
            editor.open(u, "[[a]] b")
            for u in ("untitled:1.md", "git://x/y.py", "file:///usr/x.py", "file:///%00")
        ),
    ]
    for uri in uris:
        assert not editor.hover(uri, 0, 3)
        assert editor.about("codeLens", uri) == editor.about("documentLink", uri) == []
        assert actions(editor, uri, span(0, 0, 0, 0)) == {}
    assert editor.call("workspace/symbol", query="fare") == []
    assert not [message for message in editor.inbox if message["method"] == "window/showMessage"]
    assert (store_file(repo).parent.exists(), home.exists()) == (False, False)


def test_memory_text_stays_inert_in_a_hover(editor, brain, fares):
    nasty = "![x](https://example.com/x) [a](command:b) <img src=x>\n===\n\n# H\n```\n\x1b[2J\u202e"
    add(brain, nasty, title="**[t](u)**", anchors=["compute_fare"])
    shown = editor.hover(editor.open("fares.py"), 3, 5)
    html = MarkdownIt().render(shown)
    assert not [tag for tag in ("<a", "<img", "<h1", "<pre", "\x1b", "\u202e") if tag in html]
    assert "[a](command:b) &lt;img src=x&gt;" in html


def test_verify_confirm_and_forget_as_code_actions(editor, brain, fares, repo):
    memory_id = add(brain, "`compute_fare` is capped.")
    changed = fares.replace("20", "25")
    uri = editor.open("fares.py", changed)
    editor.diagnostics(uri, 1, 1)
    here = span(3, 0, 3, 0)
    assert actions(editor, uri, here, only=["source.organizeImports"]) == {}
    run(editor, actions(editor, uri, here, only=["quickfix"])["Verify"])
    editor.diagnostics(uri, 1, 0)
    write(repo, "fares.py", changed)
    assert not brain.show(memory_id).memory.stale
    assert run(editor, actions(editor, uri, here)["Confirm"])["memories"][0]["confirmations"] == 1
    run(editor, actions(editor, uri, here)["Forget"])
    assert state_of(brain, memory_id) == "forgotten"
    error = editor.error("workspace/executeCommand", command="somna.forget", arguments=[{"id": 1}])
    assert error["data"]["field"] == "id"


def test_a_selected_comment_is_remembered_of_the_code_below(editor, brain, fares):
    uri = editor.open("fares.py", fares.replace("def c", "# Tourists pay\n# the same.\ndef c"))
    run(editor, actions(editor, uri, span(3, 0, 5, 0))["Remember"])
    [memory] = brain.list().memories
    assert (memory.text, places(memory)) == ("Tourists pay\nthe same.", ["fares.py::compute_fare"])


def test_saving_a_draft_corrects_the_memory(spawn, repo, brain, fares):
    add(brain, CAP)
    editor = spawn().start(repo, OPENING)
    run(editor, actions(editor, editor.open("fares.py"), span(3, 0, 3, 0))["Correct"])
    draft = file_of(editor.told("window/showDocument")["uri"])
    assert draft.read_text() == CAP
    for text, said in (
        ("ghp_" + "a1B2" * 9, "Nothing was corrected"),
        ("It is free.\n", "Corrected"),
    ):
        draft.write_text(text)
        editor.told("window/showMessage", lambda params, said=said: said in params["message"])
    draft.write_text("It is free on Sundays.\n")
    editor.close()
    assert (texts(brain.list().memories), draft.parent.exists()) == (
        ["It is free on Sundays."],
        False,
    )


def test_links_complete_open_and_follow_the_store(editor, brain):
    memory_id = add(brain, "Tag, then push.", title="Release steps", aliases=["shipping"])
    add(brain, "Odd", title="Release [x]")
    uri = editor.open("notes.md", "😀 [[rel\n[[release-steps|how]] `[[shipping]]` [[nothing]]")
    items = editor.about("completion", uri, position={"line": 0, "character": 8})["items"]
    edits = {item["label"]: item["textEdit"] for item in items}
    assert edits["Release steps"] == {"range": span(0, 5, 0, 8), "newText": "Release steps]]"}
    assert "[" not in edits["Release [x]"]["newText"]
    assert (
        editor.about("completion", editor.open("a.py", "x[["), position={"line": 0, "character": 3})
        is None
    )
    [link] = editor.about("documentLink", uri)
    assert link["range"] == span(1, 0, 1, 21)
    assert "Tag, then push." in file_of(link["target"]).read_text()
    assert "Tag, then push." in editor.hover(uri, 1, 4)
    assert run(editor, actions(editor, uri, span(1, 4, 1, 4))["Open"]) == {"uri": link["target"]}
    brain.purge(memory_id)
    editor.close()
    assert not file_of(link["target"]).exists()


def test_workspace_symbols_lead_to_the_code_or_to_a_page(editor, brain, repo, fares):
    add(brain, CAP)
    add(brain, "Refunds take a week.")
    [code] = editor.call("workspace/symbol", query="cents a minute")
    assert code["location"] == {"uri": (repo / "fares.py").as_uri(), "range": span(3, 0, 3, 0)}
    [plain] = editor.call("workspace/symbol", query="refunds")
    assert "Refunds take a week." in file_of(plain["location"]["uri"]).read_text()
    assert editor.call("workspace/symbol", query="") == []


@pytest.mark.parametrize("selection", [span(2, 0, 3, 0), span(1, 11, 1, 16)])
def test_a_comment_at_the_end_belongs_to_the_code_before_it(editor, brain, selection):
    uri = editor.open("a.py", "def first():\n    a = 1  # Why\n    # Why\n\ndef second(): ...\n")
    run(editor, actions(editor, uri, selection)["Remember"])
    assert places(brain.list().memories[0]) == ["a.py::first"]


def test_a_doubt_informs_and_drift_shows_only_in_the_hover(editor, brain, fares, repo):
    commit(repo)
    add(brain, "There is no OAuth flow.", cites=["compute_fare"])
    write(repo, "oauth.py", "def begin_oauth_flow(): ...")
    commit(repo, "feat: OAuth authorization")
    uri = editor.open("fares.py", fares.replace("minutes", "span"))
    [diagnostic] = editor.diagnostics(uri, 1, 1)
    assert (diagnostic["code"], diagnostic["severity"]) == ("doubted", 3)
    shown = editor.hover(uri, 3, 5)
    assert ("Doubted: Commit" in shown, "Drift: " in shown, "Stale" in shown) == (True, True, False)
    run(editor, actions(editor, uri, span(3, 0, 3, 0), only=["quickfix"])["Verify"])
    editor.diagnostics(uri, 1, 0)


def test_an_open_rule_file_is_audited_as_it_is_typed(editor, repo):
    write(repo, "AGENTS.md", "Be kind.\n")
    uri = editor.open(str(repo / "AGENTS.md"))
    editor.diagnostics(uri, 1, 0)
    editor.edit(uri, 2, text="Be kind.\n\n😀 See HOOKS.md.\n")
    [found] = editor.diagnostics(uri, 2, 1)
    assert (found["code"], found["range"]) == ("path", span(2, 7, 2, 15))
    write(repo, "NOTES.md", "See HOOKS.md.\n")
    editor.diagnostics(editor.open(str(repo / "NOTES.md")), 1, 0)
