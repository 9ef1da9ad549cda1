"""Read what is new in the project's sessions and commits into the history file."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from somna.api.quoting import GIT
from somna.code import git
from somna.history import failures
from somna.history.excluding import Excluded
from somna.history.index import Index
from somna.text.instructions import without_somna
from somna.text.secrets import blank_secrets
from somna.text.terms import terms
from somna.transcripts import hosts
from somna.transcripts.clipping import clip
from somna.transcripts.records import Batch, Entry, Log

MOST_COMMITS = 50_000  # The latest.
COMMITS_AT_ONCE = 500
MOST_FILES = 50  # Of a commit.
MOST_TIPS = 20
LAST_SECOND = 1 << 37  # Git takes later dates than Python does.
PIECE_CHARACTERS = 2000
COMMAND_CHARACTERS = 400

_TRAILERS = (
    r"(?i)\n[a-z-]{1,30}: [^<\n]{0,100}<\S{1,200}@\S{1,200}>|\n[a-z-]{1,30}: I?[\da-f-]{12,64}\b"
)
_OF_SOMNA = r"(?:^|[;&|(]|\brun)\s*[^\s;&|(]{0,200}\bsomna(?:\.exe)?['\"]? +[a-z-]"


class Intake:
    def __init__(self, index: Index, roots: Sequence[Path], excluded: Excluded, now: int) -> None:
        self._index, self._roots, self._excluded, self._now = index, roots, excluded, now
        self.added = 0

    def is_new(self, log: Log) -> bool:
        known = self._index.source(log.host, log.session)
        is_same = known and known.stamp == log.stamp
        return not is_same and not self._excluded.has(log.host, log.session)

    def read_session(self, log: Log, has_time: Callable[[], bool]) -> None:
        """Each batch is stored together with its cursor, so that a cut costs nothing."""
        index, host, name = self._index, log.host, log.session
        known = index.source(host, name)
        cursor = known and known.cursor
        for batch in hosts.read(log, cursor):
            entries = list(self._cleaned(batch))
            with index.db.transaction(write=True):
                known = index.source(host, name)
                if (known and known.cursor) != cursor:  # Another process has read on.
                    return
                cursor, turn = batch.cursor, known.turn if known and not batch.restarts else 0
                last = turn + sum(entry.kind == "typed" for entry in entries)
                source = index.save_source(host, name, "", cursor, last)
                if batch.restarts:
                    index.remove("source = ?", [source])
                self._add(log, source, turn, entries)
            if not has_time():
                return
        sql = "UPDATE sources SET stamp = ? WHERE host = ? AND name = ?"
        index.db.rows(sql, [log.stamp, host, name])

    def read_commits(self, has_time: Callable[[], bool]) -> None:
        root, index = self._roots[0], self._index
        head, tips = git.head(root), index.note("tips", [])
        if not head or head in tips or self._excluded.has(GIT):
            return
        options = ("--no-merges", "--ignore-missing", "--stdin", f"--max-count={MOST_COMMITS}")
        listed = git.run(root, "rev-list", *options, given="\n^".join([head, *tips]))
        if listed is None:
            return
        names = [name for name in listed.decode().split() if not index.source(GIT, name)]
        names = [name for name in names if not self._excluded.has(GIT, name)]
        for start in range(0, len(names), COMMITS_AT_ONCE):
            if not has_time():
                return
            commits = list(_commits(root, names[start : start + COMMITS_AT_ONCE]))
            with index.db.transaction(write=True):
                for name, at, message, files in commits:
                    if not index.source(GIT, name):
                        source = index.save_source(GIT, name, "", b"", 0)
                        self._add_text((source, 0, "commit", at), message)
                        for file in files:
                            index.add((source, 0, "edit", at), file, ())
        index.set_note("tips", [head, *tips][:MOST_TIPS])

    def _cleaned(self, batch: Batch) -> Iterator[Entry]:
        """Done before the write lock is taken. Of what tools printed, only errors are kept."""
        for entry in batch.entries:
            if entry.kind == "edit":
                yield from (Entry("edit", path, entry.at) for path in self._inside(entry.text))
            elif entry.kind == "command" and not re.search(_OF_SOMNA, entry.text):
                line = clip(blank_secrets(entry.text), COMMAND_CHARACTERS)
                error = failures.gist(blank_secrets(entry.output)) if entry.failed else ""
                yield Entry("command", line, entry.at, error, entry.failed)
            elif entry.kind in ("typed", "answer", "summary"):
                yield Entry(entry.kind, blank_secrets(without_somna(entry.text)), entry.at)

    def _add(self, log: Log, source: int, turn: int, entries: list[Entry]) -> None:
        edited: set[tuple[int, str]] = set()
        at = next(filter(None, (entry.at for entry in entries)), self._now)
        for entry in entries:
            turn, at = turn + (entry.kind == "typed"), entry.at or at
            place = source, turn, entry.kind, at
            if self._excluded.has(log.host, log.session, turn):
                continue
            if entry.kind == "command":
                error = entry.output if entry.failed else None
                keys = (term.key for term in terms(f"{entry.text}\n{entry.output}"))
                self._index.add(place, entry.text, keys, error, failures.sign(error or ""))
                edited.clear()
            elif entry.kind != "edit":
                self._add_text(place, entry.text)
            elif (turn, entry.text) not in edited:
                edited.add((turn, entry.text))
                self._index.add(place, entry.text, ())

    def _add_text(self, place: tuple[int, int, str, int], text: str) -> None:
        for piece in _pieces(text):
            self._index.add(place, piece, (term.key for term in terms(piece)))
            self.added += 1

    def _inside(self, path: str) -> list[str]:
        """A file's path from the root of its checkout, if it is in one."""
        whole = Path(os.path.normpath(os.path.join(self._roots[0], path)))
        roots = sorted(filter(whole.is_relative_to, self._roots), key=lambda root: -len(root.parts))
        return [whole.relative_to(root).as_posix() for root in roots[:1]]


def _pieces(text: str) -> Iterator[str]:
    """A long text is cut between paragraphs, and never inside a code block."""
    piece = ""
    for paragraph in re.split(r"(?<=\n\n)", text):
        if len(piece) + len(paragraph) > PIECE_CHARACTERS and not piece.count("```") % 2:
            yield from filter(None, [piece.strip()])
            piece = ""
        piece += paragraph
    yield from filter(None, [piece.strip()])


def _commits(root: Path, names: Sequence[str]) -> Iterator[tuple[str, int, str, list[str]]]:
    """Each one's hash, time, message and files. A partial clone may not know the files."""
    options = ["log", "--no-walk", "--stdin", "--no-show-signature", "--encoding=UTF-8", "-z"]
    options.append("--format=%x00%x00%x00%H %ct %B")
    given = "\n".join(names)
    listed = git.run(root, *options, "--name-only", "--no-renames", "--no-relative", given=given)
    printed = (listed or git.run(root, *options, given=given) or b"").decode(errors="replace")
    for record in filter(None, re.split("\0{3,}", printed)):
        start, *files = record.split("\0")
        name, time, message = start.split(" ", 2)
        message = re.sub(_TRAILERS, "", clip(blank_secrets(message.strip()))).strip()
        paths = [file.lstrip("\n") for file in files if file.strip()][:MOST_FILES]
        yield name, min(int(time or 0), LAST_SECOND) * 1_000_000, message, paths
