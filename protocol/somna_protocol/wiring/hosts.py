"""The hosts: how to tell that each is installed, and what goes into which of its files."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_config_path

from somna.text.orders import ORDERS
from somna_protocol.wiring import jsonc
from somna_protocol.wiring.entries import Entry

SKILL = f"""\
---
name: somna
description: Use the project's long-term memory. Recall decisions, conventions and gotchas before \
exploring or answering, and save, confirm or correct lasting facts.
---

{ORDERS}
## History

`somna history "question"` searches past sessions and commits. When the user asks you to distil \
them, run `somna distil --next`, do what it says, and repeat.
"""
# Codex gives a server only the variables that are listed.
_PASSED_ON = [
    "SOMNA_HOME",
    "SOMNA_MODEL",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
]


class Site(NamedTuple):
    """The command that starts Somna, and the project to wire (`None` for the user)."""

    command: Sequence[str]
    project: Path | None = None

    def folder(self, in_project: str, of_user: Path) -> Path:
        return self.project / in_project if self.project else of_user

    def server(self, *arguments: str) -> dict[str, object]:
        return {"command": self.command[0], "args": [*self.command[1:], *arguments, "mcp"]}

    def hook(self, event: str, agent: str, *arguments: str) -> str:
        words = [*self.command, "hook", event, "--agent", agent, *arguments]
        if os.name != "nt":
            return shlex.join(words)
        # A host may give the line to Git Bash, which drops backslashes.
        return subprocess.list2cmdline(word.replace("\\", "/") for word in words)


Placed = Iterator[tuple[Path, Entry]]


class Host(NamedTuple):
    title: str
    programs: Sequence[str]
    home: Callable[[], Path]
    entries: Callable[[Site, Path], Placed]  # Given the user's folder.
    skills: str | None = None  # The project's folder that has its `skills`.
    then: str = ""  # What is left for the user to do.

    @property
    def is_installed(self) -> bool:
        return self.home().is_dir() or any(map(shutil.which, self.programs))

    def wiring(self, site: Site, *, skill: bool) -> Placed:
        yield from self.entries(site, self.home())
        if skill and self.skills:
            file = site.folder(self.skills, self.home()) / "skills" / "somna" / "SKILL.md"
            yield file, Entry("file", (), SKILL)


def _member(keys: str, value: object) -> Entry:
    return Entry("member", (*keys.split("."), "somna"), value)


def _hooks(
    site: Site,
    agent: str,
    tools: Mapping[str, str],
    end: int,
    names: Mapping[str, str] = {},
    unit: int = 1,
) -> Iterator[Entry]:
    """`tools` are those to match, by event. `end` is the seconds allowed at a session's end."""
    for event in ("SessionStart", "UserPromptSubmit", *tools, "Stop", "SessionEnd"):
        is_end = event == "SessionEnd"
        deadline = ["--deadline", f"{end - 0.5:g}"] if is_end else []
        command = site.hook(event, agent, *deadline)
        hook = {"type": "command", "command": command, "timeout": unit * (end if is_end else 10)}
        matcher = {"matcher": tools[event]} if event in tools else {}
        yield Entry("hook", ("hooks", names.get(event, event)), {**matcher, "hooks": [hook]})


def _claude(site: Site, home: Path) -> Placed:
    own = (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    yield site.folder(".mcp.json", own), _member("mcpServers", {"type": "stdio", **site.server()})
    files = "Read|Edit|MultiEdit|Write|NotebookEdit"
    tools = {"PreToolUse": "Bash", "PostToolUse": files, "PostToolUseFailure": "Bash"}
    for hook in _hooks(site, "claude-code", tools, 5):
        yield site.folder(".claude", home) / "settings.json", hook


def _codex(site: Site, home: Path) -> Placed:
    folder, server = site.folder(".codex", home), {**site.server(), "env_vars": _PASSED_ON}
    yield folder / "config.toml", Entry("table", ("mcp_servers", "somna"), server)
    for hook in _hooks(site, "codex", {"PostToolUse": "apply_patch|Bash"}, 3):
        yield folder / "hooks.json", hook


def _gemini(site: Site, home: Path) -> Placed:
    file = site.folder(".gemini", home) / "settings.json"
    yield file, _member("mcpServers", site.server())
    names = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool", "Stop": "AfterAgent"}
    tools = {"PostToolUse": "read_file|write_file|replace|run_shell_command"}
    for hook in _hooks(site, "gemini-cli", tools, 5, names, 1000):
        yield file, hook


def _cursor(site: Site, home: Path) -> Placed:
    folder, server = site.folder(".cursor", home), site.server("-C", "${workspaceFolder}")
    yield folder / "mcp.json", _member("mcpServers", {"type": "stdio", **server})
    names = {
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
        "Stop": "stop",
        "SessionEnd": "sessionEnd",
    }
    yield folder / "hooks.json", Entry("member", ("version",), 1)
    for event, name in names.items():
        hook = Entry("hook", ("hooks", name), {"command": site.hook(event, "cursor")})
        yield folder / "hooks.json", hook


def _vscode(site: Site, home: Path) -> Placed:
    server = {"type": "stdio", **site.server()}
    yield site.folder(".vscode", home) / "mcp.json", _member("servers", server)


def _zed(site: Site, home: Path) -> Placed:
    yield site.folder(".zed", home) / "settings.json", _member("context_servers", site.server())


def _opencode(site: Site, home: Path) -> Placed:
    file = site.folder(".", home) / "opencode.jsonc"
    file, keys = file if file.exists() else file.with_suffix(".json"), "mcp"
    with suppress(OSError, ValueError):  # Its version 2 has them one level down.
        if jsonc.find(jsonc.parse(file.read_text("utf-8-sig")), ["mcp", "servers"]):
            keys = "mcp.servers"
    yield file, _member(keys, {"type": "local", "command": [*site.command, "mcp"]})


def _home(name: str, variable: str = "") -> Callable[[], Path]:
    return lambda: Path(os.environ.get(variable) or Path.home() / name)


def _xdg(name: str) -> Callable[[], Path]:
    """A folder under `~/.config`, on macOS too."""
    return lambda: _home(".config", "XDG_CONFIG_HOME")() / name


def _roaming(name: str) -> Path:
    return user_config_path(name, appauthor=False, roaming=True)


HOSTS = {
    "claude": Host(
        "Claude Code", ["claude"], _home(".claude", "CLAUDE_CONFIG_DIR"), _claude, ".claude"
    ),
    "codex": Host(
        "Codex",
        ["codex"],
        _home(".codex", "CODEX_HOME"),
        _codex,
        ".codex",
        "Codex skips new hooks until you trust them, in its /hooks.",
    ),
    "gemini": Host(
        "Gemini CLI",
        ["gemini"],
        _home(".gemini"),
        _gemini,
        ".gemini",
        "Gemini CLI starts servers only in folders that you trust.",
    ),
    "cursor": Host("Cursor", ["cursor", "cursor-agent"], _home(".cursor"), _cursor, ".cursor"),
    "vscode": Host("VS Code", ["code"], lambda: _roaming("Code") / "User", _vscode),
    "zed": Host(
        "Zed",
        ["zed", "zeditor"],
        (lambda: _roaming("Zed")) if os.name == "nt" else _xdg("zed"),
        _zed,
    ),
    "opencode": Host("OpenCode", ["opencode"], _xdg("opencode"), _opencode, ".opencode"),
}
ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "code": "vscode", "vs-code": "vscode"}
