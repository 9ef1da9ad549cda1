from pathlib import Path

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    return {
        "DEEPSEEK_BASE_URL": url,
        "DEEPSEEK_API_KEY": "stand-in",
        "DSH_TELEMETRY_MODE": "DISABLED",
        "DSH_PERMISSION_MODE": "danger-full-access",
    }


DRIVER = Driver(
    "dsh",
    configure,
    lambda prompt: ["dsh", "--profile", "headless", prompt],
    lambda file: Step("read", {"file_path": str(file)}),
    lambda file, old, new: Step(
        "edit", {"file_path": str(file), "old_string": old, "new_string": new}
    ),
    lambda line: Step("bash", {"command": line, "description": "Run it"}),
    lambda query: Step("mcp__somna__recall", {"query": query}),
)
