from pathlib import Path

from drivers import Driver
from standin import Step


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
    lambda prompt: ["claude", "-p", prompt, "--allowedTools", "Bash,Read,Edit,mcp__somna"],
    lambda file: Step("Read", {"file_path": str(file)}),
    lambda file, old, new: Step(
        "Edit", {"file_path": str(file), "old_string": old, "new_string": new}
    ),
    lambda line: Step("Bash", {"command": line}),
    lambda query: Step("mcp__somna__recall", {"query": query}),
)
