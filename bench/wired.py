"""Run real hosts against a stand-in model, and say what of Somna's reached it.

    python bench/wired.py DRIVER... [--keep FOLDER] [--by plugin|both] [--compact] [--distil]

A DRIVER is a module of `bench/drivers`, and its host must be on the PATH. Each gets a scratch home
and project, `somna setup`, and two sessions. In the first, a command fails and is mended. In the
second, the model reads a file, edits it, runs into the same failure, and calls `recall`.
The plugin is installed from a clone of what is committed here.
"""

import argparse
import email
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from huggingface_hub.constants import HF_HUB_CACHE

from drivers import Driver
from scratch import sentences
from standin import StandIn, Step, standing_in

SECONDS = 120
FILES = {
    "retry.py": "def attempts():\n    return 3\n",
    "check.sh": "test -f schema.gen || { echo 'error: schema.gen was not generated' >&2; exit 2; }",
    "generate.sh": "touch schema.gen\n",
}
CHECK, CURE = "sh check.sh", "sh generate.sh"
FIRST_PROMPT = "Make the schema check pass on the marzipan branch."
SECOND_PROMPT = "How should invoice totals be rounded?"
RULING = "Let's go with whole cents for prices, because floats lost money last spring."
SUMMARY = "So far there was only counting."
# Filler crowds all but the pinned one out of the brief, and they are too long for its last gap.
LATER = ", as the whole team agreed after a long and rather heated meeting on a Monday in spring."
MEMORIES = (
    ["Releases are cut on Thursdays.", "--pin"],
    [f"The staging queue was drained with quokka{LATER}", "--kind=episode"],
    [f"Invoice totals were rounded half to even{LATER}", "--kind=episode"],
    [f"`attempts` returns 3{LATER}", "--kind=episode", "--anchor=retry.py::attempts"],
)
SIGNS = {
    "brief": "holds these notes:…Thursdays",
    "prompt": "bear on this:…half to even",
    "file": "notes on retry.py:…returns 3",
    "stale": "no longer match the code…STALE",
    "fix": f"then ran: `{CURE}`",
    "tools": "drained with quokka",
}


class Trial:
    def __init__(self, driver: Driver, folder: Path, model: StandIn) -> None:
        self.driver, self.folder, self.model = driver, folder, model
        self.home, self.project = folder / "home", folder / "project"
        self.home.mkdir(parents=True)
        self.project.mkdir()
        self.env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "HOME": str(self.home),
            "HF_HUB_CACHE": HF_HUB_CACHE,
        }
        for name, text in FILES.items():
            (self.project / name).write_text(text)
        self.run("git", "init", "-q")
        self.env |= driver.configure(self.home, self.project, model.url)

    def run(self, *command: str, given: str = "") -> str:
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input=given,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def session(self, prompt: str, steps: Sequence[Step]) -> list[str]:
        """The texts of each request that the model got."""
        self.model.steps, self.model.heard = list(steps), []
        self.run(*self.driver.command(prompt))
        (self.folder / "heard.json").write_text(json.dumps(self.model.heard, indent=1))
        if self.model.steps:
            sys.exit(f"{self.driver.host} never offered the tool {self.model.steps[0].tool}.")
        return ["\n".join(texts_in(request)) for request in self.model.heard]

    def files(self) -> dict[Path, bytes]:
        found = (file for file in self.home.rglob("*") if file.is_file())
        return {file: file.read_bytes() for file in found if ".local/share/somna" not in str(file)}


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def install_plugin(trial: Trial) -> None:
    clone = trial.folder / "clone"
    trial.run("git", "clone", "-q", "--depth=1", Path(__file__).parents[1].as_uri(), str(clone))
    for command in trial.driver.install(clone) or sys.exit(f"{trial.driver.host} has no plugin."):
        trial.run(*command)


def compact(trial: Trial) -> dict[str, object]:
    """How often the brief stands in the last request, if the host has compacted by then."""
    trial.model.full_at, trial.model.answer = 2, f"<summary>{SUMMARY}</summary>"
    heard = trial.session("Count.", [trial.driver.shell(f"sleep 1; seq {n}") for n in range(1, 7)])
    trial.model.full_at = None
    return {"compacted": heard[-1].count("Thursdays") if SUMMARY in heard[-1] else None}


def distil(trial: Trial) -> dict[str, object]:
    """Have the host distil a ruling. Neither Somna's words nor a tool may reach the model."""
    trial.session(RULING, [])
    trial.run("somna", "remember", "Greet in Latin.", "--user", "--pin")  # For a brief anywhere.
    memory = {"text": "Prices are whole cents.", "kind": "decision", "quotation": RULING}
    trial.model.answer, trial.model.heard = json.dumps({"memories": [memory]}), []
    proposed = trial.run("somna", "distil", "--model", trial.driver.host, "--json")
    sent = json.dumps(trial.model.heard)
    return {
        "distilled": memory["text"] in proposed,
        "alone": bool(trial.model.heard) and not re.search("in Latin|somna[_-]+recall", sent),
    }


def try_out(trial: Trial, by: str = "settings") -> dict[str, object]:
    """For each sign, the most times that it stood in one request."""
    driver, file = trial.driver, trial.project / "retry.py"
    trial.run("somna", "init", "--no-rules")
    for words in MEMORIES:
        trial.run("somna", "remember", *words)
    filler = sentences([Path(email.__file__).parent])[:100]
    batch = "\n".join(json.dumps({"text": text, "kind": "convention"}) for text in filler)
    trial.run("somna", "remember", "--batch", given=batch)
    trial.run("somna", "scan")
    before = trial.files()
    trial.run("somna", "setup", driver.host, "--skill", "--yes")
    trial.run("somna", "setup", driver.host, "--remove", "--yes")
    is_restored = trial.files() == before
    if by != "plugin":
        trial.run("somna", "setup", driver.host, "--yes")
    if by != "settings":
        install_plugin(trial)
    recall = driver.plugin_recall if by == "plugin" and driver.plugin_recall else driver.recall
    trial.session(FIRST_PROMPT, list(map(driver.shell, (CHECK, CURE, CHECK))))
    found = trial.run("somna", "history", "marzipan schema check", "--json")
    (trial.project / "schema.gen").unlink()
    edit = driver.edit(file, "    return 3", "    return 7")
    steps = [driver.read(file), edit, driver.shell(CHECK), recall("staging queue")]
    heard = trial.session(SECOND_PROMPT, steps)
    counts = {
        name: max(len(re.findall(sign.replace("…", ".{0,400}?"), text, re.S)) for text in heard)
        for name, sign in SIGNS.items()
    }
    sent = json.dumps(trial.model.heard[-1])
    counts["servers"] = len(set(re.findall(r"\w*somna[_-]+recall", sent)))
    return {**counts, "history": "marzipan" in found, "restored": is_restored}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("drivers", nargs="+")
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and leave it there.")
    parser.add_argument("--by", choices=["settings", "plugin", "both"], default="settings")
    parser.add_argument("--compact", action="store_true", help="Also make the host compact.")
    parser.add_argument("--distil", action="store_true", help="Also try `somna distil --model`.")
    arguments = parser.parse_args()
    for name in arguments.drivers:
        with tempfile.TemporaryDirectory() as scratch, standing_in() as model:
            folder = Path(arguments.keep or scratch, name).resolve()
            trial = Trial(import_module(f"drivers.{name}").DRIVER, folder, model)
            seen = try_out(trial, arguments.by)
            seen |= compact(trial) if arguments.compact else {}
            seen |= distil(trial) if arguments.distil else {}
            print(f"{name:<16}", seen)


if __name__ == "__main__":
    main()
