"""`somna audit` finds what has rotted in rule files, and little else."""

import pytest

from support import commit, edit, fails, git, write

BEFORE = {
    "internal/old/pkg/a.go": "package pkg\n\nfunc Run() {}\n",
    "internal/config/config.go": "package config\n\nvar UseMocks = false\n\nfunc Load() {}\n",
    "src/server.ts": "export class McpServer {\n  tool(name: string) {\n    run(name);\n  }\n}\n",
    "src/fares.py": "def sync_rates():\n    return 1\n\n\ndef ride_fare():\n    return 2\n",
    "src/auth_util.py": "".join(f"LINE_{n} = {n}\n" for n in range(20)),
    "scripts/seed.sh": "echo seed\n",
    "Makefile": "unit:\n\tgo test ./...\n\nlint:\n\tvet\n",
    "package.json": '{"scripts": {"e2e": "playwright", "dev": "vite"}}',
    "docs/guide.md": "# Guide\n\n## Setting up\n\n## Old part\n",
    "app.json": "{}",
    ".env.example": "PORT=\n",
    "lib/invoice.rb": "class Invoice\nend\n",
    "src/read.py": 'open("app.json")\n',
    ".gitignore": "dist/\n",
}
AFTER = {
    "internal/config/config.go": "package config\n\nfunc Load() {}\n",
    "src/server.ts": "export class McpServer {\n  add(tool: string) {\n    run(tool);\n  }\n}\n",
    "src/fares.py": "def import_rates():\n    return 1\n\n\ndef ride_fare():\n    return 2\n",
    "Makefile": "test:\n\tgo test ./...\nlint:\n\tvet\n%-image:\n\tgo\nA = one two\n$(A):\n\tgo\n",
    "package.json": '{"scripts": {"dev": "vite"}}',
    "docs/guide.md": "# Guide\n\n## Setting up\n",
}


@pytest.fixture
def tidied(repo):
    """The commit that removed much."""
    for name, content in BEFORE.items():
        write(repo, name, content)
    commit(repo)
    for name, content in AFTER.items():
        write(repo, name, content)
    git(repo, "rm", "-qr", "internal/old", "scripts", "app.json", ".env.example", "lib")
    git(repo, "mv", "src/auth_util.py", "src/auth.py")
    commit(repo, "Tidy up")
    return git(repo, "rev-parse", "HEAD").strip()


@pytest.fixture
def audit(brain, repo):
    def run(content, name="AGENTS.md"):
        write(repo, name, content)
        return brain.audit().findings

    return run


REMOVED = [
    ("```sh\ngo test ./internal/old/pkg\n```", "path", "./internal/old/pkg", None),
    ("```go\nconfig.UseMocks = true\n```", "symbol", "config.UseMocks", None),
    ("Call `sync_rates()` first.", "symbol", "sync_rates", "import_rates"),
    ("Register with `McpServer.tool()`.", "symbol", "McpServer.tool", None),
    ("Tokens are in `src/auth_util.py`.", "path", "src/auth_util.py", "src/auth.py"),
    ("Tokens are in auth_util.py:12.", "path", "auth_util.py", "src/auth.py"),
    ("| Seed | `./scripts/seed.sh --all` |\n|-|-|", "path", "./scripts/seed.sh", None),
    ("All are in `scripts/*.sh`.", "path", "scripts/*.sh", None),
    ("Run `make lint unit`.", "command", "make unit", "make test"),
    ("Run `python -m src.auth_util`.", "path", "src/auth_util", "src/auth.py"),
    ("Copy `.env.example`.", "path", ".env.example", None),
    ("An `Invoice` is final.", "symbol", "Invoice", None),
    ("Run `make unit`.", "command", "make unit", "make test"),
    ("```\ncd web && pnpm --filter a e2e\n```", "command", "pnpm e2e", None),
    ("Read [it](docs/guide.md#old-part).", "link", "docs/guide.md#old-part", None),
    ("Read [it](mdc:src/auth_util.py).", "link", "src/auth_util.py", "src/auth.py"),
    (
        "```\nshop/\n├── src/\n│   └── fares.py\n├── docs/\n└── scripts/\n```",
        "path",
        "scripts/",
        None,
    ),
]


def test_what_was_removed_is_found_with_its_commit_and_successor(audit, tidied):
    found = audit("\n\n".join(f"# Part\n\n{text}" for text, *_ in REMOVED))
    assert [(f.kind, f.reference, f.successor) for f in found] == [each[1:] for each in REMOVED]
    assert {finding.commit for finding in found} == {tidied}
    assert found[0].line == 4
    assert found[0].message == f'`./internal/old/pkg` was removed in {tidied[:8]}, "Tidy up".'


def test_what_never_existed_is_found_where_it_is_plainly_meant(audit, tidied):
    rules = """\
- See HOOKS.md.
- Invoices are in `src/billing.py`.
- Use `config.Service`.
- Fares go through `calc_fare` in `src/fares.py`.
- Run `npm run deploy`.
- Read [this](docs/missing.md) and [that](#nowhere).
"""
    found = audit(rules)
    assert [(finding.line, finding.reference, finding.commit) for finding in found] == [
        (1, "HOOKS.md", None),
        (2, "src/billing.py", None),
        (3, "config.Service", None),
        (4, "calc_fare", None),
        (5, "npm run deploy", None),
        (6, "#nowhere", None),
        (6, "docs/missing.md", None),
    ]


