"""What a store should hold, written from docs/format.md and sharing no code with the engine.

A store is a set of writes, and a write is a list of effects `(memory, field, value)`. The last
effect on a field wins, but for the counts, which add up. All that is taken from the engine is
the order of the writes, since it breaks ties at random.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

COUNTS = ("confirmations", "verifications")
PLAIN = {
    "kind": "fact",
    "title": None,
    "pinned": False,
    "importance": 0.5,
    "expires_at": None,
    "forgotten": False,
    "archived": False,
    "status": None,
    "anchored": False,
    "confirmations": 0,
    "verifications": 0,
}


@dataclass(frozen=True)
class Write:
    time: datetime
    effects: list = field(default_factory=list)
    undoes: str | None = None


class Fact(dict):
    """Tags, successors and links are fields too: `("tag", name)`, `("link", other, relation)`."""

    def having(self, family):
        return {key[1:]: v for key, v in self.items() if key[0] == family and v}

    @property
    def tags(self):
        return {name for (name,) in self.having("tag")}

    @property
    def successors(self):
        return {other: time for (other,), time in self.having("successor").items()}

    @property
    def valid_to(self):
        return min(filter(None, [*self.successors.values(), self["expires_at"]]), default=None)

    def state(self, now):
        """A dormant memory counts as live."""
        for name, holds in (
            ("forgotten", self["forgotten"]),
            ("superseded", self.successors),
            ("archived", self["archived"]),
            ("expired", self["expires_at"] and self["expires_at"] <= now),
        ):
            if holds:
                return name
        return "live"

    def was_true(self, at):
        has_ended = self.valid_to is not None and self.valid_to <= at
        return not self["forgotten"] and self["valid_from"] <= at and not has_ended


def fold(writes, order, known_at=None):
    """The facts by id, and the purged ones apart. `order` sorts a memory's writes."""
    purged = {i for write in writes.values() for i, name, _ in write.effects if name == "purged"}
    known = {key: w for key, w in writes.items() if known_at is None or w.time <= known_at}
    undone = {write.undoes for write in known.values()}
    histories = defaultdict(list)
    for key, write in known.items():
        for memory, name, value in write.effects:
            histories[memory].append((key, name, value))
        for memory, name, _ in writes[write.undoes].effects if write.undoes else ():
            if name == "text":  # To undo a memory's making is to forget it.
                histories[memory].append((key, "forgotten", True))
    facts = {}
    for memory, history in histories.items():
        birth = next((key for key, name, _ in history if name == "text"), None)
        facts[memory] = fact = Fact(PLAIN)
        for key, name, value in sorted(history, key=lambda effect: order(memory, effect[0])):
            if key not in undone or (key == birth and name[0] != "link"):
                fact[name] = fact[name] + value if name in COUNTS else value
    found = {memory: fact for memory, fact in facts.items() if "text" in fact}
    return (
        {memory: fact for memory, fact in found.items() if memory not in purged},
        {memory: fact for memory, fact in found.items() if memory in purged},
    )
