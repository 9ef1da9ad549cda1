"""The hosts that run commands as hooks, from their settings."""

import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path

from somna_protocol.wiring.entries import Entry
from somna_protocol.wiring.site import Host, Placed, Site, home_of, member
from somna_protocol.wiring.switches import plugins, setting, switched_off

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
    end: int | None,
    names: Mapping[str, str] = {},
    unit: int = 1,
) -> Iterator[Entry]:
    """`tools` are those to match, by event. `end` is the seconds allowed at a session's end."""
    for event in ("SessionStart", "UserPromptSubmit", *tools, "Stop", "SessionEnd"):
        seconds = end if event == "SessionEnd" else None
        deadline = ["--deadline", f"{seconds - 0.5:g}"] if seconds else []
        # On Windows, Claude Code alone gives the line to Git Bash.
        command = site.hook(event, agent, *deadline, powershell=agent != "claude-code")
        hook = {"type": "command", "command": command, "timeout": unit * (seconds or 10)}
        matcher = {"matcher": tools[event]} if event in tools else {}
        yield Entry("hook", ("hooks", names.get(event, event)), {**matcher, "hooks": [hook]})


def _claude(site: Site, home: Path) -> Placed:
    own = (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    yield site.folder(".mcp.json", own), member("mcpServers", {"type": "stdio", **site.server()})
    files = "Read|Edit|MultiEdit|Write|NotebookEdit"
    tools = {"PreToolUse": "Bash", "PostToolUse": files, "PostToolUseFailure": "Bash"}
    # A plugin cannot raise the time that is allowed at the end.
    for hook in _hooks(site, "claude-code", tools, None if site.is_plugin else 5):
        yield site.folder(".claude", home) / "settings.json", hook


def _claude_settings(root: Path, home: Path) -> list[Path]:
    shared = root / ".claude" / "settings.json"
    return [shared.with_name("settings.local.json"), shared, home / "settings.json"]


def _codex(site: Site, home: Path) -> Placed:
    folder, server = site.folder(".codex", home), {**site.server(), "env_vars": _PASSED_ON}
    yield folder / "config.toml", Entry("table", ("mcp_servers", "somna"), server)
    for hook in _hooks(site, "codex", {"PostToolUse": "apply_patch|Bash"}, 3):
        yield folder / "hooks.json", hook


def _codex_settings(root: Path, home: Path) -> list[Path]:
    return [root / ".codex" / "config.toml", home / "config.toml"]


def _has_codex_plugin(root: Path, home: Path) -> bool:
    files = _codex_settings(root, home)
    found = (each for each in plugins(files, "plugins") if isinstance(each, dict))
    is_enabled = any(each.get("enabled", True) for each in found)
    return is_enabled and not switched_off(files, "features.plugins", False)


def _gemini(site: Site, home: Path) -> Placed:
    file = site.folder(".gemini", home) / "settings.json"
    yield file, member("mcpServers", site.server())
    names = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool", "Stop": "AfterAgent"}
    tools = {"PostToolUse": "read_file|write_file|replace|run_shell_command"}
    for hook in _hooks(site, "gemini-cli", tools, 5, names, 1000):
        yield file, hook


def _gemini_switch(root: Path, home: Path) -> str | None:
    files = [root / ".gemini" / "settings.json", home / "settings.json"]
    for file in files:
        if "--agent gemini-cli" in str(setting(file, "hooksConfig", "disabled")):
            return f"`hooksConfig.disabled` lists a hook of Somna's in {file}"
    return switched_off(files, "hooksConfig.enabled", False)


def _has_gemini_plugin(root: Path, home: Path) -> bool:
    """The last pattern that matches the folder counts, and one that starts with `!` disables."""
    folder = home / "extensions"
    patterns = setting(folder / "extension-enablement.json", "somna", "overrides")
    here = f"/{root.absolute().as_posix().strip('/')}/"
    listed = map(str, patterns if isinstance(patterns, list) else ())
    matching = ["", *(each for each in listed if fnmatch(here, each.removeprefix("!")))]
    return (folder / "somna").is_dir() and not matching[-1].startswith("!")


def _cursor(site: Site, home: Path) -> Placed:
    folder, server = site.folder(".cursor", home), site.server("-C", "${workspaceFolder}")
    yield folder / "mcp.json", member("mcpServers", {"type": "stdio", **server})
    names = {
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
        "PreCompact": "preCompact",
        "Stop": "stop",
        "SessionEnd": "sessionEnd",
    }
    yield folder / "hooks.json", Entry("member", ("version",), 1)
    for event, name in names.items():
        hook = {"command": site.hook(event, "cursor", powershell=True)}
        yield folder / "hooks.json", Entry("hook", ("hooks", name), hook)


def _copilot(site: Site, home: Path) -> Placed:
    server = {"type": "stdio", **site.server(), "tools": ["*"]}
    yield site.folder(".github/mcp.json", home / "mcp-config.json"), member("mcpServers", server)
    # No `preToolUse`: where `somna` is missing, that hook would deny every command.
    names = {
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "userPromptTransformed",
        "PostToolUse": "postToolUse",
        "PreCompact": "preCompact",
        "Stop": "agentStop",
        "SessionEnd": "sessionEnd",
    }
    tools = {"PostToolUse": "bash|powershell|view|create|edit|str_replace_editor|apply_patch"}
    file = site.folder(".github", home) / "hooks" / "somna.json"
    yield file, Entry("member", ("version",), 1)
    for event, name in names.items():
        deadline = ["--deadline", "4.5"] if event == "SessionEnd" else []
        command = site.hook(event, "copilot", *deadline, powershell=True)
        matcher = {"matcher": tools[event]} if event in tools else {}
        hook = {"type": "command", **matcher, "command": command, "timeoutSec": 10}
        yield file, Entry("hook", ("hooks", name), hook)


def _copilot_switch(root: Path, home: Path) -> str | None:
    shared = root / ".github" / "copilot" / "settings.json"
    files = [shared.with_name("settings.local.json"), shared, home / "settings.json"]
    ours = [folder / "hooks" / "somna.json" for folder in (home, root / ".github")]
    found = (switched_off(each, "disableAllHooks", True) for each in (files, ours))
    return next(filter(None, found), None)


def _zcode(site: Site, home: Path) -> Placed:
    file = site.folder(".zcode", home / "cli") / "config.json"
    yield file, member("mcp.servers", {"type": "stdio", **site.server()})
    yield file, Entry("member", ("hooks", "enabled"), True)
    tools = {"PreToolUse": "Bash", "PostToolUse": "Read|Edit|Write", "PostToolUseFailure": "Bash"}
    for event in ("SessionStart", "UserPromptSubmit", *tools, "Stop"):
        program, *arguments = [*site.command, "hook", event, "--agent", "zcode"]
        hook = {"type": "process", "command": program, "args": arguments, "timeoutMs": 10_000}
        matcher = {"matcher": tools[event]} if event in tools else {}
        yield file, Entry("hook", ("hooks", "events", event), {**matcher, "hooks": [hook]})


def _zcode_switch(root: Path, home: Path) -> str | None:
    files = [root / ".zcode" / "config.json", home / "cli" / "config.json"]
    return switched_off(files, "hooks.enabled", False)


HOSTS = {
    "claude": Host(
        "Claude Code",
        ["claude"],
        home_of("claude"),
        _claude,
        ".claude",
        hooks_off=lambda *at: switched_off(_claude_settings(*at), "disableAllHooks", True),
        has_plugin=lambda *at: any(plugins(_claude_settings(*at), "enabledPlugins")),
    ),
    "codex": Host(
        "Codex",
        ["codex"],
        home_of("codex"),
        _codex,
        ".agents",
        "Codex skips new hooks until you trust them, in its /hooks.",
        former_skills=".codex",
        hooks_off=lambda *at: switched_off(_codex_settings(*at), "features.hooks", False),
        has_plugin=_has_codex_plugin,
    ),
    "gemini": Host(
        "Gemini CLI",
        ["gemini"],
        home_of("gemini"),
        _gemini,
        ".gemini",
        "Gemini CLI starts servers only in folders that you trust.",
        hooks_off=_gemini_switch,
        has_plugin=_has_gemini_plugin,
    ),
    # `CURSOR_CONFIG_DIR` moves neither its hooks nor its servers.
    "cursor": Host(
        "Cursor", ["cursor", "cursor-agent"], lambda: Path.home() / ".cursor", _cursor, ".cursor"
    ),
    "copilot": Host(
        "Copilot CLI",
        ["copilot"],
        home_of("copilot"),
        _copilot,
        ".github",
        hooks_off=_copilot_switch,
    ),
    "zcode": Host(
        "ZCode",
        ["zcode"],
        home_of("zcode"),
        _zcode,
        ".zcode",
        "ZCode skips a project's hooks until you trust them, by `zcode hooks trust`.",
        hooks_off=_zcode_switch,
    ),
}
