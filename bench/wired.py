"""Run real hosts against a stand-in model, and say what of Somna's reached it.

    python bench/wired.py DRIVER... [--keep FOLDER]

A DRIVER is a module of `bench/drivers`, and its host must be on the PATH. Each gets a scratch home
and project, `somna setup`, and two sessions. In the first, a command fails and is mended. In the
second, the model reads a file, edits it, runs into the same failure, and calls `recall`.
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


def try_out(trial: Trial) -> dict[str, object]:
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
    trial.run("somna", "setup", driver.host, "--yes")
    trial.session(FIRST_PROMPT, list(map(driver.shell, (CHECK, CURE, CHECK))))
    found = trial.run("somna", "history", "marzipan schema check", "--json")
    (trial.project / "schema.gen").unlink()
    edit = driver.edit(file, "    return 3", "    return 7")
    steps = [driver.read(file), edit, driver.shell(CHECK), driver.recall("staging queue")]
    heard = trial.session(SECOND_PROMPT, steps)
    counts = {
        name: max(len(re.findall(sign.replace("…", ".{0,400}?"), text, re.S)) for text in heard)
        for name, sign in SIGNS.items()
    }
    return {**counts, "history": "marzipan" in found, "restored": is_restored}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("drivers", nargs="+")
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and leave it there.")
    arguments = parser.parse_args()
    for name in arguments.drivers:
        with tempfile.TemporaryDirectory() as scratch, standing_in() as model:
            folder = Path(arguments.keep or scratch, name).resolve()
            print(
                f"{name:<16}",
                try_out(Trial(import_module(f"drivers.{name}").DRIVER, folder, model)),
            )


if __name__ == "__main__":
    main()
