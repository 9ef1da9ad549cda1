"""The hosts that get the MCP server, and no hooks.

Those that take a skill get it unasked, since no hook tells their agents of Somna.
"""

import os
from pathlib import Path

from platformdirs import user_config_path

from somna.homes import place
from somna_protocol.wiring.entries import Entry
from somna_protocol.wiring.site import Host, Placed, Site, home_of, member, skill_in


def _vscode(site: Site, home: Path) -> Placed:
    server = {"type": "stdio", **site.server()}
    yield site.folder(".vscode", home) / "mcp.json", member("servers", server)


def _zed(site: Site, home: Path) -> Placed:
    yield site.folder(".zed", home) / "settings.json", member("context_servers", site.server())


def _with_home(site: Site) -> dict[str, object]:
    """For a host that keeps its own variables from a server."""
    home = os.environ.get("SOMNA_HOME")
    return site.server() | ({"env": {"SOMNA_HOME": home}} if home else {})


def _kimi(site: Site, home: Path) -> Placed:
    folder = site.folder(".kimi-code", home)
    yield folder / "mcp.json", member("mcpServers", site.server())
    yield skill_in(folder)


def _hermes(site: Site, home: Path) -> Placed:
    yield home / "config.yaml", Entry("yaml", ("mcp_servers", "somna"), _with_home(site))
    yield skill_in(home)


def _openclaw(site: Site, home: Path) -> Placed:
    file = Path(place("OPENCLAW_CONFIG_PATH", str(home / "openclaw.json")))
    yield file, member("mcp.servers", _with_home(site))
    yield skill_in(home)


def _roaming(name: str) -> Path:
    return user_config_path(name, appauthor=False, roaming=True)


def _zed_home() -> Path:
    """It is under `~/.config` on macOS too."""
    is_windows = os.name == "nt"
    return _roaming("Zed") if is_windows else Path(place("XDG_CONFIG_HOME", "~/.config", "zed"))


HOSTS = {
    "vscode": Host("VS Code", ["code"], lambda: _roaming("Code") / "User", _vscode),
    "zed": Host("Zed", ["zed", "zeditor"], _zed_home, _zed),
    "kimi": Host("Kimi Code", ["kimi"], home_of("kimi"), _kimi),
    # Other programs are named `hermes` too, so only its folder shows that it is there.
    "hermes": Host("Hermes", [], home_of("hermes"), _hermes, has_project_settings=False),
    "openclaw": Host(
        "OpenClaw", ["openclaw"], home_of("openclaw"), _openclaw, has_project_settings=False
    ),
}
