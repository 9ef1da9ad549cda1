"""Score and time history on real transcripts.

    python bench/history.py CLONE TRANSCRIPTS [--only quality|shell|speed] [--set NAME] [--log FILE]

TRANSCRIPTS is a folder of Claude Code sessions of the repository in CLONE. `quality` keeps its
history in CLONE, since encoding takes minutes. The other parts work on a scratch copy.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from huggingface_hub.constants import HF_HUB_CACHE

from scratch import git, rows
from somna import Brain
from somna.api.quoting import quoted
from somna.text.tokens import estimate_tokens
from somna.transcripts import hosts

SETS = Path(__file__).parent / "data" / "history"
LEAST_BYTES = 500_000_000
ROUNDS = 9


def install(transcripts: Path, project: Path, home: Path, least_bytes: int = 1) -> list[Path]:
    """Copy the sessions as if they had run in a project, again and again if they are too few."""
    folder = home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    folder.mkdir(parents=True)
    os.environ["CLAUDE_CONFIG_DIR"] = str(home)
    copies: list[Path] = []
    size, files = 0, sorted(transcripts.glob("*.jsonl"))
    while size < least_bytes or len(copies) < len(files):
        turn, place = divmod(len(copies), len(files))
        file = files[place]
        log = hosts.log_at(file, file.stem)
        content = file.read_bytes()
        content = content.replace(log.folder.encode(), bytes(project)) if log else content
        copies.append(folder / (f"{file.stem}{turn or ''}.jsonl"))
        size += copies[-1].write_bytes(content)
    return copies


def holds(label: dict[str, Any], shown: str) -> bool:
    return all(any(key.lower() in shown.lower() for key in group) for group in label["keys"])


def quality(arguments: argparse.Namespace, scratch: Path) -> None:
    brain, logged = Brain(arguments.clone), []
    if brain.status().history is None:
        install(arguments.transcripts, arguments.clone, scratch / "claude")
        brain.scan()
    counts: dict[str, Counter[str]] = {}
    for label in rows(SETS / f"{arguments.set}.jsonl"):
        if label["type"] in ("session", "commit"):
            shown = quoted(brain.history(label["question"], budget=arguments.budget).passages)
        else:
            shown = brain.advise(label["question"], session=os.urandom(8).hex()).markdown
        counts.setdefault(label["type"], Counter()).update(
            asked=1,
            spoke=bool(shown),
            holds="keys" in label and holds(label, shown),
            tokens=estimate_tokens(shown),
        )
        logged.append(json.dumps({"question": label["question"], "shown": shown}))
    for name, count in counts.items():
        count["tokens"] //= count["spoke"] or 1
        print(f"{name:<10}", dict(count))
    if arguments.log:
        arguments.log.write_text("\n".join(logged) + "\n")


def copy_of(clone: Path, scratch: Path) -> Path:
    git(scratch, "clone", "-q", "--shared", str(clone), "project")
    return scratch / "project"


def shell(arguments: argparse.Namespace, scratch: Path) -> None:
    """Replay each session's commands, with the project's rule files and the sessions before it."""
    project = copy_of(arguments.clone, scratch)
    files = install(arguments.transcripts, project, scratch / "claude")
    os.environ["CLAUDE_CONFIG_DIR"] = str(scratch / "none")
    brain, counts = Brain(project, model="none"), Counter[str]()
    brain.import_("auto", apply=True)
    brain.scan()
    sessions = {
        log: [entry for batch in hosts.read(log, None) for entry in batch.entries]
        for log in filter(None, (hosts.log_at(file, file.stem) for file in files))
    }
    for log, entries in sorted(sessions.items(), key=lambda s: (s[1][0].at or 0) if s[1] else 0):
        for entry in (entry for entry in entries if entry.kind == "command"):
            error = entry.output if entry.failed else None
            said = brain.advise(command=entry.text, error=error, session=log.session, host="claude")
            counts.update(commands=1, failed=entry.failed, spoke=bool(said.markdown))
            if said.markdown and arguments.log:
                with arguments.log.open("a") as stream:
                    print(f"$ {entry.text[:200]}\n{said.markdown}", file=stream)
        brain.end_turn(log.session, transcript=str(log.path))
    print(dict(counts))
    for memory in brain.distil().proposed:
        print("proposed:", memory.text)


def processor_time(work: Callable[[], object]) -> float:
    def used() -> float:
        return sum(os.times()[:4])

    start = used()
    work()
    return used() - start


def speed(arguments: argparse.Namespace, scratch: Path) -> None:
    project = copy_of(arguments.clone, scratch)
    files = install(arguments.transcripts, project, scratch / "claude", LEAST_BYTES)

    def somna(*words: str, **payload: object) -> float:
        command = [sys.executable, "-m", "somna_cli", *words]
        given = json.dumps({"session_id": files[0].stem, **payload}).encode()
        return processor_time(
            lambda: subprocess.run(
                command, cwd=project, input=given, capture_output=True, check=True
            )
        )

    def decode() -> None:
        for file in files:
            with file.open("rb") as lines:
                for line in filter(bytes.strip, lines):
                    with suppress(ValueError):
                        msgspec.json.decode(line)

    decoding, scanning = processor_time(decode), somna("scan", "--words-only")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    size = sum(file.stat().st_size for file in files) / 1e6
    print(f"{size:.0f} MB: {scanning:.1f} s, {scanning / decoding:.1f}x decoding, {peak:.0f} MB")
    somna("import", "auto", "--apply")
    run = {"tool_name": "Bash", "tool_input": {"command": "go test ./..."}}
    measures: dict[str, Callable[[], float]] = {
        "bare hook": lambda: somna("hook", "PostToolUse", tool_input={"file_path": "go.sum"}),
        "before a command": lambda: somna("hook", "PreToolUse", **run),
        "after a failure": lambda: somna(
            "hook", "PostToolUseFailure", **run, error="go: cannot find main module"
        ),
        "end of a turn": lambda: somna("hook", "Stop", transcript_path=str(files[0])),
        "rescan": lambda: somna("scan", "--words-only"),
    }
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(each[name] for each in rounds) for name in measures}
    for name, seconds in medians.items():
        print(f"{name:<18}{seconds * 1000:5.0f} ms {seconds / medians['bare hook']:.2f}x")


def main() -> None:
    parts = {"quality": quality, "shell": shell, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=lambda path: Path(path).resolve())
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--set", default="heldout")
    parser.add_argument("--budget", type=int, default=2000)
    parser.add_argument("--log", type=Path, help="Write what Somna said to this file.")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            # No host's real folder is in reach.
            os.environ.update(
                HF_HUB_CACHE=HF_HUB_CACHE, HOME=scratch, SOMNA_HOME=f"{scratch}/somna"
            )
            parts[name](arguments, Path(scratch).resolve())


if __name__ == "__main__":
    main()
