import json
from pathlib import Path

from drivers import Driver
from standin import Step

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False},  # It would download it.
    "model": {"name": "gemini-2.5-pro"},
}


def configure(home: Path, project: Path, url: str) -> dict[str, str]:
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(SETTINGS))
    trusted = {str(project.parent): "TRUST_FOLDER"}
    (home / ".gemini/trustedFolders.json").write_text(json.dumps(trusted))
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "stand-in"}


def edit(file: Path, old: str, new: str) -> Step:
    change = {"old_string": old, "new_string": new, "instruction": "Change the line."}
    return Step("replace", {"file_path": str(file), **change})


DRIVER = Driver(
    "gemini",
    configure,
    lambda prompt: ["gemini", "--yolo", "-p", prompt],
    lambda file: Step("read_file", {"file_path": str(file)}),
    edit,
    lambda line: Step("run_shell_command", {"command": line}),
    lambda query: Step("mcp_somna_recall", {"query": query}),
    lambda clone: [
        ["gemini", "extensions", "install", "--consent", str(clone / "protocol/plugins/gemini")]
    ],
)
