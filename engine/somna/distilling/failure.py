"""Why distilling last failed in the background, where nobody could be told."""

from contextlib import suppress

from somna.documents import overwrite
from somna.store.location import Project

FILE_NAME = "distil-failure.txt"


def note(project: Project, cause: str) -> None:
    with suppress(OSError):
        overwrite(project.folder / FILE_NAME, cause.encode(errors="replace"), durable=False)


def clear(project: Project) -> None:
    with suppress(OSError):
        (project.folder / FILE_NAME).unlink()


def last(project: Project) -> str | None:
    with suppress(OSError):
        return (project.folder / FILE_NAME).read_text("utf-8", "replace")
    return None
