from pathlib import Path

import yaml

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    model = {"provider": "custom", "base_url": f"{url}/v1", "api_key": "stand-in"}
    settings = {
        "model": {**model, "default": "stand-in", "context_length": 200_000},
        "model_catalog": {"enabled": False},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    }
    (folder := home / ".hermes").mkdir()
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    # No setting stops it from fetching this list, but a fresh copy does.
    (folder / "models_dev_cache.json").write_text('{"custom": {"models": {}}}')
    return {"HERMES_DISABLE_LAZY_INSTALLS": "1", "HERMES_SKIP_NODE_BOOTSTRAP": "1"}


DRIVER = Driver(
    "hermes",
    configure,
    lambda prompt: ["hermes", "--oneshot", prompt],
    lambda file: Step("read_file", {"path": str(file)}),
    lambda file, old, new: Step("patch", {"path": str(file), "old_string": old, "new_string": new}),
    lambda line: Step("terminal", {"command": line}),
    lambda query: Step("mcp__somna__recall", {"query": query}),
)
