from pathlib import Path

from drivers import Driver
from standin import Step

ALLOWED = "Bash,Read,Edit,mcp__somna,mcp__plugin_somna_somna"


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "stand-in",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
    }


DRIVER = Driver(
    "claude",
    configure,
    lambda prompt: ["claude", "-p", prompt, "--allowedTools", ALLOWED],
    lambda file: Step("Read", {"file_path": str(file)}),
    lambda file, old, new: Step(
        "Edit", {"file_path": str(file), "old_string": old, "new_string": new}
    ),
    lambda line: Step("Bash", {"command": line}),
    lambda query: Step("mcp__somna__recall", {"query": query}),
    lambda clone: [
        ["claude", "plugin", "marketplace", "add", str(clone)],
        ["claude", "plugin", "install", "somna@somna"],
    ],
    lambda query: Step("mcp__plugin_somna_somna__recall", {"query": query}),
)
