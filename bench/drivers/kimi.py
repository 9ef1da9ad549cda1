from pathlib import Path

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    return {
        "KIMI_MODEL_NAME": "stand-in",
        "KIMI_MODEL_PROVIDER_TYPE": "openai",
        "KIMI_MODEL_BASE_URL": f"{url}/v1",
        "KIMI_MODEL_API_KEY": "stand-in",
        "KIMI_DISABLE_TELEMETRY": "1",
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",
    }


DRIVER = Driver(
    "kimi",
    configure,
    lambda prompt: ["kimi", "-p", prompt],
    lambda file: Step("Read", {"path": str(file)}),
    lambda file, old, new: Step("Edit", {"path": str(file), "old_string": old, "new_string": new}),
    lambda line: Step("Bash", {"command": line}),
    lambda query: Step("mcp__somna__recall", {"query": query}),
)
