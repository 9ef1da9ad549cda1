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


class Agent:
    def __init__(self, folder: str | None) -> None:
        self._folder = projects.given(folder)
        self._session = os.environ.get("SOMNA_SESSION") or f"mcp-{os.urandom(4).hex()}"
        self._brains: dict[tuple[Path, str], Brain] = {}

    def call(
        self, tool: Tool, arguments: object, client: str | None, roots: Sequence[str]
    ) -> tuple[str, bool]:
        """The answer, and whether it is a failure."""
        try:
            brain = self._brain(excerpt(client or "", 80) or "mcp", roots)
            text, failed = tool.run(brain, arguments), False
        except SomnaError as error:
            text, failed = inert(error.message), True
        if len(text) > LONGEST_ANSWER:
            text = f"{text[:LONGEST_ANSWER]}\n(Cut here, since it is too long.)"
        return text, failed

    def close(self) -> None:
        for brain in self._brains.values():
            brain.close()

    def _brain(self, author: str, roots: Sequence[str]) -> Brain:
        parts = (urlsplit(root) for root in roots)
        folders = [url2pathname(part.path) for part in parts if part.scheme == "file"]
        folder = self._folder or projects.find(folders)
        if (folder, author) not in self._brains:
            self._brains[folder, author] = Brain(
                folder, by=author, agent=True, session=self._session, surface="mcp"
            )
        return self._brains[folder, author]
