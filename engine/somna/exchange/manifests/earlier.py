"""Find the memory that already holds a fact, or that the fact takes the place of."""

from somna.exchange.manifests.commands import PURPOSES
from somna.exchange.manifests.defaults import PYTHON_TOOLS
from somna.exchange.manifests.facts import Fact
from somna.exchange.manifests.stacks import NODE
from somna.reading.view import View
from somna.store.records import Record

# Topics, or their last words, that name the same subject as another.
_SAME = {
    "fmt": "format",
    "start": "dev",
    "typescript": NODE,
    **{tool: purpose for tool, (purpose, _, _) in PYTHON_TOOLS.items()},
}


def matches(view: View, facts: list[Fact], earlier: list[Record]) -> list[Record | None]:
    """By topic or else by subject, as when `make test` takes over from `go test`."""
    latest = {alias: record for record in reversed(earlier) for alias in record.aliases}
    found = [latest.get(fact.topic) for fact in facts]
    for position, fact in enumerate(facts):
        if found[position] is None:
            subject = _subject(fact.topic)
            kin = [
                r for alias, r in latest.items() if _subject(alias) == subject and r not in found
            ]
            same = [record for record in kin if record.text == fact.text]
            found[position] = next(iter(same or filter(view.shows, kin)), None)
    return found


def is_as_first_stored(record: Record, earlier: list[Record]) -> bool:
    """If it has had another version, a person may have written this one."""
    return sum(not {*record.aliases}.isdisjoint(other.aliases) for other in earlier) == 1


def _subject(topic: str) -> str:
    word = topic.rpartition(" ")[2]
    word = _SAME.get(word, word)
    return word if word in (*PURPOSES, NODE) else topic
