"""Reading and auditing rule files."""

from unittest.mock import patch

from hypothesis import given

from fuzz.fuzzing import FRONT_MATTER, as_bytes, fuzz, scratch_brain, spliced
from somna.audit import paths, references
from support import write

RULES = spliced(
    *("\n", "\n\n", "\r", "# ", "### 1. a\n", "### 2. b\n", "- ", "1. ", "2. ", "  ", "\t", "> "),
    *("```sh\n", "```\n", "`", "|a|b|\n|-|-|\n", "===\n", "<!--", "-->", "<p>", "Never:", "Then "),
    *("make a ", "`npm run b`", "`src/a.py`", "`a.b_c()`", "`**/*.py`", "[a](", ")", "#a", "%00"),
    *("../", "/", "src/\n├── a.py\n└── b/\n", "[a]: ", "a" * 300, "> " * 200, "- " * 200, "\0"),
    *("`::`", "`é_é()`", "`a/[b`", "[a](a%00.md)", "[a](.)", "Use tabs. ", "Never use tabs. "),
    most=25,
)


@fuzz(20)
@given(FRONT_MATTER, RULES, RULES)
def test_any_finding_is_on_a_line_of_its_file(front_matter, first, second):
    files = {"AGENTS.md": first, "CLAUDE.md": second, ".cursor/rules/a.mdc": front_matter + first}
    with scratch_brain() as (brain, folder):
        for name, text in {**files, "src/b.py": "b_c = 1", "Makefile": "b:\n"}.items():
            write(folder / "project", name, as_bytes(text))
        for finding in brain.audit().findings:
            text = files[finding.file]
            assert 1 <= finding.line <= text.count("\n") + text.count("\r") + 1


def test_a_section_that_is_repeated_is_read_and_judged_once(brain, repo):
    write(repo, "AGENTS.md", "## Tests\n\nSee [this](#nowhere).\n\n" * 500)
    with (
        patch.object(references, "_in_prose", wraps=references._in_prose) as read,
        patch.object(paths, "_headings", wraps=paths._headings) as searched,
    ):
        assert [each.line for each in brain.audit().findings] == list(range(3, 2000, 4))
    assert (read.call_count, searched.call_count) == (2, 1)
