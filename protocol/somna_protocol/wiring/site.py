"""What a host's wiring is made from, and what Somna needs to know of the host."""

import os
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

    def folder(self, in_project: str, of_user: Path) -> Path:
        return self.project / in_project if self.project else of_user

    def server(self, *arguments: str) -> dict[str, object]:
        return {"command": self.command[0], "args": [*self.command[1:], *arguments, "mcp"]}

    def hook(self, event: str, agent: str, *arguments: str) -> str:
        words = [*self.command, "hook", event, "--agent", agent, *arguments]
        if os.name != "nt":
            return shlex.join(words)
        # A host may give the line to Git Bash, which drops backslashes.
        return subprocess.list2cmdline(word.replace("\\", "/") for word in words)


Placed = Iterator[tuple[Path, Entry]]


class Host(NamedTuple):
    title: str
    programs: Sequence[str]
    home: Callable[[], Path]
    entries: Callable[[Site, Path], Placed]  # Given the user's folder.
    skills: str | None = None  # The project's folder that has its `skills`.
    then: str = ""  # What is left for the user to do.
    has_project_settings: bool = True

    @property
    def is_installed(self) -> bool:
        return self.home().is_dir() or any(map(shutil.which, self.programs))

    def wiring(self, site: Site, *, skill: bool) -> Placed:
        if site.project and not self.has_project_settings:
            return
        yield from self.entries(site, self.home())
        if skill and self.skills:
            file = site.folder(self.skills, self.home()) / "skills" / "somna" / "SKILL.md"
            yield file, Entry("file", (), SKILL)


def member(keys: str, value: object) -> Entry:
    return Entry("member", (*keys.split("."), "somna"), value)


def home_of(host: str) -> Callable[[], Path]:
    return lambda: Path(homes.home_of(host))
