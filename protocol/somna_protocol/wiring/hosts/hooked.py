"""The hosts that run commands as hooks, from their settings."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from somna_protocol.wiring.entries import Entry
from somna_protocol.wiring.site import Host, Placed, Site, home_of, member

# Codex gives a server only the variables that are listed.
_PASSED_ON = [
    "SOMNA_HOME",
    "SOMNA_MODEL",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
]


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
    yield site.folder(".mcp.json", own), member("mcpServers", {"type": "stdio", **site.server()})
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
    yield file, member("mcpServers", site.server())
    names = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool", "Stop": "AfterAgent"}
    tools = {"PostToolUse": "read_file|write_file|replace|run_shell_command"}
    for hook in _hooks(site, "gemini-cli", tools, 5, names, 1000):
        yield file, hook


def _cursor(site: Site, home: Path) -> Placed:
    folder, server = site.folder(".cursor", home), site.server("-C", "${workspaceFolder}")
    yield folder / "mcp.json", member("mcpServers", {"type": "stdio", **server})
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


HOSTS = {
    "claude": Host("Claude Code", ["claude"], home_of("claude"), _claude, ".claude"),
    "codex": Host(
        "Codex",
        ["codex"],
        home_of("codex"),
        _codex,
        ".codex",
        "Codex skips new hooks until you trust them, in its /hooks.",
    ),
    "gemini": Host(
        "Gemini CLI",
        ["gemini"],
        home_of("gemini"),
        _gemini,
        ".gemini",
        "Gemini CLI starts servers only in folders that you trust.",
    ),
    "cursor": Host("Cursor", ["cursor", "cursor-agent"], home_of("cursor"), _cursor, ".cursor"),
}
