"""Run requests off the reading thread: in order, except that nothing waits for long work."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from somna.api.base import DREAM_ACTIVITIES

READ_PATIENCE_SECONDS = 0.25
STALLED_SECONDS = 5.0  # When no write has begun for this long, reads stop waiting for them.
WORKERS = {"glance": 4, "read": 4, "write": 4, "long": 2}
QUIET_SECONDS = 0.3  # Work that is not known to be long reports only after this.
REPORT_SECONDS = 0.1
CREATE_SECONDS = 2.0

# A glance is an automatic request, such as a hover. The editor repeats it after a write.
Kind = Literal["glance", "read", "write", "long"]
Token = int | str

_running = threading.local()


class CancelledError(Exception):
    pass


class Job:
    def __init__(self, server: LanguageServer, kind: Kind, token: Token | None = None) -> None:
        self.kind: Kind = kind
        self.token = token
        self.is_cancelled = False
        self.is_hurried = False  # Set at shutdown: the job stops if it proves slow.
        self.has_started = threading.Event()
        self.has_made_way = threading.Event()  # It is over, or has turned out slow.
        self.has_landed = threading.Event()  # It is over, or only its dream is left.
        self._server = server
        self._is_shown = False
        self._next_report = 0.0

    def run(self, work: Callable[[], object], title: str) -> object:
        if self.is_cancelled:
            raise CancelledError
        _running.job = self
        try:
            if self.kind == "long":
                self._begin(title)
            else:
                self._next_report = time.monotonic() + QUIET_SECONDS
            return work()
        finally:
            _running.job = None
            if self._is_shown:
                self._send(types.WorkDoneProgressEnd())

    def advance(self, activity: str, done: int, total: int) -> None:
        """Report progress, and stop if cancelled, except in a write: it may be committed."""
        if activity in DREAM_ACTIVITIES:
            self.has_landed.set()
        if done >= total:
            return
        is_slow = time.monotonic() >= self._next_report or self.kind == "long"
        if (self.is_cancelled or (self.is_hurried and is_slow)) and self.kind != "write":
            raise CancelledError
        if time.monotonic() >= self._next_report:
            self.has_made_way.set()
            self._next_report = time.monotonic() + REPORT_SECONDS
            if self._is_shown or self._begin(activity):
                message = f"{activity}: {done:,} of {total:,}" if total > 1 else activity
                self._send(types.WorkDoneProgressReport(message=message))

    def _begin(self, title: str) -> bool:
        window = self._server.client_capabilities.window
        if self.token is None and window and window.work_done_progress:
            token = f"somna-{id(self):x}-{time.monotonic_ns():x}"
            params = types.WorkDoneProgressCreateParams(token)
            try:
                self._server.window_work_done_progress_create(params).result(CREATE_SECONDS)
                self.token = token
            except Exception:  # The client refused, or is silent. The work matters more.
                self._next_report = float("inf")
        if self.token is not None:
            self._is_shown = True
            self._send(types.WorkDoneProgressBegin(title=title, cancellable=self.kind != "write"))
        return self._is_shown

    def _send(self, value: object) -> None:
        assert self.token is not None
        self._server.progress(types.ProgressParams(self.token, value))


def report_progress(activity: str, done: int, total: int) -> None:
    """The `on_progress` callback, which reports to this thread's job."""
    if job := getattr(_running, "job", None):
        job.advance(activity, done, total)


class Scheduler:
    def __init__(self) -> None:
        self._open: dict[Job, object] = {}  # Each with its request's id, if it has one.
        self._pools = {kind: ThreadPoolExecutor(count) for kind, count in WORKERS.items()}
        self._last: dict[Kind, Job] = {}
        self._moved_at = 0.0  # When a write last began.
        self._changed = threading.Condition()

    def submit(self, job: Job, request_id: object, work: Callable[[], None]) -> None:
        with self._changed:
            self._open[job] = request_id
            self._pools[job.kind].submit(self._run, job, dict(self._last), work)
            self._last[job.kind] = job

    def cancel(self, is_meant: Callable[[Job, object], bool]) -> None:
        with self._changed:
            for job, request_id in self._open.items():
                job.is_cancelled |= is_meant(job, request_id)

    def finish(self, grace: float) -> None:
        """Wait for every job. After the grace, long work stops at its next report."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open, grace)
            for job in self._open:
                job.is_hurried = True
            self._changed.wait_for(lambda: not self._open)

    def _run(self, job: Job, before: dict[Kind, Job], work: Callable[[], None]) -> None:
        try:
            self._wait_for_turn(job, before)
            job.has_started.set()
            self._moved_at = time.monotonic() if job.kind == "write" else self._moved_at
            work()
        finally:
            job.has_made_way.set()
            job.has_landed.set()
            with self._changed:
                del self._open[job]
                self._changed.notify_all()

    def _wait_for_turn(self, job: Job, before: dict[Kind, Job]) -> None:
        """Keep writes in order. Other jobs overtake a slow or stuck job."""
        read = before.get("glance" if job.kind == "glance" else "read")
        if read:
            read.has_started.wait()
            read.has_made_way.wait(READ_PATIENCE_SECONDS)
        write = before.get("write")
        if write and job.kind == "write":
            write.has_landed.wait()
        elif write:
            since = time.monotonic()
            while not write.has_made_way.wait(READ_PATIENCE_SECONDS):
                is_stalled = time.monotonic() > max(since, self._moved_at) + STALLED_SECONDS
                if job.kind == "glance" or is_stalled:
                    break
