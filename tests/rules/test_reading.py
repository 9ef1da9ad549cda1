"""Rule files are found, and read as their authors meant them."""

from pathlib import Path

import pytest

from somna.rulefiles.reading import read
from support import commit, texts, write

KEY = "AKIA" + "Q7ZP4MXW2KD9RTLB"


def rules_of(text):
    return [rule.text for rule in read("AGENTS.md", text).rules]


@pytest.mark.parametrize(
    "steps",
    [
        "**Rotating the replica:**\n1. Pause writes\n2. Promote\n3. Delete the old primary",
        "**Replik wechseln:**\n\n1. Schreiben anhalten\n2. Befördern\n3. Alten Primär löschen",
        "切换副本：\n1. 暂停写入\n2. 提升副本\n3. 删除旧主库",
        "1) Pause writes\n2) Delete the old primary",
        "- Schritt 1: Anhalten\n- Schritt 2: Löschen",
        "- First pause writes.\n- Then delete the old primary.",
        "1. Pause:\n\n```sh\ndb pause\n```\n\nWait for it.\n\n2. Delete:\n\n```sh\ndb drop\n```",
        "1. Pause writes\n- and tell support",
        "Paso 1: Pausar.\n\nPaso 2: Promover.\n\nPaso 3: Borrar.",
        "First, pause writes.\n\n```sh\ndb pause\n```\n\nFinally delete the old primary.",
        "### 1. Tag it\n\nRun git tag.\n\n### 2. Drop staging\n\n- Drop it entirely.",
    ],
)
def test_steps_stay_together(steps):
    assert rules_of(f"## Replica\n\n{steps}\n\n## Other\n\n- Use tabs.") == [steps, "Use tabs."]


def test_numbered_rules_stand_alone_and_a_glossary_does_not():
    assert rules_of("## Rules\n1. Use tabs.\n2. Log in JSON.") == ["Use tabs.", "Log in JSON."]
    glossary = "\n".join(f"- `{name}/` — The {name}" for name in ("logo", "chat", "list", "anim"))
    assert rules_of(glossary) == [glossary]


@pytest.mark.parametrize(
    "content",
    [
        "-\u00a0Use tabs.\n-\u2003Log in JSON.\n",
        "\ufeff- Use tabs.\r\n- Log in JSON.\r\n",
        "- Use tabs.\r- Log in JSON.\r",
        "- Use tabs.\n\n```\n\n- Log in JSON.\n",
        "- Use tabs.\n\n<!-- to do\n\n- Log in JSON.\n",
        "---\nowner: web\nno key here\n---\n- Use tabs.\n- Log in JSON.\n",
        f"- Use tabs.\n- Deploy with {KEY}\n- Log in JSON.\n",
        "- Use tabs.\n- Log in JSON.\n".encode("utf-16"),
    ],
)
def test_an_odd_line_costs_no_other(brain, bring, content):
    bring({"AGENTS.md": content})
    assert sorted(texts(brain.list().memories)) == ["Log in JSON.", "Use tabs."]


def test_a_secret_or_a_stray_byte_is_reported_at_its_line(brain, bring):
    steps = f"1. Log in.\n2. Export {KEY}\n3. Deploy.\n\n- Caf\xe9 is closed.\n".encode("latin-1")
    assert [(w.file, w.line) for w in bring({"AGENTS.md": steps}).warnings] == [
        ("AGENTS.md", 2),
        ("AGENTS.md", 5),
    ]
    [memory] = brain.list().memories
    assert memory.text.startswith("1. Log in.\n2. [a line with a secret]\n3. Deploy.")


def test_no_line_of_a_key_is_kept():
    key = (
        "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAx7Qd9Zk3Lm\n-----END RSA PRIVATE KEY-----"
    )
    assert "MIIE" not in "".join(rules_of(f"Sign with:\n\n```\n{key}\n```\n"))


def test_kinds_come_from_headings_and_wording(brain, bring):
    rules = """\
## Commands
- **Test**: `make test`
## Common gotchas
- The cache outlives a deploy.
## Architecture
- The queue is NATS.
## Other
- Never log a card number.
- Keep functions short.
- Warning: `save` swallows errors.
- We chose SQLite for its backups.
- Nutze Tabulatoren.
"""
    bring({"AGENTS.md": rules})
    memories = brain.list().memories[::-1]
    kinds = "command gotcha fact convention convention gotcha decision convention"
    assert [memory.kind for memory in memories] == kinds.split()
    assert memories[3].importance > memories[4].importance > memories[2].importance


