"""What many tests share."""

import json
import os
import pty
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from somna import SomnaError
from somna.store import merging
from states import files_holding as files_holding
from states import store_state as store_state

ROOT = Path(__file__).parent.parent
SOMNA = Path(sys.executable).with_name("somna")


def git(folder, *arguments):
    identity = ["-c", "user.name=tester", "-c", "user.email=tester@example.com"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def make_repo(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    return folder


def write(folder, path, content):
    file = folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


def edit(folder, path, old, new):
    text = (folder / path).read_text()
    assert old in text
    write(folder, path, text.replace(old, new))


def commit(folder, message="Change"):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD").strip()


def store_file(repo):
    return repo / ".git" / "somna" / "project.db"


def add(brain, text, **fields):
    return brain.remember(text, **fields).memory.id


def anchor_of(brain, memory_id):
    [anchor] = brain.show(memory_id).memory.anchors
    return anchor


def places(memory):
    return ["::".join(filter(None, (each.path, each.symbol))) for each in memory.anchors]


def texts(memories):
    return [memory.text for memory in memories]


def recalled(brain, query, **params):
    return [hit.memory.text for hit in brain.recall(query, **params).hits]


@contextmanager
def fails(code, match=None):
    with pytest.raises(SomnaError, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message


class Cli:
    """The installed command, in a process of its own."""

    def __init__(self, folder, wrapper=()):
        self.folder = folder
        self.command = [*wrapper, SOMNA]

    def __call__(self, *arguments, status=0, stdin=b"", env=None):
        done = subprocess.run(
            [*self.command, *arguments],
            cwd=self.folder,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            timeout=120,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self("--json", *arguments, **options).stdout)

    def error(self, *arguments, status=1, **options):
        return self.json(*arguments, status=status, **options)["error"]

    def add(self, text, *flags):
        return self.json("remember", text, *flags)["memory"]["id"]

    def on_terminal(self, *arguments, env=None, typed=""):
        """All that the command prints to a real pseudo-terminal."""
        screen, device = pty.openpty()
        terminal = {"TERM": "xterm-256color", "COLUMNS": "60", "NO_COLOR": ""}
        with subprocess.Popen(
            [*self.command, *arguments],
            cwd=self.folder,
            env=os.environ | terminal | (env or {}),
            stdin=device,
            stdout=device,
            stderr=device,
        ):
            os.close(device)
            os.write(screen, typed.encode())
            printed = b""
            with open(screen, "rb", buffering=0) as stream, suppress(OSError):
                while chunk := stream.read(4096):
                    printed += chunk
        return printed.decode().replace("\r\n", "\n")


def unprivileged(folder):
    """The command, bound by file permissions even if the tests run as root."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    return Cli(folder, drop if os.geteuid() == 0 else ())


def actions(brain, **params):
    return [(action.action, *action.ids) for action in brain.dream(**params).actions]


def state_of(brain, memory_id):
    return brain.show(memory_id).memory.state


def merge(store, events):
    with store.locked():
        return len(merging.merge(store.db, events))
