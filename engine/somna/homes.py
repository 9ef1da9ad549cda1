"""The folder in which each host keeps its user's settings, rules and sessions."""

import os

# The variable that moves a folder, that folder's usual place, and the host's part of it.
_HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude"),
    "codex": ("CODEX_HOME", "~/.codex"),
    "gemini": ("GEMINI_CLI_HOME", "~", ".gemini"),
    "cursor": ("CURSOR_CONFIG_DIR", "~/.cursor"),
    "copilot": ("COPILOT_HOME", "~/.copilot"),
    "pi": ("PI_CODING_AGENT_DIR", "~/.pi/agent"),
    "dsh": ("DSH_HOME", "~/.dsh"),
    "zcode": ("", "~/.zcode"),
    "opencode": ("XDG_CONFIG_HOME", "~/.config", "opencode"),
    "kimi": ("KIMI_CODE_HOME", "~/.kimi-code"),
    "hermes": ("HERMES_HOME", "~/.hermes"),
    "openclaw": ("OPENCLAW_STATE_DIR", "~/.openclaw"),
}


def home_of(host: str, *inside: str) -> str:
    return place(*_HOMES[host], *inside)


def place(variable: str, default: str, *inside: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get(variable) or default), *inside)
