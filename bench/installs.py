"""Install Somna as a user would, and try every part of it from outside the checkout.

    python bench/installs.py python3.11 python3.13

Each interpreter gets two fresh environments: one from a wheel of the working tree, and one from the
git URL of its last commit. The lock file plays no part, so the dependencies are the newest allowed.
It needs uv, git and the network.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from terminal import Terminal

ROOT = Path(__file__).resolve().parent.parent
PATIENCE_SECONDS = 600
GPS = "GPS traces are deleted 30 days after a ride ends."
_PERSONAL = ("SOMNA_", "GIT_", "XDG_", "PYTHON", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")


class TrialError(Exception):
    pass


def run(*command: str | Path, folder: Path, feed: str = "") -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        input=feed,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
    )
    if done.returncode or re.search(r"Traceback|\wWarning: ", done.stderr):
        raise TrialError(f"{command} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


def expect(wanted: str, found: str) -> None:
    if wanted not in found:
        raise TrialError(f"No {wanted!r} in {found[-2000:]!r}")


class Project:
    """A new repository, in which the installed `somna` is the first on the path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        run("git", "init", "-q", folder=folder)

    def somna(self, *arguments: str | Path, feed: str = "") -> str:
        return run("somna", *arguments, folder=self.folder, feed=feed)

    def json(self, *arguments: str) -> Any:
        return json.loads(self.somna("--json", *arguments))

    def browse(self, *arguments: str) -> None:
        terminal = Terminal(["somna", *arguments], self.folder)
        try:
            terminal.wait_for("newest first")
            terminal.type("GPS")
            terminal.wait_for("Why it ranks here")
            terminal.type("\r2")
            terminal.wait_for("Keep both")
        finally:
            status = terminal.close()
        if status:
            raise TrialError(f"The TUI ended with {status}: {terminal.printed[-2000:]!r}")


def demo_tour(project: Project) -> None:
    tour = project.somna("demo")
    expect("how long do we keep location data?", tour)
    expect("now has `5`", tour)


def demo_tui(project: Project) -> None:
    project.browse("demo")


def tui(project: Project) -> None:
    for text in (GPS, "Fares are stored in cents."):
        project.somna("remember", text)
    project.browse()


def lsp(project: Project) -> None:
    expect("stored in cents", run("python", ROOT / "docs" / "client.py", folder=project.folder))


