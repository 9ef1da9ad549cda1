import json
from pathlib import Path

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "stand-in"},
        "models": {"stand-in": {"limit": {"context": 100_000, "output": 1000}}},
    }
    settings = {
        "provider": {"standin": provider},
        "enabled_providers": ["standin"],
        "model": "standin/stand-in",
        "share": "disabled",
    }
    (folder := home / ".config/opencode").mkdir(parents=True)
    (folder / "opencode.json").write_text(json.dumps(settings, indent=2))
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "FREE_MODELS")
    # It would fetch the package of types for plugins, which Somna's does not need.
    return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}


DRIVER = Driver(
    "opencode",
    configure,
    lambda prompt: ["opencode", "run", "--auto", prompt],
    lambda file: Step("read", {"filePath": str(file)}),
    lambda file, old, new: Step(
        "edit", {"filePath": str(file), "oldString": old, "newString": new}
    ),
    lambda line: Step("bash", {"command": line, "description": "Run it"}),
    lambda query: Step("somna_recall", {"query": query}),
)
