"""pi: a file of JSON lines for each session. Its records form a tree."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.transcripts.finding import Project, listing, stamp_of
from somna.transcripts.lines import first_records, lines
from somna.transcripts.parsing import Parser
from somna.transcripts.records import Batch, Log
from somna.transcripts.replaying import Entries, replay
from somna.transcripts.values import ANY, decode, dig, instant, is_failure, items, string, text_of

_NOT_RUN = ("Command aborted", "Operation aborted", "Skipped due to queued user message.")


class _Link(msgspec.Struct, gc=False, rename="camel"):
    id: str
    parent_id: str | None


_LINK = msgspec.json.Decoder(_Link)


def find(home: Path, project: Project) -> Iterator[Log]:
    for place in (str(home), *project.places(home)):  # A folder that the user chose is flat.
        for file in listing(place):
            if file.name.endswith(".jsonl") and (folder := project.folder_of(file.path, folder_of)):
                session = project.recorded(file.path, _session_of, "#id")
                yield Log("pi", session, Path(file.path), stamp_of(file.path), folder)


def folder_of(path: Path) -> str:
    return string(next(first_records(path, 1), None), "cwd")


def _session_of(path: Path) -> str:
    return string(next(first_records(path, 1), None), "id") or path.stem


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return replay(lambda: _entries(log.path), cursor)


def _entries(path: Path) -> Entries:
    parser = _Pi()
    skipped = _abandoned(path)
    for line, _ in lines(path):
        record = decode(ANY, line)
        if (record_id := string(record, "id")) not in skipped:
            if record_id:
                skipped.add(record_id)
            parser.take_in(record)
            yield from parser.take()


def _abandoned(path: Path) -> set[str]:
    """The records on branches that the user went back from."""
    links = (decode(_LINK, line) for line, _ in lines(path))
    parents = {link.id: link.parent_id for link in links if link}
    wanted = next(reversed(parents), None)
    abandoned = set()
    for record_id in reversed(parents):
        if wanted not in parents:  # The root, or a damaged line. What lies before it is kept.
            break
        if record_id == wanted:
            wanted = parents[record_id]
        else:
            abandoned.add(record_id)
    return abandoned


class _Pi(Parser):
    def take_in(self, record: object) -> None:
        self.at = instant(dig(record, "timestamp"))
        if dig(record, "type") in ("compaction", "branch_summary"):
            self.add("summary", string(record, "summary"))
        elif dig(record, "type") == "message":
            self._message(dig(record, "message"))

    def _message(self, message: object) -> None:
        text = text_of(dig(message, "content"))
        match dig(message, "role"):
            case "user":
                self.typed(text)
            case "assistant":
                self.add("answer", text)
                for block in items(message, "content"):
                    if dig(block, "type") == "toolCall":
                        tool = string(block, "name")
                        self.call(string(block, "id"), tool, dig(block, "arguments"))
            case "toolResult":
                call_id, failed = string(message, "toolCallId"), bool(dig(message, "isError"))
                if failed and text.endswith(_NOT_RUN):
                    self.cancel(call_id)
                self.result(call_id, text, failed)
            case "bashExecution" if _is_kept(message):
                failed = is_failure(dig(message, "exitCode"))
                self.command(string(message, "command"), string(message, "output"), failed)


def _is_kept(execution: object) -> bool:
    """The user keeps a command from the model by typing `!!` before it."""
    return not dig(execution, "cancelled") and not dig(execution, "excludeFromContext")