def mcp(project: Project) -> None:
    client = {"name": "bench", "version": "1"}
    calls = [
        ("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        ("tools/call", {"name": "remember", "arguments": {"text": GPS}}),
        ("tools/call", {"name": "recall", "arguments": {"query": "GPS"}}),
    ]
    lines = (
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
        for number, (method, params) in enumerate(calls)
    )
    answers = map(json.loads, project.somna("mcp", feed="".join(lines)).splitlines())
    [recalled] = [answer["result"] for answer in answers if answer.get("id") == 2]
    expect(GPS, recalled["content"][0]["text"])


def hook(project: Project) -> None:
    project.somna("remember", GPS)
    sent = {"session_id": "1", "cwd": str(project.folder), "prompt": "When are GPS traces deleted?"}
    expect(GPS, project.somna("hook", "UserPromptSubmit", feed=json.dumps(sent)))


def languages(project: Project) -> None:
    """A symbol of each language is anchored, and the memory goes stale when their values change."""
    anchors, sources = [], {}
    for fixture in sorted((ROOT / "tests" / "code" / "languages").glob("*.txt")):
        name, symbols, source, _ = re.split(r"^--- \w+\n", fixture.read_text("utf-8"), flags=re.M)
        sources[project.folder / name.strip()] = source
        anchors.append(f"{name.strip()}::{symbols.split()[1].rstrip(',')}")
    for file, source in sources.items():
        file.write_text(source, "utf-8")
    flags = [f"--anchor={anchor}" for anchor in anchors]
    memory = project.json("remember", "One of each.", *flags)["memory"]
    fresh = [f"{a['path']}::{a['symbol']}" for a in memory["anchors"] if a["state"] == "fresh"]
    if not anchors or sorted(fresh) != sorted(anchors):
        raise TrialError(f"Of {anchors}, only {fresh} are anchored.")
    for file, source in sources.items():
        file.write_text(source.replace("30", "45"), "utf-8")
    expect("One of each.", project.somna("check"))


def text_tables(project: Project) -> None:
    project.somna("init", "--no-model")
    project.somna("remember", "Sentry is told when we delete a photo.")
    project.somna("synonyms", "add", "photo", "picture")
    for question, how in (("which error tracker", "category"), ("erase the pictures", "yours")):
        expect(f'"how": "{how}"', project.somna("--json", "recall", question, "--explain"))
    project.somna("remember", "Background jobs are queued in Redis.")
    project.somna("remember", "Background jobs are queued in RabbitMQ.")
    expect("RabbitMQ", project.somna("review"))


def importing(project: Project) -> None:
    (project.folder / "CLAUDE.md").write_text(f"# Rules\n\n- {GPS}\n", "utf-8")
    project.somna("import", "CLAUDE.md", "--apply")
    expect(GPS, project.somna("recall", "GPS"))


def vault(project: Project) -> None:
    notes = project.folder.with_name("notes")
    project.somna("remember", GPS)
    project.somna("vault", notes)
    [page] = notes.rglob("GPS*.md")
    page.write_text(page.read_text("utf-8").replace("30 days", "14 days"), "utf-8")
    project.somna("vault", notes)
    expect("14 days", project.somna("recall", "GPS"))


def sync(project: Project) -> None:
    remote = project.folder.with_name("remote.git")
    other = Project(project.folder.with_name("peer"))
    run("git", "init", "-q", "--bare", remote, folder=project.folder)
    project.somna("remember", GPS)
    project.somna("sync", remote)
    other.somna("sync", remote, "--trust")
    expect(GPS, other.somna("recall", "GPS"))


def encoder(project: Project) -> None:
    """The question shares no word with its answer."""
    expect("granite", str(project.json("init")["model"]))
    project.somna("remember", GPS)
    expect(GPS, project.somna("recall", "how long do we keep location data?"))


TRIALS: dict[str, Callable[[Project], None]] = {
    "demo, piped": demo_tour,
    "demo, on a terminal": demo_tui,
    "TUI in a project": tui,
    "somna lsp": lsp,
    "somna mcp": mcp,
    "hook": hook,
    "anchors in every language": languages,
    "synonyms and categories": text_tables,
    "import": importing,
    "vault": vault,
    "sync": sync,
    "recall by meaning": encoder,
}


def passes(label: str, work: Callable[..., object], *arguments: object) -> bool:
    try:
        work(*arguments)
    except Exception:
        print(f"{label} failed.\n{traceback.format_exc()}", file=sys.stderr)
        return False
    return True


def install(uv: str, python: str, wanted: Sequence[str], folder: Path) -> None:
    run(uv, "venv", "-q", "--no-project", "--python", python, "venv", folder=folder)
    run(uv, "pip", "install", "-q", "--python", "venv", *wanted, folder=folder)
    run(folder / "venv" / "bin" / "somna", "--version", folder=folder)


def try_out(label: str, uv: str, python: str, wanted: Sequence[str]) -> dict[str, bool]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        if not passes(f"{label}: install", install, uv, python, wanted, folder):
            return {"install": False}
        account = {k: v for k, v in os.environ.items() if not k.startswith(_PERSONAL)} | {
            "HOME": str(folder / "account"),
            "PATH": f"{folder / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONWARNINGS": "default",
        }
        (folder / "account").mkdir()
        with patch.dict(os.environ, account, clear=True):
            return {"install": True} | {
                name: passes(f"{label}: {name}", trial, Project(folder / trial.__name__))
                for name, trial in TRIALS.items()
            }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pythons", nargs="+", metavar="PYTHON", help="A name or an absolute path.")
    parser.add_argument("--uv", default="uv", help="Where uv is, if it is not on the path.")
    parser.add_argument(
        "--lowest", action="store_true", help="Also try the oldest direct dependencies allowed."
    )
    options = parser.parse_args()
    columns: list[tuple[str, dict[str, bool]]] = []
    with tempfile.TemporaryDirectory() as scratch:
        run(options.uv, "build", "-q", "--out-dir", scratch, folder=ROOT)  # By way of the sdist.
        [wheel] = map(str, Path(scratch).glob("*.whl"))
        commit = run("git", "rev-parse", "HEAD", folder=ROOT).strip()
        sources = {"wheel": [wheel], "git": [f"git+{ROOT.as_uri()}@{commit}"]}
        if options.lowest:
            direct = f"--requirements={ROOT / 'pyproject.toml'}"
            sources["lowest"] = [wheel, direct, "--resolution=lowest-direct"]
        for python in options.pythons:
            version = run(python, "--version", folder=ROOT).split()[1].rpartition(".")[0]
            for source, wanted in sources.items():
                label = f"{version} {source}"
                columns.append((label, try_out(label, options.uv, python, wanted)))
    marks = {True: "ok", False: "FAILED", None: "-"}
    print(f"{'':<26}" + "".join(f"{label:>13}" for label, _ in columns))
    for name in ("install", *TRIALS):
        print(f"{name:<26}" + "".join(f"{marks[each.get(name)]:>13}" for _, each in columns))
    return 0 if all(all(each.values()) for _, each in columns) else 1


if __name__ == "__main__":
    sys.exit(main())
