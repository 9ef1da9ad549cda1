from pathlib import Path

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "stand-in",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


DRIVER = Driver(
    "copilot",
    configure,
    lambda prompt: ["copilot", "--allow-all-tools", "-p", prompt],
    lambda file: Step("view", {"path": str(file)}),
    lambda file, old, new: Step("edit", {"path": str(file), "old_str": old, "new_str": new}),
    lambda line: Step("bash", {"command": line, "description": "Run it"}),
    lambda query: Step("somna-recall", {"query": query}),
)
