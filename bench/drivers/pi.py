import json
from pathlib import Path

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "stand-in"}
    models = {"providers": {"standin": {**provider, "models": [{"id": "stand-in"}]}}}
    settings = {"defaultProvider": "standin", "defaultModel": "stand-in"}
    (folder := home / ".pi/agent").mkdir(parents=True)
    (folder / "models.json").write_text(json.dumps(models))
    (folder / "settings.json").write_text(json.dumps(settings))
    return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}


DRIVER = Driver(
    "pi",
    configure,
    lambda prompt: ["pi", "--approve", "-p", prompt],
    lambda file: Step("read", {"path": str(file)}),
    lambda file, old, new: Step(
        "edit", {"path": str(file), "edits": [{"oldText": old, "newText": new}]}
    ),
    lambda line: Step("bash", {"command": line}),
    lambda query: Step("mcp__somna__recall", {"query": query}),
)
