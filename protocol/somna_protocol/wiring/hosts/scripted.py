"""The hosts that load a script, which passes their events to `somna hook`."""

from contextlib import suppress
from pathlib import Path

from somna_protocol.wiring import jsonc
from somna_protocol.wiring.entries import Entry
from somna_protocol.wiring.scripts import adapter
from somna_protocol.wiring.site import Host, Placed, Site, home_of, member


def _script(site: Site, host: str) -> Entry:
    return Entry("file", (), adapter(host, site.command))


def _pi(site: Site, home: Path) -> Placed:
    folder = site.folder(".pi", home)
    # By default pi offers a server's tools only to scripts.
    yield folder / "mcp.json", member("mcpServers", {**site.server(), "exposure": "direct"})
    yield folder / "extensions" / "somna.js", _script(site, "pi")


def _dsh(site: Site, home: Path) -> Placed:
    script = home.absolute() / "somna.mjs"
    yield script, _script(site, "dsh")
    server = {"serverName": "somna", "transport": "stdio", **site.server()}
    for row in (
        {"id": "somna", "name": script.as_uri()},
        {"id": "somna-mcp", "name": "@deepseek-ai/dsh-mcp-client", "config": server},
    ):
        yield home / "cordis.patch.yml", Entry("yaml", (str(row["id"]),), {"insert": [row]})


def _opencode(site: Site, home: Path) -> Placed:
    file = site.folder(".", home) / "opencode.jsonc"
    file, keys = file if file.exists() else file.with_suffix(".json"), "mcp"
    with suppress(OSError, ValueError):  # Its version 2 has them one level down.
        if jsonc.find(jsonc.parse(file.read_text("utf-8-sig")), ["mcp", "servers"]):
            keys = "mcp.servers"
    yield file, member(keys, {"type": "local", "command": [*site.command, "mcp"]})
    yield site.folder(".opencode", home) / "plugins" / "somna.js", _script(site, "opencode")


HOSTS = {
    "opencode": Host("OpenCode", ["opencode"], home_of("opencode"), _opencode, ".opencode"),
    "pi": Host("pi", ["pi"], home_of("pi"), _pi, ".pi"),
    # `dsh` is also the name of a distributed shell, so only its folder shows that it is there.
    "dsh": Host("DSH", [], home_of("dsh"), _dsh, ".dsh", has_project_settings=False),
}
