"""Share a store over a git remote: take what is new there, then add what is new here.

What has been read and sent is noted only once it is so, and merging twice changes nothing. A sync
can therefore stop at any point, and the next one goes on.
"""

import random
import time
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from somna import settings
from somna.aftermath import after_merge
from somna.api.base import Scope
from somna.api.exchange import Sync
from somna.api.results import Finding, SyncResult
from somna.code import git
from somna.code.cloned import may_be_committed
from somna.errors import SomnaError, bad_field
from somna.exchange.locks import alone
from somna.exchange.sharing import addresses, findings, holding, intake, lines, outgoing, trust
from somna.exchange.sharing.inspection import inspect
from somna.exchange.sharing.mirror import Mirror
from somna.reading import current
from somna.reading.view import View
from somna.store import arrivals, catalog, log, merging, remotes
from somna.store.database import Store
from somna.store.events import Event, MemoryPurged
from somna.store.records import Record
from somna.store.remotes import Refusal, Remote
from somna.version import __version__
from somna.workspace import Workspace

MOST_ATTEMPTS = 12


def sync(ws: Workspace, request: Sync) -> SyncResult:
    _check(ws, request)
    scope: Scope = "user" if request.user else "project"
    target = addresses.resolve(ws, scope, request.remote)
    if request.dry_run:
        due = _preview(ws.view, scope, target)
        return replace(due, sent=0) if request.receive_only else due
    store = ws.store_for_writing(scope)
    _require_own_mirror(store)
    if request.auto is False:
        settings.save(ws.project.folder, "auto_sync", False)
    with alone(store.path, "sync"):
        exchange = _Exchange(ws, store, target)
        if request.trust is False:  # That must hold even if the remote cannot be reached.
            exchange.set_trust(False, request.authors)
        try:
            exchange.fetch()
            if request.trust:
                exchange.set_trust(True, request.authors)
            exchange.receive(anew=request.not_secret)
            if not request.receive_only:
                exchange.send(rewrite=request.rewrite)
        except SomnaError as error:
            if error.code != "remote_failed":
                raise
            with store.locked():
                remotes.note_failure(store.db, target.address, error.message)
            raise SomnaError(error.code, f"{error.message}\n{exchange.outcome()}") from error
        finally:
            after_merge(ws, store, exchange.added)
        result = exchange.finish(request)
    if request.auto:
        settings.save(ws.project.folder, "auto_sync", True)
    return result


def _check(ws: Workspace, request: Sync) -> None:
    if ws.is_agent and (request.trust or request.rewrite):
        raise SomnaError("refused", "Only a person may trust a remote, or rewrite its history.")
    if ws.is_agent and request.auto:
        raise SomnaError("refused", "Only a person may turn on automatic syncs.")
    if request.rewrite and request.receive_only:
        raise bad_field("invalid_params", "rewrite", "sends, so it cannot go with `receive_only`.")
    if request.authors and request.trust is None:
        raise bad_field("invalid_params", "authors", "goes with `trust`.")
    if request.user and request.auto is not None:
        raise bad_field("invalid_params", "auto", "is for a project, so it cannot go with `user`.")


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


