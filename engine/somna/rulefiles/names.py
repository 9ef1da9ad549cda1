"""The names that rule files go by, and the hosts that load each by themselves."""

import re
from pathlib import Path
from typing import NamedTuple

from somna.homes import home_of

# A hook that names no host was wired by hand, in a host that reads Claude Code's settings.
HOSTS = (
    *("claude", "codex", "gemini", "cursor", "copilot", "zed", "windsurf", "hook"),
    *("opencode", "pi", "dsh", "zcode"),
)
OVERRIDE = "AGENTS.override.md"

_WITH_USER_RULES = ("claude", "codex", "gemini", "pi", "dsh", "zcode")


class Name(NamedTuple):
    pattern: str  # Of its path from the folder that it is about.
    hosts: str = ""  # They load it from the project's root, and from the folder that they start in.
    on_demand: str = ""  # They also load it when work goes to its folder, or matches its globs.


_NAMES = (
    Name(r"AGENTS\.md", "codex cursor copilot windsurf opencode pi dsh", "cursor windsurf dsh"),
    Name(r"AGENTS\.override\.md", "codex pi"),
    Name(r"AGENTS\.local\.md", "dsh", "dsh"),
    Name(r"\.claude/CLAUDE\.md", "claude hook", "claude"),
    Name(r"CLAUDE\.local\.md", "claude hook dsh", "claude dsh"),
    Name(r"CLAUDE\.md", "claude copilot hook opencode pi dsh", "claude dsh"),
    Name(r"\.claude/rules/.+\.md", "claude copilot hook", "claude copilot"),
    Name(r"GEMINI\.md", "gemini", "gemini"),
    Name(r"\.cursor/rules/.+\.mdc", "cursor", "cursor"),
    Name(r"\.cursorrules", "cursor"),
    Name(r"\.github/copilot-instructions\.md", "copilot"),
    Name(r"\.github/instructions/.+\.instructions\.md", "copilot", "copilot"),
    Name(r"\.windsurfrules|\.windsurf/rules(?:/.+\.md)?", "windsurf", "windsurf"),
    Name(r"\.clinerules(?:/(?!workflows/|hooks/).+\.(?:md|txt))?"),
    Name(r"\.roo/rules/.+\.(?:md|txt)|\.rules"),
    Name(r"(?:AGENTS?|CLAUDE|CRUSH|GEMINI)(?:\.local|\.override)?\.md"),
)
# Elsewhere than at the root, such a name is that of a page about agents.
_IN_LOWER_CASE = re.compile(r"(?:agents|claude)(?:\.local)?\.md", re.I)
_ANY = "|".join(f"({name.pattern})" for name in _NAMES)
_IN_USER_FOLDER = (
    r"~(?:claude/(?:CLAUDE|rules/.+)|codex/AGENTS(?:\.override)?|gemini/GEMINI"
    r"|(?:pi|dsh|zcode)/AGENTS)\.md"
)


def identify(path: str) -> tuple[str, Name] | None:
    """The folder that a rule file is about, with its final slash, and its kind of name."""
    if match := re.search(rf"(?:^|(?<=/))(?:{_ANY})\Z", path):
        return path[: match.start()], _NAMES[(match.lastindex or 1) - 1]
    return ("", _NAMES[-1]) if _IN_LOWER_CASE.fullmatch(path) else None


def is_private(path: str) -> bool:
    return ".local." in path.rpartition("/")[2]


def host_named(name: str) -> str | None:
    """From what a hook or an MCP client calls itself, such as `codex-mcp-client`."""
    spelled = re.sub(r"visual studio code|^vs ?code", "copilot", name.lower())
    return next((word for word in re.findall(r"[a-z]+", spelled) if word in HOSTS), None)


def user_folder(host: str) -> Path:
    """Where a host keeps the rules that hold in every project."""
    return Path(home_of(host)).resolve()


def user_label(file: Path) -> str | None:
    """A name for one of the user's own rule files that is the same on every machine."""
    for host in _WITH_USER_RULES:
        if file.is_relative_to(folder := user_folder(host)):
            label = f"~{host}/{file.relative_to(folder).as_posix()}"
            return label if user_file(label) else None
    return None


def user_file(label: str) -> Path | None:
    host, _, path = label[1:].partition("/")
    is_sound = re.fullmatch(_IN_USER_FOLDER, label) and not re.search(r"\.\.|\\", path)
    return user_folder(host) / path if is_sound else None


def user_files() -> list[Path]:
    claude, codex, gemini, *others = map(user_folder, _WITH_USER_RULES)
    agents = codex / (OVERRIDE if (codex / OVERRIDE).exists() else "AGENTS.md")
    found = [claude / "CLAUDE.md", *sorted((claude / "rules").rglob("*.md")), agents]
    found += [gemini / "GEMINI.md", *(folder / "AGENTS.md" for folder in others)]
    return [file for file in found if file.exists()]


def is_installed(host: str) -> bool:
    import shutil

    return user_folder(host).is_dir() or shutil.which(host) is not None
