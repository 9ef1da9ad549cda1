"""Time what an agent's host waits for, against a Python that only imports what Somna cannot avoid.

    python bench/hosts.py FOLDER [FOLDER ...]

The store has 10,000 sentences from the folders' Python files and has dreamed. Twenty memories
are tied to the standard library's shlex.py. Each run is a new process and a new session, with no
SOMNA_HOME. They take turns, and times are medians, on the clock. Compile the bytecode first.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from scratch import race, scratch_brain, sentences
from somna import NewMemory
from somna.text.secrets import find_secret

MEMORIES = 10_000
TURNS = 41
SOMNA = Path(sys.executable).with_name("somna")
GREETING = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "b", "version": "1"},
}
SDK_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run()"


def time_all(root: Path) -> None:
    env = {name: value for name, value in os.environ.items() if name != "SOMNA_HOME"}
    env["XDG_DATA_HOME"] = str(root / "data")
    servers: list[subprocess.Popen[bytes]] = []

    def hook(event: str, expected: bytes, **fields: object) -> Callable[[int], None]:
        def run(turn: int) -> None:
            sent = json.dumps({"session_id": os.urandom(18).hex(), **fields}).encode()
            command: list[str | Path] = [SOMNA, "hook", event]
            assert expected in subprocess.check_output(command, input=sent, cwd=root, env=env)

        return run

    def first_reply(command: Sequence[str | Path]) -> None:
        pipe = subprocess.PIPE
        servers.append(
            server := subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=root, env=env)
        )
        assert server.stdin
        assert server.stdout
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": GREETING}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        assert b"serverInfo" in server.stdout.readline()

    def on_file(name: str, tool: str, expected: bytes) -> Callable[[int], None]:
        return hook("PostToolUse", expected, tool_name=tool, tool_input={"file_path": name})

    bare = [sys.executable, "-c", "import sqlite3, msgspec, argparse, pathlib"]
    contestants = {
        "bare": lambda turn: subprocess.check_call(bare),
        "session start": hook("SessionStart", b"Themes"),
        "file read": on_file("kept.py", "Read", b"Mind"),
        "file without memories": on_file("none.py", "Read", b""),
        "file edited, so parsed": on_file("edited.py", "Edit", b"STALE"),
        "MCP's first reply": lambda turn: first_reply([SOMNA, "mcp"]),
        "prompt": hook("UserPromptSubmit", b"", prompt="how are time zones converted?"),
    }
    took = race(TURNS, **contestants)
    took |= race(
        5, **{"the SDK's first reply": lambda turn: first_reply([sys.executable, "-c", SDK_SERVER])}
    )
    for server in servers:
        server.communicate()
    for name, times in took.items():
        print(f"{name}: {median(times):.0f} ms, {median(times) / median(took['bare']):.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    texts = [text for text in sentences(parser.parse_args().folders) if not find_secret(text)]
    source = Path(shlex.__file__).read_text()
    symbols = ["split", "join", "quote", "shlex.get_token", "shlex.read_token"]
    with scratch_brain(None) as brain:
        root = Path(brain.status().root)
        brain.remember_many([NewMemory(text) for text in random.Random(1).sample(texts, MEMORIES)])
        for name in ("kept.py", "edited.py"):
            (root / name).write_text(source)
            for number, symbol in enumerate(symbols * 2):
                brain.remember(
                    f"Mind case {name[0]}{number}.", "episode", anchors=[f"{name}::{symbol}"]
                )
        brain.pin(brain.about("kept.py").memories[0].id)
        brain.dream()
        (root / "edited.py").write_text(source.replace("return list(lex)", "return [*lex, 1]"))
        brain.close()
        time_all(root)


if __name__ == "__main__":
    main()
