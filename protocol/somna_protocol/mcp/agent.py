"""One client's use of the engine: its project, its name and its session."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from somna import Brain, SomnaError
from somna.text.inert import excerpt, inert
from somna_protocol import projects
from somna_protocol.mcp.tools import Tool

LONGEST_ANSWER = 24_000  # Characters. Hosts warn at about 10,000 tokens.
LONGEST_NAME = 80


class Agent:
    def __init__(self, session: str | None = None) -> None:
        self._session = session or f"mcp-{os.urandom(4).hex()}"
        self._brains: dict[tuple[Path, str], Brain] = {}

    def call(
        self, tool: Tool, arguments: object, client: str | None, folder: Path
    ) -> tuple[str, bool]:
        """The answer, and whether it is a failure."""
        try:
            brain = self._brain(excerpt(client or "", LONGEST_NAME) or "mcp", folder)
            text, failed = tool.run(brain, arguments), False
        except SomnaError as error:
            text, failed = inert(error.message), True
        if len(text) > LONGEST_ANSWER:
            text = f"{text[:LONGEST_ANSWER]}\n(Cut here, since it is too long.)"
        return text, failed

    def close(self) -> None:
        """A later call opens the stores again."""
        for brain in list(self._brains.values()):
            brain.close()

    def _brain(self, author: str, folder: Path) -> Brain:
        unopened = Brain(folder, by=author, agent=True, session=self._session, surface="mcp")
        return self._brains.setdefault((folder, author), unopened)


def project_of(given: str | None, start: str, roots: Sequence[str] = ()) -> Path:
    """`start` is the folder that the server was started in, which may be gone by now."""
    if folder := projects.given(given):
        return start / folder.expanduser()
    parts = (urlsplit(root) for root in roots)
    folders = [url2pathname(part.path) for part in parts if part.scheme == "file"]
    if os.path.isdir(start):
        return projects.find(folders, start)
    return next(iter(projects.named(folders)), Path(start))
