"""Share a store over a git remote: take what is new there, then add what is new here.

What has been read and sent is noted only once it is so, and merging twice changes nothing. A sync
can therefore stop at any point, and the next one goes on.
"""

import random
import time
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from somna.aftermath import after_merge
from somna.api.base import Scope
from somna.api.exchange import Sync
from somna.api.results import Finding, SyncResult
from somna.code import git
from somna.code.checkout import Checkout
from somna.errors import SomnaError, bad_field
from somna.exchange.locks import alone
from somna.exchange.sharing import addresses, findings, intake, lines, outgoing
from somna.exchange.sharing.inspection import inspect
from somna.exchange.sharing.mirror import Mirror
from somna.reading import current
from somna.reading.view import View
from somna.store import arrivals, catalog, location, log, merging, remotes, themes
from somna.store.database import Store
from somna.store.events import Event, MemoryPurged
from somna.store.records import Record
from somna.store.remotes import Refusal, Remote
from somna.version import __version__
from somna.workspace import Workspace

MOST_ATTEMPTS = 12


def sync(ws: Workspace, request: Sync) -> SyncResult:
    if ws.is_agent and (request.trust or request.rewrite):
        raise SomnaError("refused", "Only a person may trust a remote, or rewrite its history.")
    if request.rewrite and request.receive_only:
        raise bad_field("invalid_params", "rewrite", "sends, so it cannot go with `receive_only`.")
    scope: Scope = "user" if request.user else "project"
    target = addresses.resolve(ws, scope, request.remote)
    if request.dry_run:
        due = _preview(ws.view, scope, target)
        return replace(due, sent=0) if request.receive_only else due
    store = ws.store_for_writing(scope)
    _require_own_mirror(ws.view.checkout, store)
    with alone(store.path, "sync"):
        exchange = _Exchange(ws, store, target)
        if request.trust is False:  # That must hold even if the remote cannot be reached.
            exchange.set_trust(False)
        try:
            exchange.receive(request.trust)
            if not request.receive_only:
                exchange.send(rewrite=request.rewrite)
        except SomnaError as error:
            if error.code != "remote_failed":
                raise
            raise SomnaError(error.code, f"{error.message}\n{exchange.outcome()}") from error
        finally:
            after_merge(ws, store, exchange.added)
        return exchange.result()


def _preview(view: View, scope: Scope, target: addresses.Target) -> SyncResult:
    remote, waiting, withheld, unvetted = None, 0, 0, 0
    for store in view.stores(scope):
        with store.reading():
            remote = remotes.at(store.db, target.address)
            chosen, withheld = outgoing.choose(store, remote, view.stores())
            waiting, unvetted = len(chosen), len(current.undecided(view, store))
    return SyncResult(
        remote=target.name,
        ref=remotes.ref_of(scope),
        received=0,
        sent=waiting,
        withheld=withheld,
        trusted=bool(remote and remote.trusted),
        unvetted=unvetted,
        quarantined=[],
        findings=[],
        address=target.address,
        first=_is_first(remote),
    )


def _is_first(remote: Remote | None) -> bool:
    return remote is None or remote.commit is None


def _require_own_mirror(checkout: Checkout, store: Store) -> None:
    """One that came with a clone could have git run any program."""
    mirror = store.path.with_name(remotes.MIRROR)
    is_in_checkout = mirror.parent.name == location.LOCAL_FOLDER and mirror.exists()
    if is_in_checkout and git.paths(mirror.parent, "ls-files", "-z", "--", mirror.name):
        raise SomnaError("refused", f"{mirror} is committed. Take it out with `git rm -r`.")


