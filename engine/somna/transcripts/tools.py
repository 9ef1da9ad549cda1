"""What a call of a tool does, by the names that hosts give their tools and arguments."""

import shlex

from somna.text.patches import patched_paths
from somna.transcripts.values import dig, items, string, texts, unpacked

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


def describe(tool: str, arguments: object) -> tuple[str, list[str]]:
    """The kind of a call, or "", with its command line, paths, plan or questions."""
    kind = KINDS.get(tool.lower(), "")
    if not kind:
        return kind, []
    arguments = unpacked(arguments)
    if kind == "question":
        return kind, [
            string(one, "question") for one in items(arguments, "questions") or [arguments]
        ]
    if kind == "plan":
        return kind, [string(arguments, "plan")]
    if kind == "command":
        line = command_line(dig(arguments, "command") or dig(arguments, "cmd"))
        return ("edit", patched_paths(line)) if line.startswith("apply_patch") else (kind, [line])
    return "read" if dig(arguments, "command") == "view" else kind, _paths(arguments)


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    is_script = len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command")
    if is_script and words[0].removesuffix(".exe").endswith(("sh", "shell")):
        return words[-1]
    return shlex.join(words)


def answers(result: object) -> str:
    """What the user chose or wrote, from the result of a tool that asks questions."""
    found = dig(unpacked(result), "answers")
    lines = []
    for answer in found.values() if isinstance(found, dict) else items(found):
        parts = (answer, *(dig(answer, key) for key in ("answers", "selected", "custom")))
        lines.append(", ".join(text for part in parts for text in texts(part)))
    return "\n".join(lines)


def _paths(arguments: object) -> list[str]:
    for key in _PATH_KEYS:
        if path := string(arguments, key):
            return [path]
    patch = string(arguments) or "\n".join(string(arguments, key) for key in _PATCH_KEYS)
    return patched_paths(patch)
