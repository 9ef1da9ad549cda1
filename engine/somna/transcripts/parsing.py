"""What the readers share: making entries, and pairing each call with its result."""

from somna.text.secrets import blank_secrets
from somna.transcripts import tools
from somna.transcripts.clipping import LONGEST_TEXT, clip, clip_output
from somna.transcripts.injected import without_injected
from somna.transcripts.records import Entry

_MOST_WAITING = 64

Calls = dict[str, tuple[str, list[str]]]


class Parser:
    """Turns a host's records into entries. `calls` and `echoes` are kept in the cursor."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.calls: Calls = {}
        self.echoes: list[int] = []  # Checksums of texts that the host may write once more.
        self.record = ""  # The id of the record in hand, if the host gives one.
        self.at: int | None = None

    def add(self, kind: str, text: str) -> None:
        if text := text.strip():
            self.entries.append(Entry(kind, _clipped(text), self.at))

    def typed(self, text: str) -> None:
        self.add("typed", without_injected(text.strip()))

    def command(self, line: str, output: str, failed: bool) -> None:
        if line := line.strip():
            self.entries.append(
                Entry("command", _clipped(line), self.at, clip_output(output), failed)
            )

    def call(self, call_id: str, tool: str, arguments: object) -> None:
        kind, texts = tools.describe(tool, arguments)
        if kind in ("plan", "question"):
            self.add("answer", "\n".join(texts))
            texts = []
        if kind:
            self.calls[call_id] = kind, [_clipped(text) for text in texts]
            if len(self.calls) > _MOST_WAITING:
                self._give_up(next(iter(self.calls)))

    def awaited(self, call_id: str) -> str:
        """The kind of the call that waits under this id, or ""."""
        return self.calls[call_id][0] if call_id in self.calls else ""

    def result(self, call_id: str, output: str = "", failed: bool = False) -> None:
        kind, texts = self.calls.pop(call_id, ("", []))
        for text in texts:
            if kind == "command":
                self.command(text, output, failed)
            elif not failed:
                self.add(kind, text)

    def cancel(self, call_id: str) -> None:
        self.calls.pop(call_id, None)

    def expect_echo(self, checksum: int) -> None:
        self.echoes = [*self.echoes[-_MOST_WAITING:], checksum]

    def is_echo(self, checksum: int) -> bool:
        if checksum not in self.echoes:
            return False
        self.echoes.remove(checksum)
        return True

    def settle(self) -> None:
        """Take the waiting edits and reads as done, so that no path goes into a cursor."""
        for call_id in [key for key in self.calls if self.awaited(key) in ("edit", "read")]:
            self.result(call_id)

    def take(self) -> list[Entry]:
        entries, self.entries = self.entries, []
        return entries

    def _give_up(self, call_id: str) -> None:
        if self.awaited(call_id) == "command":
            self.cancel(call_id)
        else:
            self.result(call_id)


def _clipped(text: str) -> str:
    """A cut could leave the part of a credential that is not recognised alone."""
    return clip(blank_secrets(text)) if len(text) > LONGEST_TEXT else text


class LineParser(Parser):
    def feed(self, line: bytes) -> None:
        raise NotImplementedError
