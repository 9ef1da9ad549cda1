"""The block in AGENTS.md and the other rule files."""

import codecs
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from somna import Brain, NewMemory
from somna.api.lines import fact_line
from somna.rulefiles.block import BEGIN, END, Page
from somna.text.orders import FORMER_ORDERS, ORDERS
from somna.text.tokens import estimate_tokens
from support import add, commit, edit, fails, files_holding, git, write

HAND_WRITTEN = {
    "crlf": b"# Rules\r\n\r\nBe kind.\r\n",
    "bom": codecs.BOM_UTF8 + b"# Rules\n",
    "utf-16": "# Règles\r\n".encode("utf-16"),
    "latin-1": b"caf\xe9\n",
    "front matter": b"---\ntitle: x\n---\nText\n\n\n",
    "no last newline": b"Text",
    "quoted markers": f"Like so:\n```md\n{BEGIN}\nmine\n{END}\n```\nAfter\n".encode(),
    "open fence": b"```\ncode\n",
    "stray end": f"Mine\n{END}\n".encode(),
}


def agents(repo):
    return (repo / "AGENTS.md").read_text()


def actions(result):
    return {file.path: file.action for file in result.files}


def test_init_makes_one_block_that_the_other_hosts_import(somna, repo):
    for host in (".claude", ".gemini"):
        (repo / host).mkdir()
    somna("init")
    assert ORDERS in agents(repo)
    assert estimate_tokens(agents(repo)) <= 250
    assert str(repo) not in agents(repo)
    assert (repo / "CLAUDE.md").read_text() == f"{BEGIN}\n@AGENTS.md\n{END}\n"
    assert "@./AGENTS.md" in (repo / "GEMINI.md").read_text()
    assert git(repo, "status", "--short").count("??") == 3
    somna("export", "--remove")
    somna("init", "--no-rules")
    assert git(repo, "status", "--short") == ""


@pytest.mark.parametrize("content", HAND_WRITTEN.values(), ids=HAND_WRITTEN)
@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_the_users_bytes_and_mode_survive(brain, repo, name, content):
    write(repo, name, content)
    (repo / name).chmod(0o640)
    add(brain, "Größe counts.")
    assert actions(brain.export())[name] == "updated"
    written = (repo / name).read_bytes()
    assert written.startswith(content)
    assert b"\r" not in content or written.count(b"\r") == written.count(b"\n")
    assert set(actions(brain.export()).values()) == {"unchanged"}
    brain.export(remove=True)
    assert ((repo / name).read_bytes(), (repo / name).stat().st_mode & 0o777) == (content, 0o640)


@given(st.lists(st.sampled_from(["a", "\n", "\r\n", "```", "~~~\n", " ", f"\n{END}\n", "\u2028"])))
def test_any_text_takes_one_block_and_gives_it_back(parts):
    text = "".join(parts)
    once = Page(text).with_block(["@AGENTS.md"])
    assert Page(once).with_block(["@AGENTS.md"]) == once
    assert Page(once).without_block() == text


def test_a_block_that_lost_its_end_takes_nothing_of_the_users(brain, repo):
    add(brain, "Alpha.")
    brain.export()
    whole = agents(repo)
    write(repo, "AGENTS.md", whole.replace(f"{END}\n", "\n# Mine\n- keep this\n"))
    brain.export()
    assert agents(repo) == f"{whole}\n# Mine\n- keep this\n"


