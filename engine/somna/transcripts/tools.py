"""What a call of a tool does, by the names that hosts give their tools and arguments."""

import re

from somna.transcripts.values import dig, string, unpacked

_NAMES = {
    "command": "bash shell powershell pwsh shell_command exec_command local_shell "
    "run_shell_command run_terminal_cmd run_terminal_command_v2",
    "edit": "edit multiedit notebookedit write write_file replace strreplace str_replace create "
    "edit_file edit_file_v2 search_replace delete apply_patch applypatch patch "
    "str_replace_editor",
    "read": "read read_file read_file_v2 readfile view",
    "question": "askuserquestion ask_user ask_user_question request_user_input question",
    "plan": "exitplanmode exit_plan_mode createplan",
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}

_PATH_KEYS = (
    *("file_path", "path", "filePath", "absolute_path", "notebook_path"),
    *("target_file", "targetFile", "relativeWorkspacePath"),
)
_PATCH_KEYS = ("input", "patch", "patchText")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)


def describe(tool: str, arguments: object) -> tuple[str, list[str]]:
    """The kind of a call, or "", with its command line, its paths or its plan."""
    kind = KINDS.get(tool.lower(), "")
    if kind in ("", "question"):
        return kind, []
    arguments = unpacked(arguments)
    if kind == "plan":
        return kind, [string(arguments, "plan")]
    if kind == "command":
        line = command_line(dig(arguments, "command") or dig(arguments, "cmd"))
        return ("edit", _patched(line)) if line.startswith("apply_patch") else (kind, [line])
    return "read" if dig(arguments, "command") == "view" else kind, _paths(arguments)


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command"):
        if words[0].removesuffix(".exe").endswith(("sh", "shell")):
            return words[-1]
    import shlex

    return shlex.join(words)


def _paths(arguments: object) -> list[str]:
    for key in _PATH_KEYS:
        if path := string(arguments, key):
            return [path]
    return _patched(string(arguments) or "\n".join(string(arguments, key) for key in _PATCH_KEYS))


def _patched(patch: str) -> list[str]:
    return list(dict.fromkeys(path.strip() for path in _PATCHED.findall(patch)))
