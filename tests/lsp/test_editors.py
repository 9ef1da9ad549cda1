"""Real editors. Without one its test is skipped, except in CI."""

import fcntl
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import termios
from pathlib import Path

import pytest

from support import ROOT, SOMNA, add, write

EDITORS = ROOT / "protocol" / "editors"


def need(program, is_recent=lambda version: True):
    version = subprocess.getoutput(f"{program} --version") if shutil.which(program) else None
    if not version or not is_recent(version):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No recent {program} is installed.")


@pytest.fixture(autouse=True)
def project(brain, fares, monkeypatch):
    monkeypatch.setenv("PATH", f"{SOMNA.parent}{os.pathsep}{os.environ['PATH']}")
    add(brain, "`compute_fare` charges 20 cents a minute.")


def test_neovim_hovers_warns_remembers_and_recalls(repo):
    need("nvim", lambda version: tuple(map(int, re.findall(r"\d+", version)[:2])) >= (0, 11))
    plugin = ["--cmd", f"set runtimepath+={EDITORS / 'neovim'}"]
    command = [
        "nvim",
        "--headless",
        "--clean",
        *plugin,
        "-l",
        Path(__file__).with_name("neovim.lua"),
    ]
    done = subprocess.run(command, cwd=repo, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def test_helix_shows_a_stale_memory_with_our_configuration(repo, fares, tmp_path):
    need("hx")
    write(tmp_path, "config/helix/languages.toml", (EDITORS / "helix/languages.toml").read_text())
    write(repo, "fares.py", fares.replace("20", "25"))
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 30, 200, 0, 0))
    environment = {"XDG_CONFIG_HOME": str(tmp_path / "config"), "TERM": "xterm-256color"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
    command = ["hx", "fares.py:4:6"]
    with subprocess.Popen(
        command, cwd=repo, env=os.environ | environment, start_new_session=True, **streams
    ) as editor:
        shown = b""
        try:
            while b"Stale" not in shown and select.select([screen], [], [], 60)[0]:
                shown += os.read(screen, 65536)
        finally:
            editor.kill()
            os.close(screen)
            os.close(device)
    assert b"Stale" in shown