def test_what_is_alive_invented_or_foreign_is_not(audit, tidied):
    rules = """\
- `fares.py`, `config/config.go`, `src/fares`, `ride_fare()` and `config.Load` exist.
- Run `make lint`, `npm run dev`, `pnpm install` and `pnpm vitest`. Then make sure it works.
- Run `make web-image` and `make two`.
- Never use `sync_rates`. `make unit` was removed. Use `ride_fare` instead of `src/auth_util.py`.
- Create `src/widgets.py`, e.g. from `src/base.py`. Name it `src/<name>.py` or `src/my_thing.py`.
- The bundle is `dist/app.js`, and the program reads `app.json` or `~/.config/shop.toml`.
- It uses React/Next.js, `useEffect`, `os.path.join`, `tools/call` and `github.com/acme/lib`.
- See [the guide](docs/guide.md#setting-up) and [the site](https://example.com/gone.md).
- Use `docs/style.md` in that repo.

```sh
pytest tests/test_one.py  # A single test
```

```python
# Bad:
sync_rates()
```

<!-- `src/auth_util.py` -->
"""
    assert audit(rules) == []


def test_targets_that_moved_to_an_included_file_and_the_ends_of_names_are_alive(audit, repo):
    write(repo, "mise.toml", '[tasks.unit]\nrun = "cargo test"\n')
    write(repo, "src/run_windows.rs", "")
    commit(repo)
    write(repo, "mise.toml", '[task_config]\nincludes = ["tasks.toml"]\n')
    write(repo, "tasks.toml", '[unit]\nrun = "cargo test"\n')
    rules = (
        "Run `mise run unit`, `mise task ls` or `mise run e2e`. See `_windows.rs`, `src/[kind]/`."
    )
    assert [finding.reference for finding in audit(rules)] == ["mise run e2e"]


def test_a_path_that_has_become_only_the_end_of_another_is_found(audit, repo):
    write(repo, "src/types.ts", "export type A = 1;\n")
    audit("Types are in `src/types.ts`.")
    commit(repo)
    (repo / "core").mkdir()
    git(repo, "mv", "src", "core/src")
    [finding] = audit("Types are in `src/types.ts`.")
    assert finding.message.endswith("by an uncommitted change. It may now be `core/src/types.ts`.")


def test_what_is_not_checked_out_is_not_gone(audit, repo, tidied):
    git(repo, "sparse-checkout", "set", "docs")
    assert audit("`ride_fare` is in [fares](src/fares.py). Use `config.Load`.") == []


def test_only_rules_for_the_same_code_can_contradict(audit):
    audit("- Run the tests with vitest.", "web/AGENTS.md")
    audit("- Use pnpm to install packages.\n- Run the tests with pytest.")
    [finding] = audit("# Rules\n- Use npm to install packages.", "CLAUDE.md")
    assert (finding.kind, finding.file, finding.line) == ("contradiction", "CLAUDE.md", 2)
    assert finding.reference == "AGENTS.md:1"


def test_a_denial_contradicts_only_a_rule_in_like_words(audit):
    audit(
        "- Use pnpm, never npm.\n- Run `bin/dev`, which starts the Rails server and the watchers."
    )
    found = audit("- Use npm, never pnpm.\n- Do not run `rails server` in answers.", "CLAUDE.md")
    assert [(finding.kind, finding.line) for finding in found] == [("contradiction", 1)]


def test_text_past_a_host_s_limit_is_found(audit, brain, repo):
    line = f"{'Be kind. ' * 11}\n"
    assert audit(line * 320) == []
    [finding] = audit(line * 10, "web/AGENTS.md")
    assert (finding.kind, finding.file, finding.line) == ("size", "web/AGENTS.md", 8)
    brain.export()
    assert "Somna's block is among it" in brain.audit(["AGENTS.md"]).findings[0].message


def test_the_command_needs_no_store_and_writes_nothing(somna, repo, home, tidied):
    assert somna.error("audit", "--strict")["code"] == "not_found"
    write(repo, "CLAUDE.md", "Fine.\n\nRun `make unit`, 100%.\n")
    before = sorted(repo.rglob("*"))
    assert somna("audit").stdout.startswith("CLAUDE.md:3: `make unit` was removed from Makefile")
    printed = somna("audit", "--strict", "--format", "github", status=1).stdout
    assert printed.startswith("::error file=CLAUDE.md,line=3,title=Dead command::`make unit`")
    assert somna.json("audit", "--strict", "docs/guide.md")["files"] == ["docs/guide.md"]
    assert (sorted(repo.rglob("*")), home.exists()) == (before, False)


def test_a_file_must_be_text_of_the_project(brain, repo, tmp_path):
    write(repo, "logo.png", b"\x89PNG\0")
    assert [problem.file for problem in brain.audit(["logo.png"]).skipped] == ["logo.png"]
    with fails("not_found"):
        brain.audit(["nowhere.md"])
    with fails("refused"):
        brain.audit([str(tmp_path)])


def test_an_import_marks_those_rules_stale_until_they_are_mended(brain, repo, bring, tidied):
    bring({"AGENTS.md": "- Run `make unit`.\n- Seed with `scripts/seed.sh`.\n- Run `make lint`.\n"})

    def stale():
        return [memory.stale for memory in brain.list().memories[::-1]]

    assert stale() == [True, True, False]
    assert tidied[:8] in brain.check().memories[0].anchors[0].reason
    write(repo, "scripts/seed.sh", "echo seed\n")
    edit(repo, "AGENTS.md", "Run `make unit`", "Run `make test`")
    assert stale() == [False, False, False]


def test_a_second_import_marks_what_has_died_since(brain, repo, bring, tidied):
    bring({"AGENTS.md": "```go\nconfig.Load()\n```"})
    write(repo, "internal/config/config.go", "package config\n")
    [item] = bring().items
    assert (item.action, brain.show(item.id).memory.stale) == ("known", True)
    brain.unanchor(item.id, ["internal/config/config.go"])
    assert bring().items[0].stale is None