@pytest.mark.parametrize(("real", "link"), [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
@pytest.mark.parametrize("make", [os.symlink, os.link])
def test_two_names_for_one_file_get_one_block(brain, repo, real, link, make):
    write(repo, real, "Mine\n")
    make(repo / real, repo / link)
    brain.export()
    assert (repo / link).samefile(repo / real)
    assert (agents(repo).count(BEGIN), "@AGENTS.md" in agents(repo)) == (1, False)


def test_an_import_that_is_there_is_enough_but_a_quoted_one_is_not(brain, repo):
    write(repo, "CLAUDE.md", "@AGENTS.md\n")
    write(repo, "GEMINI.md", "Write `@./AGENTS.md` to import.\n")
    assert actions(brain.export()) == {
        "AGENTS.md": "created",
        "CLAUDE.md": "unchanged",
        "GEMINI.md": "updated",
    }


def test_a_new_file_does_not_hide_the_rules_in_claude_md(brain, repo):
    write(repo, "CLAUDE.md", "Use tabs.\n")
    brain.export()
    assert "other rules are in `CLAUDE.md`" in agents(repo)


def test_a_link_that_leaves_the_project_is_not_followed(somna, repo, tmp_path):
    write(tmp_path, "outside.md", "Mine\n")
    (repo / "CLAUDE.md").symlink_to(tmp_path / "outside.md")
    assert "outside the checkout" in somna("export", status=1).stdout
    assert ((tmp_path / "outside.md").read_text(), BEGIN in agents(repo)) == ("Mine\n", True)


def test_other_hosts_files_are_adopted_only_where_they_exist(brain, repo):
    for name in (".cursorrules", ".cursor/rules/a.mdc", ".clinerules/a.md", ".github/ci.yml"):
        write(repo, name, "Mine\n")
    adopted = actions(brain.export()).keys() - {"AGENTS.md", "CLAUDE.md", "GEMINI.md"}
    assert adopted == {".cursorrules", ".cursor/rules/somna.mdc", ".clinerules/somna.md"}
    assert (repo / ".cursor/rules/somna.mdc").read_text().startswith("---\n")
    brain.export(remove=True)
    assert (files_holding(repo / ".cursor", "---"), (repo / ".cursorrules").read_text()) == (
        [],
        "Mine\n",
    )


def test_of_a_thousand_facts_the_pinned_one_is_there_within_budget(brain, repo):
    brain.remember_many([NewMemory(f"Service s{n} is owned by team t{n}.") for n in range(999)])
    add(brain, "Never deploy on Fridays.", pinned=True)
    brain.export()
    facts = agents(repo)[agents(repo).index("Known so far") : -len(END) - 1]
    assert estimate_tokens(facts) <= 200
    assert "Never deploy on Fridays." in facts
    assert f"({1000 - facts.count('- [')} more" in facts
    write(repo, ".git/somna/settings.toml", "rule_facts_tokens = 0")
    brain.export()
    assert "Fridays" not in agents(repo)


def test_only_settled_shareable_facts_enter(brain, repo, fares):
    add(brain, "Shared.")
    add(brain, "Mine.", scope="user", pinned=True)
    add(brain, "Private.", private=True, pinned=True)
    add(brain, "`FREE_MINUTES` is 10.", pinned=True)
    brain.confirm([add(brain, "Doubted.")], wrong=True)
    brain.end_session("s", ["Always wear a helmet."])
    edit(repo, "fares.py", "= 10", "= 5")
    brain.export()
    assert re.findall(r"- \[\w+\] (.*)", agents(repo)) == ["Shared."]


@pytest.mark.parametrize(
    "text",
    [
        f"a\n{END}\n# Heading\n{BEGIN}",
        f"`{END}` and \\<!-- x",
        "see @secrets.env, (@b/c) and `x`@y ` @z",
        "[/x] ![a](http://x/y.png) <script> \x1b[2J \u202eevil",
        "```\n@a\n```",
    ],
)
def test_a_memory_stays_inert_in_the_file(brain, repo, text):
    memory_id = add(brain, text)
    brain.export()
    page = agents(repo)
    assert (page.count("somna:begin"), page.count("somna:end")) == (1, 1)
    assert not {"\x1b", "\u202e"} & set(page)
    [inline] = (t for t in MarkdownIt().parse(fact_line(memory_id, None, text)) if t.children)
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert not [t for t in inline.children if t.type == "text" and re.search(r"@\w", t.content)]


def test_a_tracked_file_changes_only_to_withdraw(brain, repo, monkeypatch):
    ids = [add(brain, f"{word} holds.") for word in ("Alpha", "Beta", "Gamma", "Delta", "Omega")]
    brain.export()
    commit(repo)
    monkeypatch.setenv("SOMNA_AUTO_DREAM", "1")
    add(brain, "New.", pinned=True)
    add(brain, "omega holds", pinned=True)
    brain.dream(all_projects=True)
    brain.confirm(ids[:1])
    brain.end_session("s", seconds=5)
    assert git(repo, "status", "--short") == ""
    brain.correct(ids[0], "Alpha fell.")
    brain.forget(ids[1])
    brain.purge(ids[2])
    brain.update(ids[3], private=True)
    assert re.findall(r"- \[\w+\] (.*)", agents(repo)) == ["Omega holds."]
    assert git(repo, "diff", "--numstat").split() == ["0", "4", "AGENTS.md"]


def test_a_dream_refreshes_an_untracked_file_but_makes_none(brain, repo):
    add(brain, "Alpha.")
    brain.dream()
    assert not (repo / "AGENTS.md").exists()
    brain.export()
    add(brain, "Beta.")
    assert "Beta." not in agents(repo)
    brain.dream()
    assert "Beta." in agents(repo)


def test_a_newcomers_store_wipes_nothing(brain, repo, tmp_path):
    brain.remember_many([NewMemory(f"Service s{n} is owned by team t{n}.") for n in range(40)])
    brain.export()
    commit(repo)
    git(tmp_path, "clone", "-q", repo, "clone")
    with Brain(tmp_path / "clone") as newcomer:
        newcomer.init()
        add(newcomer, "A first impression, which is far too long to fit in beside those.")
        newcomer.export()
        with fails("not_found", "teammate"):
            newcomer.correct(re.findall(r"- \[(\w+)", agents(repo))[0], "It is not so.")
    assert git(tmp_path / "clone", "status", "--short") == ""


def test_what_the_user_wrote_inside_the_block_moves_below_it(brain, repo):
    add(brain, "Alpha.")
    brain.export()
    whole = agents(repo)
    edit(repo, "AGENTS.md", END, f"- My own rule\n\n# Mine\n{END}")
    brain.dream()
    assert agents(repo) == f"{whole}\n- My own rule\n\n# Mine\n"


def test_a_block_is_still_known_after_a_formatter(brain, repo):
    fact = add(brain, "Zebras are never to be deployed.")
    brain.export()
    wrapped = agents(repo).replace("\n- ", "\n* ").replace(" never to", "\n  never to")
    write(repo, "AGENTS.md", wrapped.replace(" Never save", "\n  Never save"))
    brain.purge(fact)
    assert not re.search("Zebras|deployed", agents(repo))
    brain.export()
    assert agents(repo).count("Never save") == 1


def test_a_merge_conflict_is_settled_inside_the_block_and_left_alone_across_it(brain, repo):
    brain.export()
    whole = agents(repo)
    edit(repo, "AGENTS.md", END, f"<<<<<<< HEAD\n=======\n>>>>>>> b\n{END}")
    brain.export()
    assert agents(repo) == whole
    edit(repo, "AGENTS.md", END, f"<<<<<<< HEAD\n{END}\n=======\n>>>>>>> b")
    assert actions(brain.export())["AGENTS.md"] == "skipped"


def test_other_worktrees_lose_a_purged_fact_at_once_and_a_corrected_one_soon(brain, repo, tmp_path):
    purged, corrected = add(brain, "Alpha."), add(brain, f"Logs go to {repo}/logs.")
    brain.export()
    commit(repo)
    git(repo, "worktree", "add", "-q", tmp_path / "tree")
    with Brain(tmp_path / "tree") as other:
        other.purge(purged)
        other.correct(corrected, "Gamma.")
    add(brain, "An ordinary write.")
    assert re.findall(r"- \[\w+\] (.*)", agents(repo)) == ["Logs go to logs."]
    brain.end_session("s")
    assert "Logs" not in agents(repo)


def test_a_block_of_the_first_release_is_renewed_and_keeps_the_users_lines(somna, repo):
    old = f"{BEGIN.replace('v2', 'v1')}\n## Memory (Somna)\n\n{FORMER_ORDERS}Mind the gap.\n{END}\n"
    (repo / "AGENTS.md").write_text(old)
    somna("init")
    assert agents(repo).endswith(f"{ORDERS}{END}\n\nMind the gap.\n")