class _Exchange:
    def __init__(self, ws: Workspace, store: Store, target: addresses.Target) -> None:
        self._ws, self._store, self._db, self._target = ws, store, store.db, target
        self._mirror = Mirror(ws, store, target)
        self.added: list[Event] = []
        self._refused: list[Refusal] = []
        self._findings: list[Finding] = []
        self._tip: str | None = None
        self._sent = self._withheld = 0
        self._first = _is_first(remotes.at(store.db, target.address))

    def set_trust(self, trusted: bool) -> None:
        with self._store.locked():
            remote = remotes.at(self._db, self._target.address)
            if remote and remote.trusted != trusted:
                remotes.set_trust(self._db, remote, trusted)
                themes.discard_names(self._db)

    def receive(self, trust: bool | None = None) -> None:
        db = self._db
        self._ws.progress("Fetching")(0, 1)
        self._tip = self._mirror.fetch()
        with self._store.locked():
            remote = self._remote()
        if trust:
            self.set_trust(True)
        since = self._starting_point(remote)
        passed, refused = inspect(db, self._read(since))
        for turn in intake.turns(self._ws, passed):
            with self._store.locked():
                self._merge(turn)
        with self._store.locked():
            ours = {event.id for event in remotes.unsent(db, remote)} if passed else set()
        found = findings.find(self._ws, self._store, passed, lambda e: e.id in ours)
        self._findings += [each for each in found if each not in self._findings]
        with self._store.locked():
            remotes.quarantine(db, remote, refused)
            remotes.reach(db, remote, self._tip, __version__)
        self._refused += refused

    def send(self, *, rewrite: bool) -> None:
        for attempt in range(1, MOST_ATTEMPTS + 1):
            over = self._tip
            if (failure := self._push(rewrite=rewrite)) is None:
                return
            time.sleep(random.uniform(0, 0.05 * attempt))
            self.receive()
            if self._tip == over and ".lock" not in failure.message:  # No race was lost.
                raise failure
        if self._tip == over:  # The lock may be in use, and is not ours to break.
            raise SomnaError(
                "remote_failed",
                f"{self._mirror.ref} stays locked on {self._target.name}, as after a push that was "
                f"killed. If nobody is pushing, delete {self._mirror.ref}.lock in that repository.",
            )
        raise SomnaError("remote_failed", f"Others pushed first {MOST_ATTEMPTS} times. Try again.")

    def outcome(self) -> str:
        kept = f"The {len(self.added):,} events that were received are kept. "
        return f"{kept if self.added else ''}Nothing is lost: the next sync sends what waits."

    def result(self) -> SyncResult:
        with self._store.locked():
            return SyncResult(
                remote=self._target.name,
                ref=self._mirror.ref,
                received=len(self.added),
                sent=self._sent,
                withheld=self._withheld,
                trusted=self._remote().trusted,
                unvetted=len(current.undecided(self._ws.view, self._store)),
                quarantined=intake.present(self._refused),
                findings=self._findings,
                address=self._target.address,
                first=self._first,
            )

    def _remote(self) -> Remote:
        return remotes.register(self._db, self._target.address, self._target.name)

    def _starting_point(self, remote: Remote) -> str | None:
        """The commit after which all is new. Another version's gate may let other events in."""
        is_rewritten = remote.commit and not self._mirror.descends(self._tip, remote.commit)
        if is_rewritten:
            self._ws.notice(f"The memory on {remote.name} was rewritten, so all is compared anew.")
            self._mirror.discard()  # With the history that someone wanted gone.
            self._tip = self._mirror.fetch()
        elif remote.reader == __version__ or not remotes.quarantined(self._db, remote):
            return remote.commit
        with self._store.locked():
            remotes.start_over(self._db, remote)
        return None

    def _read(self, since: str | None) -> Iterator[Event | Refusal]:
        if self._tip is None or self._tip == since:
            return
        for name, content in self._mirror.files(self._tip, since):
            if content is None:
                yield Refusal(name[:12], "", "The file is too large.")
            else:
                yield from lines.decode(content.split(b"\n"), name[:12])

    def _merge(self, turn: Sequence[Event]) -> None:
        db, remote, view = self._db, self._remote(), self._ws.view
        subjects = {event.subject for event in turn}
        before = {record.id: record for record in catalog.by_ids(db, subjects).values()}
        self.added += merging.merge(db, turn)
        after = catalog.by_ids(db, subjects).values()
        news = [record.id for record in after if _says_more(view, record, before.get(record.id))]
        arrivals.note(db, news, remote.key, trusted=remote.trusted)
        arrivals.trace(db, subjects, remote.key)
        remotes.settle(db, remote, [event.id for event in turn])
        if not remote.trusted:
            told = before.keys() - arrivals.unvetted_among(db, before)
            ended = (r for r in after if r.id in told and view.shows(before[r.id]))
            self._findings += findings.endings(view, ended, turn)

    def _push(self, *, rewrite: bool) -> SomnaError | None:
        db, store, mirror = self._db, self._store, self._mirror
        with store.locked():
            remote = self._remote()
            remotes.enqueue(db, remote)
            chosen, self._withheld = outgoing.choose(store, remote, self._ws.stores())
            whole = _all_shared(store, remote, chosen) if rewrite else chosen
        if not whole:
            return None
        self._ws.progress("Pushing")(0, 1)
        commit = mirror.commit(None if rewrite else self._tip, [lines.encode(e) for e in whole])
        if failure := mirror.push(commit, self._tip):
            return failure
        with store.locked():
            remotes.settle(db, remote, [event.id for event in chosen])
            remotes.reach(db, remote, commit, __version__)
        self._sent = len(whole)
        if rewrite:
            mirror.discard()
            self._ws.notice(
                "The old history is off the ref. The host may keep its objects until it collects "
                "garbage, and each teammate has them until their next sync."
            )
        elif self._tip and any(event.type == MemoryPurged.type for event in chosen):
            self._ws.notice(
                f"A purge was sent. Any text that had been sent before is still in the history of "
                f"{mirror.ref} on {remote.name}; `somna sync --rewrite` replaces that history."
            )
        return None


def _all_shared(store: Store, remote: Remote, chosen: Sequence[Event]) -> list[Event]:
    """What the remote has or is due, less all that was purged."""
    withheld = {e.id for e in remotes.unsent(store.db, remote)} - {e.id for e in chosen}
    return log.as_erased(store.db, [e for e in log.everything(store.db) if e.id not in withheld])


def _says_more(view: View, new: Record, old: Record | None) -> bool:
    """Whether an agent could now be told words that it could not before."""

    def words(record: Record) -> tuple[object, ...]:
        holder = record.holder and record.holder.worker
        return record.title, record.assignee, holder, record.sightings

    if old is None or (view.shows(new) and not view.shows(old)):
        return True
    return any(said and said != was for said, was in zip(words(new), words(old), strict=True))
