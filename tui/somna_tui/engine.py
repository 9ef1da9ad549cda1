"""Run the engine off the screen's thread, in lanes, so that slow work holds up nothing quick."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

from somna import Brain, SomnaError

T = TypeVar("T")
# Only `search` recalls, so the vectors are held once. `chore` is for dreams and downloads.
Lane = Literal["search", "look", "survey", "count", "poll", "write", "chore"]
PROGRESS_SECONDS = 0.05


class Progress(NamedTuple):
    activity: str
    done: int
    total: int


class _ClosedError(Exception):
    """Stops long work when the app ends."""


class Engine:
    """Each lane is one thread with a `Brain` of its own. The callbacks run on those threads."""

    def __init__(
        self,
        path: Path,
        on_progress: Callable[[Lane, Progress | None], object],
        on_notice: Callable[[str], None],
    ) -> None:
        self._on_progress = on_progress
        self._reported: dict[Lane, float] = {}
        self._is_closing = False
        self._threads = {lane: ThreadPoolExecutor(1, f"somna-{lane}") for lane in get_args(Lane)}
        self._path, self._on_notice = path, on_notice
        self._brains: dict[Lane, dict[Path, Brain]] = {lane: {} for lane in get_args(Lane)}
        self.all_projects = False

    async def run(self, lane: Lane, work: Callable[[Brain], T]) -> T:
        answer = asyncio.wrap_future(self._threads[lane].submit(self._do, lane, work))
        return await (asyncio.shield(answer) if lane == "write" else answer)

    def close(self) -> None:
        """Finish the writes that were asked for, and drop the rest."""
        self._is_closing = True
        for lane, thread in self._threads.items():
            thread.shutdown(cancel_futures=lane != "write")
            for brain in self._brains[lane].values():
                brain.close()

    def _do(self, lane: Lane, work: Callable[[Brain], T]) -> T:
        try:
            return self._in_its_project(lane, work)
        finally:
            if self._reported.pop(lane, None) and not self._is_closing:
                self._on_progress(lane, None)

    def _in_its_project(self, lane: Lane, work: Callable[[Brain], T]) -> T:
        """Run `work` here. If an id is not found, try the other projects."""
        here = self._brain(lane, self._path)
        try:
            return work(here)
        except SomnaError as error:
            if error.code != "not_found" or not self.all_projects:
                raise
            for project in here.projects().projects:
                try:
                    if not (project.current or project.problem):
                        return work(self._brain(lane, Path(project.root)))
                except SomnaError as other:
                    if other.code != "not_found":
                        raise
            raise

    def _brain(self, lane: Lane, path: Path) -> Brain:
        if path not in self._brains[lane]:
            self._brains[lane][path] = Brain(
                path,
                surface="tui",
                on_progress=partial(self._advance, lane),
                on_notice=self._on_notice,
            )
        return self._brains[lane][path]

    def _advance(self, lane: Lane, activity: str, done: int, total: int) -> None:
        if self._is_closing:
            if lane != "write":
                raise _ClosedError
        elif time.monotonic() - self._reported.get(lane, 0) > PROGRESS_SECONDS:
            self._reported[lane] = time.monotonic()
            self._on_progress(lane, Progress(activity, done, total))
