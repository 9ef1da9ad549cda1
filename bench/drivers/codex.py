"""Codex with its default model, which calls every tool from a script."""

import json
from pathlib import Path

from drivers import Driver
from standin import Step

CONFIG = """\
model_provider = "stand-in"
check_for_update_on_startup = false
web_search = "disabled"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
remote_plugin = false

[model_providers.stand-in]
name = "Stand-in"
base_url = "{url}/v1"
"""
UNASKED = ["--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"]


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(CONFIG.format(url=url))
    # With plugins on, it fetches a catalogue of them. The stand-in refuses to pass that on.
    return {"HTTPS_PROXY": url, "https_proxy": url}


def call(tool: str, arguments: object) -> Step:
    return Step("exec", f"text(await tools.{tool}({json.dumps(arguments)}))")


def edit(file: Path, old: str, new: str) -> Step:
    patch = f"*** Begin Patch\n*** Update File: {file.name}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    return call("apply_patch", patch)


DRIVER = Driver(
    "codex",
    configure,
    lambda prompt: ["codex", "exec", *UNASKED, prompt],
    lambda file: call("exec_command", {"cmd": f"cat {file.name}"}),
    edit,
    lambda line: call("exec_command", {"cmd": line}),
    lambda query: call("mcp__somna__recall", {"query": query}),
    lambda clone: [
        ["codex", "plugin", "marketplace", "add", str(clone)],
        ["codex", "plugin", "add", "somna@somna"],
    ],
)