@pytest.mark.parametrize(
    ("name", "head", "scope"),
    [
        (".rules", "", None),
        (".clinerules/style.md", "", None),
        (".roo/rules/style.md", "", None),
        (".windsurf/rules/a.md", "trigger: always_on", None),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.ts, *.{js,jsx}", ["*.ts", "*.{js,jsx}"]),
        (".windsurf/rules/a.md", "trigger: manual", []),
        (
            ".github/instructions/a.instructions.md",
            'applyTo: "**/*.py,docs/**"',
            ["**/*.py", "docs/**"],
        ),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', None),
        (".claude/rules/api/a.md", "paths:\n  - src/api/**", ["src/api/**"]),
        ("web/.claude/CLAUDE.md", "", ["web/"]),
        ("web/.cursor/rules/a.mdc", "globs: *.tsx", ["web/**/*.tsx"]),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true", ["web/"]),
        (".cursor/rules/a.mdc", "description: Tabs", []),
    ],
)
def test_auto_finds_each_host_s_files_with_their_scope(brain, bring, name, head, scope):
    bring({name: f"---\n{head}\n---\nUse tabs." if head else "Use tabs."})
    [memory] = brain.list().memories
    applies_to = None if memory.applies_to is None else list(memory.applies_to)
    assert (memory.text, memory.rule_file, applies_to) == ("Use tabs.", name, scope)


def test_auto_takes_what_hosts_load_and_nothing_else(brain, bring):
    files = {
        "AGENTS.md": "Replaced.",
        "AGENTS.override.md": "Override.",
        "CLAUDE.md": "@docs/style.md\n\nSee `@docs/other.md`.",
        "docs/style.md": "Imported.",
        "docs/other.md": "Only named.",
        "docs/agents.md": "A page about agents.",
        "node_modules/a/AGENTS.md": "A dependency's.",
        ".clinerules/workflows/release.md": "A workflow.",
    }
    bring(files)
    assert sorted(texts(brain.list().memories)) == [
        "Imported.",
        "Override.",
        "See `@docs/other.md`.",
    ]


def test_auto_finds_the_user_s_own_rules(brain, bring, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path, ".claude/rules/git/commits.md", "Sign commits.")
    write(tmp_path, ".codex/AGENTS.md", "Replaced.")
    write(tmp_path, ".codex/AGENTS.override.md", "Be brief.")
    bring()
    assert {(m.text, m.scope) for m in brain.list().memories} == {
        ("Sign commits.", "user"),
        ("Be brief.", "user"),
    }
    write(Path.home(), ".codex/AGENTS.override.md", "Be very brief.")
    assert sorted(texts(brain.list().memories)) == ["Be very brief.", "Sign commits."]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "---\nprivate: true\n---\nMine."},
        {"CLAUDE.md": "<!-- private -->\n\nMine."},
        {"CLAUDE.md": "# Rules\n## Ports (private)\nMine."},
        {"CLAUDE.md": "Mine.", ".gitignore": "CLAUDE.md"},
        {"web/CLAUDE.local.md": "Mine."},
        {".cursor/rules/a.mdc": "---\nvisibility: private\n---\nMine."},
    ],
)
def test_no_privacy_mark_is_dropped(brain, bring, files):
    bring(files)
    assert [memory.private for memory in brain.list().memories] == [True]


def test_a_file_that_git_does_not_export_can_be_named(brain, repo, bring):
    write(repo, ".gitattributes", "/tests export-ignore\n")
    write(repo, "tests/gen.py", "SEED = 7\n")
    write(repo, "CLAUDE.md", "- `SEED` in `tests/gen.py` is 7.\n")
    commit(repo)
    write(repo, "tests/gen.py", "SEED = 8\n")
    assert "says `7`" in bring().items[0].stale


def test_a_private_element_hides_the_rules_that_it_touches(brain, bring):
    bring({"CLAUDE.md": "- Use <private>lemur</private>.\n- Use tabs.\n\n<private>\n\n- Port 81."})
    assert [memory.private for memory in brain.list().memories[::-1]] == [True, False, True]
