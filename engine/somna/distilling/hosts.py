"""Ask a model through the headless command of a host that the user has signed in to."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import msgspec

from somna.distilling.calls import KEY_VARIABLE, LARGEST_BYTES, CallError, Reply
from somna.distilling.opencode import standalone
from somna.errors import bad_field
from somna.homes import home_of


class Host(NamedTuple):
    """Each reads its prompt from stdin, prints only the answer, and takes `--model`."""

    arguments: tuple[str, ...]
    files: Mapping[str, object] = {}  # Settings for which it has no switch, as JSON.
    more: Callable[[], list[str]] = list  # Arguments that depend on the user's settings.


def _codex_servers_off() -> list[str]:
    """It has no switch for them all, and its other settings are needed: they name the provider."""
    file = Path(home_of("codex", "config.toml"))
    try:
        servers = tomllib.loads(file.read_text("utf-8-sig")).get("mcp_servers", {})
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise CallError(f"{file} cannot be read: {error}") from None
    if not isinstance(servers, dict) or not all(re.fullmatch(r"[\w-]+", each) for each in servers):
        raise CallError(f"an MCP server in {file} has a name by which it cannot be switched off")
    return [word for name in servers for word in ("-c", f"mcp_servers.{name}.enabled=false")]


_CODEX_OFF = ("hooks", "shell_tool", "apps", "plugins")
HOSTS = {
    "claude": Host(("-p", "--safe-mode", "--no-session-persistence", "--tools", "")),
    "codex": Host(
        (
            *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"),
            *(word for name in _CODEX_OFF for word in ("-c", f"features.{name}=false")),
            *("-c", "web_search=disabled", "-c", "notify=[]"),
        ),
        more=_codex_servers_off,
    ),
    "gemini": Host(
        ("--skip-trust", "--extensions=none", "--allowed-mcp-server-names=none"),
        {".gemini/settings.json": {"tools": {"core": []}, "hooksConfig": {"enabled": False}}},
    ),
    "pi": Host(("-p", "--no-extensions", "--no-session", "--no-tools", "--no-context-files")),
    "opencode": Host(
        ("run",),
        {"opencode.json": {"permission": {"*": "deny"}, "share": "disabled"}},
        standalone,
    ),
    "copilot": Host(
        ("-s", "--no-ask-user", "--no-custom-instructions", "--available-tools=none"),
        {".github/copilot/settings.json": {"disableAllHooks": True}},
    ),
}


def is_host(name: str) -> bool:
    return name.partition(":")[0] in HOSTS


class Headless:
    def __init__(self, name: str) -> None:
        """`name` is a host, or a host and one of its models, as in `claude:haiku`."""
        self.program, _, model = name.partition(":")
        # On Windows a host is a batch file, whose arguments a shell reads after all.
        if not re.fullmatch(r"[\w.:/@\[\]-]*", model):
            raise bad_field("invalid_params", "model", "holds a sign that no model's name has.")
        self.host = HOSTS[self.program]
        self.arguments = [*self.host.arguments, *([f"--model={model}"] if model else [])]

    def send(self, prompt: str, schema: Mapping[str, object], seconds: float) -> Reply:
        """The prompt describes the answer, since few hosts take a schema."""
        program = shutil.which(self.program)
        if not program or not os.path.isabs(program):  # Never one that lies in the project.
            raise CallError(f"`{self.program}` is not on the PATH")
        with TemporaryDirectory(prefix="somna-", ignore_cleanup_errors=True) as folder:
            for name, content in self.host.files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(msgspec.json.encode(content))
            try:
                command = [program, *self.arguments, *self.host.more()]
                return Reply(_run(command, folder, prompt, seconds))
            except subprocess.TimeoutExpired:
                raise CallError(f"no answer came in {seconds:g} seconds") from None
            except OSError as error:
                raise CallError(f"{program} cannot be run: {error.strerror}") from None


def _run(command: list[str], folder: str, prompt: str, seconds: float) -> str:
    environment = os.environ | {"SOMNA_NO_HOOKS": "1", "PWD": folder, "NO_COLOR": "1"}
    environment.pop(KEY_VARIABLE, None)
    # Files and not pipes, which a helper that outlives the host would hold open.
    with TemporaryFile() as out, TemporaryFile() as errors:
        with subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=errors,
            start_new_session=True,
        ) as process:
            try:
                process.communicate(prompt.encode(), seconds)
            except BaseException:
                _stop(process)
                raise
        out.seek(0)
        errors.seek(0)
        answer, complaint = (f.read(LARGEST_BYTES).decode(errors="replace") for f in (out, errors))
    if process.returncode or not answer.strip():
        what = f"exited with {process.returncode}" if process.returncode else "printed nothing"
        last_lines = " ".join(f"{complaint}\n{answer}".strip().splitlines()[-3:])
        raise CallError(f"it {what}: {last_lines}" if last_lines else f"it {what}")
    return answer


def _stop(process: subprocess.Popen[bytes]) -> None:
    """A host's command is often a launcher, so its children are stopped too."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
