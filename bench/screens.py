"""Time the TUI on a real pseudo-terminal of 140x40, with 100,000 memories.

    python bench/screens.py FOLDER [FOLDER ...]

The memories are sentences from the folders' Python files. The first frame is timed from the start
of the process, taking turns with a Textual app that has one label. Then questions are typed, and
each key is timed from the engine's answer until the best hit has reached the terminal.
"""

import argparse
import json
import random
import re
import sys
import time
from pathlib import Path
from statistics import median, quantiles

from scratch import rows, scratch_brain, sentences
from somna import NewMemory
from somna.text.secrets import find_secret
from terminal import Terminal

MEMORIES = 100_000
STARTS = 9
QUESTIONS = 6
FRAME = 1 / 60
PROMPT = "Ask a question"

EMPTY_APP = f"""
from textual.app import App
from textual.widgets import Label
class Empty(App):
    def compose(self):
        yield Label({PROMPT!r})
Empty().run()
"""
# The real command, with a note of when each answer was ready, and of its best hit.
TIMED_APP = """
import json, sys, time
from somna_cli.main import main
from somna_tui.query import Query
log, run = open(sys.argv.pop(), "w", buffering=1), Query.run
def timed(*arguments):
    start, found = time.monotonic(), run(*arguments)
    best = found.hits[0].memory.text if found.hits else ""
    print(json.dumps({"start": start, "end": time.monotonic(), "best": best}), file=log)
    return found
Query.run = timed
main()
"""


def time_start(root: Path, env: dict[str, str]) -> None:
    commands = {"empty": ["-c", EMPTY_APP], "somna": ["-m", "somna_cli"]}
    took: dict[str, list[float]] = {"empty": [], "somna": [], "list": []}
    for name, command in list(commands.items()) * STARTS:
        terminal = Terminal([sys.executable, *command], root, env)
        took[name].append(terminal.wait_for(PROMPT) - terminal.started)
        if name == "somna":
            took["list"].append(terminal.wait_for("newest first") - terminal.started)
        terminal.close()
    empty, first, listed = (1000 * median(times) for times in took.values())
    print(f"first frame {first:.0f} ms, {first / empty:.2f}x an empty app's {empty:.0f} ms")
    print(f"  with the newest memories in it {listed:.0f} ms")


def time_typing(root: Path, env: dict[str, str]) -> None:
    log = root / "answers.jsonl"
    terminal = Terminal([sys.executable, "-c", TIMED_APP, log], root, env)
    terminal.wait_for("Provenance")
    terminal.type("x")
    terminal.wait_for("Why it ranks")
    asked = [row["query"] for row in rows(Path(__file__).parent / "data/devmem/queries.jsonl")]
    engine, delays = [], []
    for key in "".join(f"\x15{question}" for question in random.Random(1).sample(asked, QUESTIONS)):
        pressed = time.monotonic()
        terminal.type(key)
        while terminal.read(0.4):
            pass
        answer = next((each for each in rows(log) if each["start"] > pressed), None)
        if answer and (start := re.match(r"[\w ]{12}", answer["best"])):
            shown = terminal.arrival(start[0], answer["end"])
            assert shown, json.dumps(answer)
            engine.append(answer["end"] - answer["start"])
            delays.append(shown - answer["end"])
    terminal.close()
    print(f"{len(delays)} keys; the engine answers in {1000 * median(engine):.0f} ms")
    for name, delay in (("median", median(delays)), ("p95", quantiles(delays, n=20)[-1])):
        print(f"  results follow, {name}: {1000 * delay:.1f} ms, {delay / FRAME:.2f} frames")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    texts = [text for text in sentences(parser.parse_args().folders) if not find_secret(text)]
    with scratch_brain(None) as brain:
        root = Path(brain.status().root)
        brain.remember_many([NewMemory(text) for text in random.Random(1).sample(texts, MEMORIES)])
        brain.close()
        time_start(root, {"SOMNA_HOME": str(root / "home")})
        time_typing(root, {"SOMNA_HOME": str(root / "home")})


if __name__ == "__main__":
    main()
