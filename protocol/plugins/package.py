"""Write the plugin packages and their marketplaces, from what `somna setup` would add.

python protocol/plugins/package.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.version import __version__
from somna_protocol.wiring.hosts import HOSTS
from somna_protocol.wiring.site import SKILL, Site

ROOT = Path(__file__).parents[2]
FOLDER = "protocol/plugins"
ABOUT = "Long-term memory for coding agents that stays true. It needs `somna` on the PATH."
OWNER = {"name": "Somna"}
MANIFEST = {"name": "somna", "version": __version__, "description": ABOUT}


def files() -> dict[str, str]:
    """The text of each, by its path in the repository."""
    return {
        path: content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        for path, content in (*_marketplaces(), *_packages())
    }


def _marketplaces() -> Iterator[tuple[str, object]]:
    listed: dict[str, object] = {"name": "somna", "source": f"./{FOLDER}/claude"}
    market = {"name": "somna", "description": ABOUT, "owner": OWNER}
    yield ".claude-plugin/marketplace.json", {**market, "plugins": [listed]}
    listed = {"name": "somna", "source": {"source": "local", "path": f"./{FOLDER}/codex"}}
    yield ".agents/plugins/marketplace.json", {"name": "somna", "plugins": [listed]}


def _packages() -> Iterator[tuple[str, object]]:
    for host in ("claude", "codex", "gemini"):
        hooks: dict[str, list[Any]] = {}
        servers: dict[str, Any] = {}
        for _, entry in HOSTS[host].wiring(Site(["somna"], is_plugin=True), skill=False):
            if entry.form == "hook":
                hooks[entry.keys[-1]] = [entry.value]
            else:
                servers[entry.keys[-1]] = entry.value
        package = f"{FOLDER}/{host}"
        yield f"{package}/hooks/hooks.json", {"hooks": hooks}
        yield f"{package}/skills/somna/SKILL.md", SKILL
        if host == "gemini":
            yield f"{package}/gemini-extension.json", {**MANIFEST, "mcpServers": servers}
        else:
            yield f"{package}/.{host}-plugin/plugin.json", {**MANIFEST, "author": OWNER}
            yield f"{package}/.mcp.json", {"mcpServers": servers}


if __name__ == "__main__":
    for name, text in files().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_text(text, encoding="utf-8", newline="\n")
