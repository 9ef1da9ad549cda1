"""The git side of a sync: a line of commits on the remote, each with the events that it adds.

It is fetched into a bare repository beside the store, so that the project's own repository gets
no ref, no object and no run of its hooks.
"""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator

from somna.code import git
from somna.documents import name_for
from somna.errors import SomnaError
from somna.exchange.sharing.addresses import Target
from somna.store.database import Store
from somna.store.remotes import MIRROR, ref_of
from somna.text.inert import excerpt
from somna.workspace import Workspace

FILE_BYTES = 8 << 20  # Well below what hosts refuse.
LARGEST_FILE_BYTES = 64 << 20
UNATTENDED_SECONDS = 120  # For each call of git, in a sync that nobody could interrupt.

# The settings of the project's repository that say how to reach its remotes.
_TRANSPORT = re.compile(
    r"(?:http|credential|url|ssh|protocol|user)\.|core\.(?:sshcommand|askpass|gitproxy)$"
    r"|remote\..*\.(?:url|pushurl|proxy\w*|uploadpack|receivepack|vcs)$"
)
_SETTINGS = (
    ("gc.autoDetach", "false"),
    ("maintenance.autoDetach", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "60"),
    ("push.followTags", "false"),
    ("push.recurseSubmodules", "no"),
)
# Git sets these for its hooks, and they would point at the project's repository.
_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|PREFIX|SHALLOW_FILE|\w*OBJECT_DIR\w*)$"
)


