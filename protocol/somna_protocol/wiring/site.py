"""What a host's wiring is made from, and what Somna needs to know of the host."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from somna import homes
from somna.text.orders import ORDERS
from somna_protocol.wiring.entries import Entry

SKILL = f"""\
---
name: somna
description: Use the project's long-term memory. Recall decisions, conventions and gotchas before \
exploring or answering, and save, confirm or correct lasting facts.
---

{ORDERS}
## History

`somna history "question"` searches past sessions and commits. When the user asks you to distil \
them, run `somna distil --next`, do what it says, and repeat.
"""


class Site(NamedTuple):
    """The command that starts Somna, and the project to wire (`None` for the user)."""

    command: Sequence[str]
    project: Path | None = None
    is_plugin: bool = False

    def folder(self, in_project: str, of_user: Path) -> Path:
        return self.project / in_project if self.project else of_user

    def server(self, *arguments: str) -> dict[str, object]:
        return {"command": self.command[0], "args": [*self.command[1:], *arguments, "mcp"]}

    def hook(self, event: str, agent: str, *arguments: str, powershell: bool = False) -> str:
        """`powershell`: on Windows, the host gives the line to that shell."""
        words = [*self.command, "hook", event, "--agent", agent, *arguments]
        words += ["--plugin"] if self.is_plugin else []
        return windows_line(words, powershell) if os.name == "nt" else shlex.join(words)


def windows_line(words: Sequence[str], powershell: bool) -> str:
    words = [word.replace("\\", "/") for word in words]  # Git Bash drops backslashes.
    if not powershell:
        return subprocess.list2cmdline(words)
    line = " ".join(map(_for_powershell, words))
    return f"& {line}" if line.startswith("'") else line  # Or it is only a string.


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"[\w./:~-]+", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


Placed = Iterator[tuple[Path, Entry]]


class Host(NamedTuple):
    title: str
    programs: Sequence[str]
    home: Callable[[], Path]
    entries: Callable[[Site, Path], Placed]  # Given the user's folder.
    skills: str | None = None  # The project's folder that has its `skills`.
    then: str = ""  # What is left for the user to do.
    former_skills: str | None = None  # Where an earlier release put them.
    # Given the project's root and the user's folder.
    hooks_off: Callable[[Path, Path], str | None] = lambda root, home: None
    has_plugin: Callable[[Path, Path], bool] = lambda root, home: False
    has_project_settings: bool = True

    @property
    def is_installed(self) -> bool:
        return self.home().is_dir() or any(map(shutil.which, self.programs))

    def wiring(self, site: Site, *, skill: bool) -> Placed:
        if site.project and not self.has_project_settings:
            return
        yield from self.entries(site, self.home())
        if skill and self.skills:
            yield self._skill(site, self.skills)

    def leftovers(self, site: Site) -> Placed:
        if self.former_skills:
            yield self._skill(site, self.former_skills)

    def is_served_by_plugin(self, root: Path) -> bool:
        """Not only in this project, so that it can take the place of the user's settings."""
        is_on = all(self.has_plugin(folder, self.home()) for folder in (root, Path.home()))
        return is_on and shutil.which("somna") is not None

    def _skill(self, site: Site, folder: str) -> tuple[Path, Entry]:
        of_user = Path.home() / folder if folder == ".agents" else self.home()  # Hosts share it.
        return skill_in(site.folder(folder, of_user))


def skill_in(folder: Path) -> tuple[Path, Entry]:
    return folder / "skills" / "somna" / "SKILL.md", Entry("file", (), SKILL)


def member(keys: str, value: object) -> Entry:
    return Entry("member", (*keys.split("."), "somna"), value)


def home_of(host: str) -> Callable[[], Path]:
    return lambda: Path(homes.home_of(host))
