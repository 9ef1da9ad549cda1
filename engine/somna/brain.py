"""The library's door to the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import RLock
from typing import Any, Generic, ParamSpec, Self, TypeVar, overload

import msgspec

from somna import operations
from somna.api.base import Result
from somna.errors import SomnaError
from somna.operations import OPERATIONS, Operation
from somna.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


class _Method(Generic[P, R]):
    """An operation as a method, whose signature is that of its request."""

    def __init__(self, operation: Operation[P, R]) -> None:
        self.operation = operation
        self.__doc__ = operation.summary

    @overload
    def __get__(self, brain: None, owner: type) -> Self: ...
    @overload
    def __get__(self, brain: Brain, owner: type) -> Callable[P, R]: ...
    def __get__(self, brain: Brain | None, owner: type) -> Self | Callable[P, R]:
        if brain is None:
            return self
        operation = self.operation

        def method(*args: P.args, **kwargs: P.kwargs) -> R:
            params = msgspec.to_builtins(operation.request(*args, **kwargs), enc_hook=os.fspath)
            return brain._run(operation, params)

        method.__doc__ = operation.summary
        method.__dict__["__wrapped__"] = operation.request  # Gives `help` the signature.
        return method


class Brain:
    """The memory of the project that holds `path`, together with the user's own.

    Making one opens nothing, and reading creates nothing. It may be shared between threads,
    which then take turns; any number of processes may use the same stores. Every method raises
    `SomnaError` for a failure that it foresees.

    Args:
        path: Any folder inside the project.
        by: The author of what is written. By default `SOMNA_BY`, or git's `user.name`.
        agent: Whether the author is an agent and not a person.
        session: The session of what is written. By default `SOMNA_SESSION`.
        home: The folder of the user's store. By default `SOMNA_HOME`.
        model: A hub name, a folder or "none". By default `SOMNA_MODEL`, or the settings.
        surface: What the log says that writes came through.
        unsaved: The text of files that an editor has open, by resolved path. It counts over what
            is on disk, and is read anew for each operation.
        on_progress: Called with an activity, the work done and the total, during long work. An
            exception that it raises stops the work.
        on_notice: Called with what a person should know but that is no failure.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        by: str | None = None,
        agent: bool = False,
        session: str | None = None,
        home: str | os.PathLike[str] | None = None,
        model: str | None = None,
        surface: str = "library",
        unsaved: Mapping[Path, str] | None = None,
        on_progress: Callable[[str, int, int], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
    ) -> None:
        self.last_change: str | None = None
        """The key of its latest write, which `undo` takes."""
        self._lock = RLock()
        self._workspace = Workspace(
            Path(path).expanduser().resolve(),
            home=Path(home).expanduser().absolute() if home else None,
            model=model or os.environ.get("SOMNA_MODEL") or None,
            by=by or os.environ.get("SOMNA_BY") or None,
            actor="agent" if agent else "person",
            session=session or os.environ.get("SOMNA_SESSION") or None,
            surface=surface,
            unsaved={} if unsaved is None else unsaved,
            on_progress=on_progress,
            on_notice=on_notice,
        )

    remember = _Method(operations.REMEMBER)
    remember_many = _Method(operations.REMEMBER_MANY)
    recall = _Method(operations.RECALL)
    confirm = _Method(operations.CONFIRM)
    correct = _Method(operations.CORRECT)
    show = _Method(operations.SHOW)
    list = _Method(operations.LIST)
    update = _Method(operations.UPDATE)
    pin = _Method(operations.PIN)
    unpin = _Method(operations.UNPIN)
    tag = _Method(operations.TAG)
    untag = _Method(operations.UNTAG)
    link = _Method(operations.LINK)
    unlink = _Method(operations.UNLINK)
    forget = _Method(operations.FORGET)
    restore = _Method(operations.RESTORE)
    purge = _Method(operations.PURGE)
    about = _Method(operations.ABOUT)
    check = _Method(operations.CHECK)
    affected = _Method(operations.AFFECTED)
    verify = _Method(operations.VERIFY)
    anchor = _Method(operations.ANCHOR)
    unanchor = _Method(operations.UNANCHOR)
    ingest = _Method(operations.INGEST)
    scan = _Method(operations.SCAN)
    history = _Method(operations.HISTORY)
    distil = _Method(operations.DISTIL)
    end_turn = _Method(operations.END_TURN)
    audit = _Method(operations.AUDIT)
    index = _Method(operations.INDEX)
    dream = _Method(operations.DREAM)
    review = _Method(operations.REVIEW)
    decide = _Method(operations.DECIDE)
    journal = _Method(operations.JOURNAL)
    undo = _Method(operations.UNDO)
    themes = _Method(operations.THEMES)
    growth = _Method(operations.GROWTH)
    annotate = _Method(operations.ANNOTATE)
    hover = _Method(operations.HOVER)
    titles = _Method(operations.TITLES)
    revision = _Method(operations.REVISION)
    why = _Method(operations.WHY)
    neighbours = _Method(operations.NEIGHBOURS)
    groups = _Method(operations.GROUPS)
    entity = _Method(operations.ENTITY)
    as_of = _Method(operations.AS_OF)
    log = _Method(operations.LOG)
    append = _Method(operations.APPEND)
    promote = _Method(operations.PROMOTE)
    task = _Method(operations.TASK)
    archive = _Method(operations.ARCHIVE)
    ready = _Method(operations.READY)
    tasks = _Method(operations.TASKS)
    work = _Method(operations.WORK)
    context = _Method(operations.CONTEXT)
    projects = _Method(operations.PROJECTS)
    prune_projects = _Method(operations.PRUNE_PROJECTS)
    brief = _Method(operations.BRIEF)
    export = _Method(operations.EXPORT)
    begin_session = _Method(operations.BEGIN_SESSION)
    advise = _Method(operations.ADVISE)
    end_session = _Method(operations.END_SESSION)
    sessions = _Method(operations.SESSIONS)
    import_ = _Method(operations.IMPORT)
    rollback = _Method(operations.ROLLBACK)
    vault = _Method(operations.VAULT)
    sync = _Method(operations.SYNC)
    dump = _Method(operations.DUMP)
    load = _Method(operations.LOAD)
    backup = _Method(operations.BACKUP)
    synonyms = _Method(operations.SYNONYMS)
    add_synonyms = _Method(operations.ADD_SYNONYMS)
    suggest_synonyms = _Method(operations.SUGGEST_SYNONYMS)
    check_synonyms = _Method(operations.CHECK_SYNONYMS)
    doctor = _Method(operations.DOCTOR)
    init = _Method(operations.INIT)
    status = _Method(operations.STATUS)
    pull_model = _Method(operations.PULL_MODEL)
    rebuild = _Method(operations.REBUILD)
    recover = _Method(operations.RECOVER)

    def call(self, operation: str, params: Mapping[str, object] | None = None) -> Any:
        """Run an operation by its name in the reference, with parameters as JSON gives them."""
        if operation not in OPERATIONS:
            raise SomnaError("invalid_params", f"There is no operation named {operation!r}.")
        return self._run(OPERATIONS[operation], params or {})

    def close(self) -> None:
        """Close the stores' files. A later call opens them again."""
        with self._lock:
            self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, operation: Operation[..., R], params: Mapping[str, object]) -> R:
        with self._lock:
            result = operation.run(self._workspace, params)
            if self._workspace.written:
                self.last_change = self._workspace.change
            return result