def _require_own_mirror(store: Store) -> None:
    """One that came with a clone could have git run any program."""
    mirror = store.path.with_name(remotes.MIRROR)
    if mirror.exists() and may_be_committed(mirror.parent, mirror.name):
        cause = git.refusal(mirror.parent.parent)
        raise SomnaError(
            "refused", cause or f"{mirror} is committed. Take it out with `git rm -r`."
        )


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

    def set_trust(self, trusted: bool, authors: Sequence[str]) -> None:
        with self._store.locked():
            remote = remotes.at(self._db, self._target.address)
            if remote and authors:
                trust.set_authors(self._db, remote.key, authors, trusted)
            elif remote:
                trust.set_remote(self._db, remote, trusted)

    def fetch(self) -> None:
        self._ws.progress("Fetching")(0, 1)
        self._tip = self._mirror.fetch()
        with self._store.locked():
            self._remote()

    def receive(self, *, anew: bool = False) -> None:
        """`anew` looks again at the events that were kept out."""
        db = self._db
        with self._store.locked():
            remote = self._remote()
        passed, refused = inspect(db, self._read(self._starting_point(remote, anew)))
        for turn in intake.turns(self._ws, passed):
            with self._store.locked():
                self._merge(turn)
        with self._store.locked():
            theirs = [*passed, *holding.release_needless(self._ws.view, db)]
            ours = {event.id for event in remotes.unsent(db, remote)} if theirs else set()
        found = findings.find(self._ws, self._store, theirs, lambda e: e.id in ours)
        with self._store.locked():
            found += findings.endings(db, {e.subject for e in self.added if holding.may_end(e)})
            remotes.quarantine(db, remote, refused)
            remotes.reach(db, remote, self._tip, __version__)
        self._findings += [each for each in found if each not in self._findings]
        self._refused += refused

    def send(self, *, rewrite: bool) -> None:
        for attempt in range(1, MOST_ATTEMPTS + 1):
            over = self._tip
            if (failure := self._push(rewrite=rewrite)) is None:
                return
            time.sleep(random.uniform(0, 0.05 * attempt))
            self.fetch()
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

    def finish(self, request: Sync) -> SyncResult:
        with self._store.locked():
            remote = self._remote()
            sends = not request.receive_only or (remote.sends and not request.auto)
            for name in (n for n in request.authors if not log.has_author(self._db, n)):
                self._ws.notice(f"Nothing here is by {name!r} yet. `somna review` has the names.")
            if request.authors and remote.trusted:
                self._ws.notice(f"All of {remote.name} is trusted, until `somna sync --no-trust`.")
            remotes.note_success(self._db, remote, self._ws.now, sends=sends)
            return SyncResult(
                remote=self._target.name,
                ref=self._mirror.ref,
                received=len(self.added),
                sent=self._sent,
                withheld=self._withheld,
                trusted=remote.trusted,
                trusted_authors=tuple(sorted(remotes.trusted_authors(self._db, remote.key))),
                unvetted=len(current.undecided(self._ws.view, self._store)),
                quarantined=intake.present(self._refused),
                findings=self._findings,
                address=self._target.address,
                first=self._first,
            )

    def _remote(self) -> Remote:
        return remotes.register(self._db, self._target.address, self._target.name)

    def _starting_point(self, remote: Remote, anew: bool) -> str | None:
        """The commit after which all is new. Another version's gate may let other events in."""
        is_rewritten = remote.commit and not self._mirror.descends(self._tip, remote.commit)
        if is_rewritten:
            self._ws.notice(f"The memory on {remote.name} was rewritten, so all is compared anew.")
            self._mirror.discard()  # With the history that someone wanted gone.
            self._tip = self._mirror.fetch()
        elif (remote.reader == __version__ and not anew) or not remotes.quarantined(
            self._db, remote
        ):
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
        subjects, authors = {e.subject for e in turn}, remotes.trusted_authors(db, remote.key)
        before = {record.id: record for record in catalog.by_ids(db, subjects).values()}
        shown = {record.id for record in before.values() if view.shows(record)}
        at_risk = {e.subject for e in turn if not remote.trusted and holding.may_end(e)}
        guarded = holding.relied_on(view, db, [before[key] for key in at_risk & before.keys()])
        vetted = before.keys() - arrivals.unvetted_among(db, before)
        self.added += (new := merging.merge(db, turn))
        untrusted = [] if remote.trusted else [e for e in new if e.author not in authors]
        holding.hold(db, remote.key, (event for event in untrusted if event.subject in guarded))
        after = catalog.by_ids(db, subjects).values()
        news = {r.id for r in after if _says_more(view, r, before.get(r.id), r.id in shown)}
        doubtful = news & {event.subject for event in untrusted}
        arrivals.note(db, news - doubtful, remote.key, trusted=True)
        arrivals.note(db, doubtful, remote.key, trusted=False)
        arrivals.keep_as_vetted_once(db, doubtful & vetted)
        arrivals.trace(db, subjects, remote.key)
        trust.vet_by_author(db, remote.key, news)
        remotes.settle(db, remote, [event.id for event in turn])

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


def _says_more(view: View, new: Record, old: Record | None, was_shown: bool) -> bool:
    """Whether an agent could now be told words that it could not before."""

    def words(record: Record) -> tuple[object, ...]:
        holder = record.holder and record.holder.worker
        return record.title, record.assignee, holder, record.sightings

    if old is None or (view.shows(new) and not was_shown):
        return True
    return any(said and said != was for said, was in zip(words(new), words(old), strict=True))
