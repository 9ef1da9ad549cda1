"""What a question is, and what each decision on it does."""

from typing import NamedTuple

from somna.reading.view import Located
from somna.store import events

CHOICES = {
    "contested": {
        "accept": "Let their change count here.",
        "reject": "Keep it as it is, on this machine.",
        "edit": "Correct it, for everyone.",
    },
    "conflict": {
        "accept": "The second supersedes the first.",
        "reject": "Forget the second.",
        "keep_both": "Both are true. Never ask again.",
        "edit": "Replace both with one text.",
    },
    "disputed": {"accept": "It is right after all.", "reject": "Forget it.", "edit": "Correct it."},
    "stale": {
        "accept": "It is still true of the code. Anchors that are gone are dropped.",
        "reject": "Forget it.",
        "edit": "Correct it.",
    },
    "doubted": {"accept": "It is still true.", "reject": "Forget it.", "edit": "Correct it."},
    "abandoned": {
        "accept": "The correction holds without that branch.",
        "reject": "It does not. Go back to the earlier text.",
        "edit": "Correct it, for every branch.",
    },
    "merge": {
        "accept": "Merge the first into the second.",
        "reject": "Keep both. Never ask again.",
        "keep_both": "The same as rejecting.",
        "edit": "Replace both with one text.",
    },
    "pending": {"accept": "Approve it.", "reject": "Forget it.", "edit": "Approve another text."},
    "deleted": {"accept": "Forget it.", "reject": "Keep it, and its file.", "edit": "Correct it."},
    "fading": {"accept": "Confirm it.", "reject": "Let it go dormant now.", "edit": "Correct it."},
    "incoming": {
        "accept": "Agents here may be told it unasked.",
        "reject": "Keep it from them. Others still have it.",
        "edit": "Correct it, for everyone.",
    },
}


class Open(NamedTuple):
    kind: str
    memories: list[Located]
    cause: str | None = None  # The commit, file or branch that raised it.
    by: str | None = None
    source: str | None = None  # The remote that it came from, and the file that it was read from.

    @property
    def id(self) -> str:
        return events.derived_id(self.kind, sorted(self.memory_ids))

    @property
    def memory_ids(self) -> list[str]:
        return [memory.record.id for memory in self.memories]

    @property
    def group(self) -> str:
        return events.derived_id("group", self.kind, self.cause, self.by, self.source)
