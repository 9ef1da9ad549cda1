"""The hosts that load a script, which passes their events to `somna hook`."""

from contextlib import suppress
from pathlib import Path

from somna_protocol.wiring import jsonc
from somna_protocol.wiring.site import Host, Placed, Site, home_of, member


def _opencode(site: Site, home: Path) -> Placed:
    file = site.folder(".", home) / "opencode.jsonc"
    file, keys = file if file.exists() else file.with_suffix(".json"), "mcp"
    with suppress(OSError, ValueError):  # Its version 2 has them one level down.
        if jsonc.find(jsonc.parse(file.read_text("utf-8-sig")), ["mcp", "servers"]):
            keys = "mcp.servers"
    yield file, member(keys, {"type": "local", "command": [*site.command, "mcp"]})


HOSTS = {
    "opencode": Host("OpenCode", ["opencode"], home_of("opencode"), _opencode, ".opencode"),
}
