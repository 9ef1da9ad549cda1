"""What an operation runs in: the stores in reach, the settings, the author and the clock."""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from somna import clock, settings
from somna.api.base import Actor, Scope
from somna.code import git
from somna.encoder.choice import Choice
from somna.errors import SomnaError, bad_field
from somna.reading.view import View
from somna.store import database, location, losses, vectors
from somna.store.database import Author, Store, Writer
from somna.store.events import new_id

if TYPE_CHECKING:
    from somna.code.checkout import Checkout


class Workspace:
    def __init__(
        self,
        start: Path,
        *,
        home: Path | None,
        model: str | None,
        by: str | None,
        actor: Actor,
        session: str | None,
        surface: str,
        unsaved: Mapping[Path, str],
        on_progress: Callable[[str, int, int], None] | None,
        on_notice: Callable[[str], None] | None,
    ) -> None:
        self.start = start
        self.home = home or settings.user_folder()
        self._model_override = model
        self._actor: str = actor
        self._by, self._session, self.surface = by, session, surface
        self._on_progress = on_progress or (lambda activity, done, total: None)
        self.notice = on_notice or (lambda message: None)
        self._unsaved = unsaved
        self._open: dict[Path, Store] = {}
        self._in_reach: list[Store] | None = None
        self._checkout: Checkout | None = None
        self._last_fault = ""
        self.deadline: float | None = None  # By the monotonic clock.
        self.is_late = False
        self._neighbours: dict[Path, Workspace] = {}
        self._has_user_store = True
        self._is_heard = self._may_tell_of_loss = on_notice is not None

    @contextmanager
    def operation(self, *, writes: bool, opens: bool = True) -> Iterator[None]:
        """Read the clock and the settings anew. A read sees one snapshot of each store."""
        self.now = clock.now()
        self.view = View(self.now, self.stores, self._open_checkout)
        self.change = new_id()
        self.written: set[Store] = set()
        self.withdrawn_from: set[Store] = set()
        self.made: set[Scope] = set()
        self._in_reach = None
        if not opens:
            yield
            return
        self.refresh()
        with ExitStack() as snapshots:
            snapshots.callback(self._leave_checkout)
            stores = self.stores()  # One that cannot be opened fails now, and not after a commit.
            for store in stores:
                if store.loss:
                    self.tell_once(
                        f"loss-{store.loss.time}", losses.describe(store.path, store.loss)
                    )
            if not writes:
                self._in_reach = stores
                for store in stores:
                    snapshots.enter_context(store.reading())
            yield

    @contextmanager
    def checkout_alone(self) -> Iterator[Checkout]:
        """The project's files, for an operation that opens neither settings nor stores."""
        self._locate()
        try:
            yield self._open_checkout()
        finally:
            self._leave_checkout()

    def refresh(self) -> None:
        self._locate()
        location.require_no_links(self.project.folder)
        self.settings = settings.load(self.home, self.project.folder)
        self.model = Choice(
            self._model_override, self.settings.model, self._report_fault, self._last_model
        )
        for path, store in list(self._open.items()):
            if store.is_outdated():
                self._open.pop(path).close()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
        while self._neighbours:
            self._neighbours.popitem()[1].close()

    @property
    def scopes(self) -> list[Scope]:
        is_on = self.settings.user_store and self._has_user_store
        return ["project", "user"] if is_on else ["project"]

    def stores(self, scope: Scope | None = None) -> list[Store]:
        """The stores that exist and are turned on, the project's first. Creates nothing."""
        if self._in_reach is not None:
            return [store for store in self._in_reach if scope in (None, store.scope)]
        wanted = [each for each in self.scopes if scope in (None, each)]
        return [self._store(each) for each in wanted if database.exists(self.store_file(each))]

    def is_first_read_without_store(self) -> bool:
        """True only once, so that a server that polls does not keep looking for a lost store."""
        is_first = self._may_tell_of_loss and not self.stores("project")
        self._may_tell_of_loss &= not is_first
        return is_first

    def store_file(self, scope: Scope) -> Path:
        return self.project.file if scope == "project" else database.file_in(self.home, scope)

    def existing_store(self, scope: Scope) -> Store:
        for store in self.stores(scope):
            return store
        lack = "You have no store of your own yet" if scope == "user" else "There is no store here"
        raise SomnaError("not_found", f"{lack}. `somna remember` makes one.")

    def file(self, given: str) -> Path:
        """A path that the caller named, from the folder that Somna was started in."""
        if not given.strip() or "\0" in given:
            raise bad_field("invalid_params", "path", "is empty, or no path.")
        return Path(os.path.realpath(self.start / os.path.expanduser(given)))

    def store_for_writing(self, scope: Scope) -> Store:
        """The store of a scope, made if this is the first write to it."""
        if scope == "user" and not self.settings.user_store:
            message = f"The user's store is turned off by `user_store` in {settings.FILE_NAME}."
            raise SomnaError("refused", message)
        if not database.exists(self.store_file(scope)):
            root = self.project.root
            is_no_project = not self.project.git_dir and root in (root.parent, Path.home())
            if scope == "project" and is_no_project:
                raise SomnaError(
                    "refused",
                    f"{root} is not a project. Go to one, use --user for your own store, "
                    "or run `somna init` to make a store here all the same.",
                )
            if self.create_store(scope):
                self.made.add(scope)
                self.notice(f"Made the {scope}'s store in {self.store_file(scope).parent}.")
        return self._store(scope)

    def create_store(self, scope: Scope) -> bool:
        file = self.store_file(scope)
        if database.exists(file):
            return False
        try:
            location.prepare(file.parent)
            return database.create(file)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise
            in_git = scope == "project" and file.parent.name != location.LOCAL_FOLDER
            advice = "If .git is read-only, run `somna init --here`." if in_git else ""
            message = f"Cannot make a store in {file.parent}: {error.strerror}. {advice}"
            raise SomnaError("io_error", message.strip()) from error

    @contextmanager
    def writing(self, *stores: Store) -> Iterator[dict[Store, Writer]]:
        """Lock the stores, always in the same order, so that two writers cannot deadlock."""
        author = self.author()
        with ExitStack() as locks:
            ordered = sorted(set(stores), key=lambda store: store.scope)
            writers = {
                s: locks.enter_context(s.writing(author, self.now, self.change)) for s in ordered
            }
            yield writers
        self.written.update(store for store, writer in writers.items() if writer.has_written)
        self.withdrawn_from.update(s for s, writer in writers.items() if writer.has_withdrawn)

    @property
    def is_agent(self) -> bool:
        return self._actor == "agent"

    @property
    def needs_approval(self) -> bool:
        return self.settings.review_agents and self.is_agent

    def require_authority(self) -> None:
        if self.needs_approval:
            advice = "Propose a correction, or report the memory as wrong."
            raise SomnaError(
                "refused", f"With `review_agents` on, only a person may do that. {advice}"
            )

    def elsewhere(self, start: Path) -> Workspace:
        """The same user at work in another project."""
        other = copy(self)
        other.start, other._open, other._checkout, other._neighbours = start, {}, None, {}
        return other

    def acting_as(self, name: str, actor: str) -> Workspace:
        """The same project, for a write that is not the caller's."""
        other = self.elsewhere(self.start)
        other._by, other._actor, other._session, other._unsaved = name, actor, None, {}
        return other

    def neighbour(self, root: Path) -> Workspace:
        """Another project, without the user's store, for reading. It stays open, for its caches."""
        if root not in self._neighbours:
            self._neighbours[root] = self.elsewhere(root)
            self._neighbours[root]._has_user_store = False
        return self._neighbours[root]

    def author(self) -> Author:
        self._by = self._by or _user_name(self.project.root)
        return Author(name=self._by, actor=self._actor, session=self._session, surface=self.surface)

    def _locate(self) -> None:
        if not self.start.is_dir():
            raise SomnaError("invalid_params", f"{self.start} is not a folder.")
        self.project = location.locate(self.start)

    def _open_checkout(self) -> Checkout:
        if self._checkout is None:
            from somna.code.checkout import Checkout

            self._checkout = Checkout(
                self.project,
                self.start,
                self.progress("Indexing code"),
                self._unsaved,
                self.require_time,
            )
        return self._checkout

    @contextmanager
    def reporting_to(self, on_progress: Callable[[str, int, int], None]) -> Iterator[None]:
        before, self._on_progress = self._on_progress, on_progress
        try:
            yield
        finally:
            self._on_progress = before

    def progress(self, activity: str) -> Callable[[int, int], None]:
        return partial(self._on_progress, activity)

    def require_time(self) -> None:
        if self.deadline is not None and time.monotonic() > self.deadline:
            self.is_late = True
            raise clock.OutOfTimeError

    def tell_once(self, topic: str, message: str) -> None:
        """Once for each store. Hooks and MCP show no notices, so they do not use it up."""
        for store in self.stores()[:1] if self._is_heard else ():
            with suppress(OSError):
                store.path.with_name(f"told-of-{topic}").touch(0o600, exist_ok=False)
                self.notice(message)

    def _last_model(self) -> str | None:
        return next((vectors.last_model(store.db) for store in self.stores()), None)

    def _report_fault(self, message: str) -> None:
        if message != self._last_fault:
            self.notice(message)
        self._last_fault = message

    def _leave_checkout(self) -> None:
        if self._checkout:
            self._checkout.close()
        self._checkout = None

    def _store(self, scope: Scope) -> Store:
        file = self.store_file(scope)
        if file not in self._open:
            self._open[file] = Store(file, scope)
        return self._open[file]


def _user_name(root: Path) -> str:
    """The name that git would sign a commit with, or else the login name."""
    name = (git.run(root, "config", "user.name") or b"").decode(errors="replace").strip()
    logins = (os.environ.get(variable) for variable in ("USER", "LOGNAME", "USERNAME"))
    return name or next(filter(None, logins), "unknown")
