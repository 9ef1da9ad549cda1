import json
from pathlib import Path

from drivers import Driver
from standin import Step


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "stand-in"}
    models = [{"id": "stand-in", "name": "stand-in", "contextWindow": 200_000}]
    defaults = {"model": {"primary": "standin/stand-in"}, "workspace": str(project)}
    settings = {
        "models": {
            "providers": {"standin": {**provider, "models": models}},
            "catalogRefresh": {"enabled": False},
        },
        "agents": {"defaults": defaults},
        "tools": {"toolSearch": False},
        "update": {"checkOnStart": False},
    }
    (folder := home / ".openclaw").mkdir()
    (folder / "openclaw.json").write_text(json.dumps(settings, indent=2))
    switches = ("OFFLINE", "NO_AUTO_UPDATE", "DISABLE_BONJOUR")
    return {f"OPENCLAW_{name}": "1" for name in switches} | {"DO_NOT_TRACK": "1"}


DRIVER = Driver(
    "openclaw",
    configure,
    lambda prompt: ["openclaw", "agent", "--local", "--agent=main", "--message", prompt],
    lambda file: Step("read", {"path": str(file)}),
    lambda file, old, new: Step(
        "edit", {"path": str(file), "edits": [{"oldText": old, "newText": new}]}
    ),
    lambda line: Step("exec", {"command": line}),
    lambda query: Step("somna__recall", {"query": query}),
)
