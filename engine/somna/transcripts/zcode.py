"""ZCode: one SQLite database, with the tables of OpenCode 1."""

from pathlib import Path

from somna.transcripts import opencode
from somna.transcripts.finding import Project
from somna.transcripts.records import Log

read = opencode.read


def find(home: Path, project: Project) -> list[Log]:
    return opencode.find(home, project, "zcode")
