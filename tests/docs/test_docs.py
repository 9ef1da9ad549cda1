import re
import runpy
import subprocess
import sys

import pytest

from somna.settings import Settings
from somna.store.events import PAYLOADS
from support import ROOT, SOMNA, git, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def examples(name, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page(name), re.S | re.M))


def test_the_reference_is_up_to_date():
    for path, content in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text() == content, "Run python docs/generate.py"


def test_the_guides_commands_run(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # `somna setup` writes there.
    guides = ("agents", "guide", "dreaming", "work", "importing", "sharing", "reliability")
    commands = [examples(f"{name}.md", "sh") for name in guides]
    script = "\n".join([f"PATH='{SOMNA.parent}':$PATH", *commands])
    done = subprocess.run(["sh", "-ec", script], cwd=repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Corrected" in done.stdout


@pytest.mark.parametrize(
    "name", ["../README.md", "anchors.md", "branches.md", "dreaming.md", "rules.md"]
)
def test_a_console_shows_what_is_printed(with_encoder, repo, name):
    def plain(text):
        return re.sub(r"\b\d[0-9a-z]{9}\b|\d{4}-\d\d-\d\d", "*", text)

    write(repo, "locks/client.py", "MAX_RETRIES = 3\n")
    git(repo, "config", "user.name", "tester")
    git(repo, "config", "user.email", "tester@example.com")
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", examples(name, "console"), re.M)
    assert any(shown for _, shown in steps)
    for command, shown in steps:
        script = f"PATH='{SOMNA.parent}':$PATH; {command}"
        printed = subprocess.check_output(["sh", "-ec", script], cwd=repo, text=True)
        assert plain(shown) in plain(printed)


def test_the_librarys_example_runs(repo, brain):
    subprocess.run([sys.executable, "-c", examples("library.md", "python")], cwd=repo, check=True)
    assert brain.list().total == 3


def test_every_event_field_and_setting_is_written_down():
    names = {name for kind in PAYLOADS.values() for name in (kind.type, *kind.__struct_fields__)}
    assert [name for name in names if f"`{name}`" not in page("format.md")] == []
    assert [key for key in Settings.__struct_fields__ if f"`{key}`" not in page("guide.md")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        target = (path.parent / (file or path.name)).read_text(errors="replace")
        headings = re.findall(r"^#+ (.*)", target, re.M)
        assert not section or section in [title.lower().replace(" ", "-") for title in headings]