class Mirror:
    """Use it only while holding the sync's lock."""

    def __init__(self, ws: Workspace, store: Store, target: Target) -> None:
        self.folder = store.path.with_name(MIRROR)
        self.ref = ref_of(store.scope)
        self._target = target
        self._local = f"refs/remotes/{name_for(target.address)}"
        self._author = ws.author().name
        self._cwd = ws.project.root
        self._env = {k: v for k, v in os.environ.items() if not _REPOSITORY_VARIABLES.match(k)}
        if ws.surface != "cli":
            self._env["GIT_TERMINAL_PROMPT"] = "0"
        self._patience = UNATTENDED_SECONDS if ws.surface == "background" else None
        self._is_in_git = store.scope == "project" and ws.project.git_dir is not None
        self._add_settings([*_SETTINGS, *(self._project_settings() if self._is_in_git else ())])

    def fetch(self) -> str | None:
        """The remote's latest commit; `None` if it has no memory yet."""
        is_new = self._prepare()
        spec = f"+{self.ref.removesuffix('log')}*:{self._local}/*"
        arguments = ("fetch", "-q", "--prune", "--no-tags", "--", self._target.name, spec)
        done = self._run(*arguments)
        if done.returncode and not is_new and self._run("fsck", "--no-dangling").returncode:
            self.discard()
            return self.fetch()
        if done.returncode:
            raise self._failure(f"Cannot fetch from {self._target.name}", done)
        found = self._run("rev-parse", "-q", "--verify", f"{self._local}/log^{{commit}}")
        return found.stdout.decode().strip() or None

    def descends(self, tip: str | None, earlier: str) -> bool:
        if tip in (None, earlier):
            return tip == earlier
        return not self._run("merge-base", "--is-ancestor", earlier, str(tip)).returncode

    def files(self, tip: str, since: str | None) -> Iterator[tuple[str, bytes | None]]:
        """Each file of events that is new, by its hash; `None` for one that is too large."""
        objects = self._must("rev-list", "--objects", tip, *([f"^{since}"] if since else []))
        ids = [row.split()[0] for row in objects.split(b"\n") if row.endswith(b".jsonl")]
        rows = self._must("cat-file", "--batch-check", feed=b"\n".join(ids)).splitlines()
        sizes = {name: int(size) for name, kind, size in map(bytes.split, rows) if kind == b"blob"}
        wanted = [name for name, size in sizes.items() if size <= LARGEST_FILE_BYTES]
        yield from ((name.decode(), None) for name in sizes.keys() - wanted)
        contents, end = self._must("cat-file", "--batch", feed=b"\n".join(wanted)), 0
        for name in wanted:
            start = contents.index(b"\n", end) + 1
            end = start + sizes[name] + 1
            yield name.decode(), contents[start : end - 1]

    def commit(self, parent: str | None, lines: list[bytes]) -> str:
        message = f"Add {len(lines):,} events\n".encode()
        script = [
            b"commit refs/outgoing\ncommitter %s\n" % self._committer(),
            b"data %d\n%s" % (len(message), message),
            b"from %s\ndeleteall\n" % parent.encode() if parent else b"",
        ]
        for content in _files_of(lines):
            name = os.urandom(8).hex().encode()
            script.append(b"M 644 inline %s.jsonl\ndata %d\n%s" % (name, len(content), content))
        self._must("fast-import", "--quiet", "--force", feed=b"".join(script))
        return self._must("rev-parse", "refs/outgoing").decode().strip()

    def push(self, commit: str, over: str | None) -> SomnaError | None:
        """It succeeds only if the remote is still at `over`."""
        lease = f"--force-with-lease={self.ref}:{over or ''}"
        done = self._run("push", "-q", lease, "--", self._target.name, f"{commit}:{self.ref}")
        if done.returncode:
            return self._failure(f"Cannot push to {self._target.name}", done)
        self._must("update-ref", f"{self._local}/log", commit)
        return None

    def discard(self) -> None:
        git.remove_folder(self.folder)

    def _prepare(self) -> bool:
        """Whether it had to be made. Locks in it are those of a sync that was killed."""
        if (self.folder / "HEAD").exists():
            for lock in (*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")):
                lock.unlink()
            return False
        self.discard()
        hashing = self._project("rev-parse", "--show-object-format") if self._is_in_git else ""
        options = ["--object-format=sha256"] if hashing.strip() == "sha256" else []
        self._must("init", "-q", "--bare", "--template=", *options)
        return True

    def _project_settings(self) -> Iterator[tuple[str, str]]:
        words = self._project("config", "--list", "--show-scope", "-z").split("\0")
        for scope, setting in zip(words[::2], words[1::2], strict=False):
            name, has_value, value = setting.partition("\n")
            if scope in ("local", "worktree") and _TRANSPORT.match(name):
                yield name, value if has_value else "true"

    def _add_settings(self, settings: Iterable[tuple[str, str]]) -> None:
        """Through the environment, where other users cannot read a credential."""
        given = self._env.get("GIT_CONFIG_COUNT", "")
        for number, (name, value) in enumerate(settings, int(given) if given.isdigit() else 0):
            self._env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
            self._env["GIT_CONFIG_COUNT"] = str(number + 1)

    def _committer(self) -> bytes:
        """Some hosts refuse a commit whose address they do not know."""
        if known := self._run("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT").stdout:
            return known.strip()
        name = re.sub(r"[<>\s]+", " ", self._author).strip() or "somna"
        stand_in = ("-c", f"user.name={name}", "-c", "user.email=somna@localhost")
        return self._must(*stand_in, "var", "GIT_COMMITTER_IDENT").strip()

    def _project(self, *arguments: str) -> str:
        return os.fsdecode(self._start(arguments, b"").stdout)

    def _run(self, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return self._start((f"--git-dir={self.folder}", *arguments), feed)

    def _must(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = self._run(*arguments, feed=feed)
        if done.returncode:
            self.discard()  # It is only a cache, and the next sync makes it anew.
            raise self._failure(f"Git failed in {self.folder}", done)
        return done.stdout

    def _start(self, arguments: Iterable[str], feed: bytes) -> subprocess.CompletedProcess[bytes]:
        try:
            command = ["git", *arguments]
            return subprocess.run(
                command,
                cwd=self._cwd,
                env=self._env,
                input=feed,
                capture_output=True,
                timeout=self._patience,
            )
        except subprocess.TimeoutExpired:
            message = f"{self._target.name} did not answer within {self._patience} s."
            raise SomnaError("remote_failed", message) from None
        except FileNotFoundError:
            raise SomnaError("remote_failed", "A sync needs git, which is not installed.") from None

    def _failure(self, what: str, done: subprocess.CompletedProcess[bytes]) -> SomnaError:
        said = re.sub(r"(?<=://)[^/@\s]*@", "", done.stderr.decode(errors="replace"))
        rows = [row for row in said.splitlines() if row.strip() and not row.startswith("hint:")]
        report = "".join(f"\n  {excerpt(row, 200)}" for row in rows[:6])
        return SomnaError("remote_failed", f"{what}. Git says:{report}")


def _files_of(lines: list[bytes]) -> Iterator[bytes]:
    start = size = 0
    for end, line in enumerate(lines, 1):
        size += len(line)
        if size >= FILE_BYTES or end == len(lines):
            yield b"".join(lines[start:end])
            start, size = end, 0
