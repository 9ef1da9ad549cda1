"""An agent is told a rule where it applies, unless its host has loaded it."""

import pytest

from somna import Brain
from support import add, texts, write

FILES = {
    "CLAUDE.md": "- Sign each commit.",
    "apps/web/CLAUDE.md": "- Run the tests with vitest.",
    "apps/api/CLAUDE.md": "- Run the tests with pytest.",
    ".cursor/rules/sql.mdc": "---\nglobs: *.{sql,ddl}\n---\nName every constraint.",
    "apps/web/page.ts": "export const page = 1;\n",
    "db/schema.sql": "select 1;\n",
}


def on_file(brain, path, host, session="s"):
    return brain.advise(None, [path], session=session, host=host).markdown


def test_a_nested_rule_keeps_to_its_folder(brain, repo, bring):
    bring(FILES)
    add(brain, "Prices are in cents.")
    brief = brain.brief().markdown
    assert "Sign each commit." in brief
    assert "test" not in brief
    assert "*.{sql,ddl}, apps/api/, apps/web/" in brief
    assert not any(memory.conflicts for memory in brain.list().memories)
    told = on_file(brain, "apps/web/page.ts", "codex")
    assert ("vitest. (for apps/web/)" in told, "pytest" in told) == (True, False)
    assert "Name every constraint." in on_file(brain, "db/schema.sql", "codex")
    assert texts(brain.about("db/schema.sql").memories) == ["Name every constraint."]
    with Brain(repo / "apps" / "api") as inside:
        assert "pytest" in inside.brief().markdown


def test_no_rule_file_s_line_is_copied_into_another(brain, repo, bring):
    web = next(item.id for item in bring(FILES).items if "vitest" in item.excerpt)
    assert brain.correct(web, "Run the tests with jest.").memory.applies_to == ("apps/web/",)
    add(brain, "Prices are in cents.")
    brain.export()
    facts = [line for line in (repo / "AGENTS.md").read_text().splitlines() if "- [" in line]
    assert [line.partition("] ")[2] for line in facts] == ["Prices are in cents."]


@pytest.mark.parametrize(
    ("host", "unloaded"),
    [
        ("claude-code", "agents gemini"),
        ("codex-mcp-client", "claude imported gemini"),
        ("gemini-cli", "claude imported"),
        ("Visual Studio Code", "imported gemini"),
        ("zed", "claude imported gemini"),
        ("pi", "claude imported gemini"),
        ("opencode", "claude imported gemini"),
        ("zcode", "claude imported gemini"),
        ("dsh", "imported gemini"),
        ("some other host", "agents claude imported gemini"),
    ],
)
def test_the_brief_leaves_out_what_the_host_has_loaded(repo, bring, host, unloaded):
    files = {
        "AGENTS.md": "- agents",
        "CLAUDE.md": "- claude\n\n@docs/a.md",
        "docs/a.md": "- imported",
    }
    bring(files | {"GEMINI.md": "- gemini\n\n@./AGENTS.md"})
    with Brain(repo, by=host, agent=True) as agent:
        brief = agent.brief()
        assert {agent.show(each).memory.text for each in brief.ids} == set(unloaded.split())
        assert brief.omitted == 0


def test_a_host_that_falls_back_to_another_name_does_so_in_each_folder(repo, bring):
    bring({"AGENTS.md": "- root", "web/CLAUDE.md": "- web", "web/a.ts": ""})
    with Brain(repo / "web") as inside:
        briefs = {host: inside.brief(host=host).ids for host in ("pi", "dsh", "zcode")}
        assert {host: len(ids) for host, ids in briefs.items()} == {"pi": 0, "dsh": 0, "zcode": 1}


def test_a_link_counts_as_its_file(brain, repo, bring):
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    bring({"AGENTS.md": "- Use tabs."})
    assert brain.brief(host="claude").markdown == ""


def test_codex_is_told_what_lies_past_its_limit(brain, bring):
    bring({"AGENTS.md": f"- Use tabs.\n\n<!-- {'x' * 33_000} -->\n\n- Log in JSON.\n"})
    assert [brain.show(i).memory.text for i in brain.brief(host="codex").ids] == ["Log in JSON."]


def test_the_hooks_do_not_echo(brain, somna, repo, bring):
    bring(FILES)
    assert on_file(brain, "apps/web/page.ts", "claude") == ""
    assert on_file(brain, "db/schema.sql", "cursor") == ""
    for host, is_told in (("claude", False), ("codex", True)):
        told = brain.advise("should I sign each commit?", session=host, host=host).markdown
        assert ("Sign each commit." in told) == is_told
    sent = f'{{"session_id": "h", "cwd": "{repo}"}}'
    for agent, is_told in (("claude-code", False), ("codex", True)):
        told = somna("hook", "SessionStart", "--agent", agent, stdin=sent).stdout
        assert ("Sign each commit." in told) == is_told


def test_what_was_learned_of_a_file_comes_first_and_a_folder_s_rules_come_once(brain, repo, bring):
    rules = "".join(f"- Keep the {word} small.\n" for word in "abcdefghijkl")
    bring({"web/CLAUDE.md": f"{rules}- Never inline `page.ts`.", "web/page.ts": "", "web/b.ts": ""})
    add(brain, "The page flickers in Safari.", anchors=["web/page.ts"])
    lines = on_file(brain, "web/page.ts", "codex").splitlines()
    assert "flickers" in lines[1]
    assert "Never inline" in lines[2]
    assert lines[3].startswith("Rules that apply here from web/CLAUDE.md")
    assert on_file(brain, "web/b.ts", "codex") == ""


@pytest.mark.parametrize(("budget", "is_whole"), [(800, True), (300, False)])
def test_a_pinned_rule_is_cut_only_for_want_of_room(brain, bring, budget, is_whole):
    text = f"Use Money, {'and never a float, ' * 80}except in charts."
    bring({".cursor/rules/money.mdc": f"---\nalwaysApply: true\n---\n{text}"})
    brief = brain.brief(budget).markdown
    assert ("Use Money" in brief, "except in charts. (pinned)" in brief) == (True, is_whole)


def test_a_block_of_commands_stays_readable_on_one_line(brain, bring):
    bring({"AGENTS.md": "```sh\npnpm build   # All packages\npnpm test\n```"})
    assert "`pnpm build # All packages`; `pnpm test`" in brain.brief().markdown


def test_nothing_is_anchored_to_a_file_of_somna_s_making(brain, repo, bring):
    write(repo, "CLAUDE.md", "- The app reads `AGENTS.md` and `CLAUDE.md`.")
    brain.init(no_model=True)
    assert [item.anchors for item in bring().items] == [["CLAUDE.md"]]
