"""The hosts that get the MCP server, and no hooks."""

import os
from pathlib import Path

from platformdirs import user_config_path

from somna.homes import place
from somna_protocol.wiring.site import Host, Placed, Site, member


def _vscode(site: Site, home: Path) -> Placed:
    server = {"type": "stdio", **site.server()}
    yield site.folder(".vscode", home) / "mcp.json", member("servers", server)


def _zed(site: Site, home: Path) -> Placed:
    yield site.folder(".zed", home) / "settings.json", member("context_servers", site.server())


def _roaming(name: str) -> Path:
    return user_config_path(name, appauthor=False, roaming=True)


def _zed_home() -> Path:
    """It is under `~/.config` on macOS too."""
    is_windows = os.name == "nt"
    return _roaming("Zed") if is_windows else Path(place("XDG_CONFIG_HOME", "~/.config", "zed"))


HOSTS = {
    "vscode": Host("VS Code", ["code"], lambda: _roaming("Code") / "User", _vscode),
    "zed": Host("Zed", ["zed", "zeditor"], _zed_home, _zed),
}
