"""What is kept out of history for good: a whole source, a session or commit, or one turn."""

import re
from collections.abc import Collection, Iterable

from somna.api.quoting import GIT, REF_CHARACTERS
from somna.documents import Document
from somna.errors import bad_field
from somna.history.index import Index, ref_of
from somna.history.wording import letters
from somna.store.location import HISTORY_EXCLUDED, Project
from somna.text.chunks import sentences
from somna.text.inert import excerpt
from somna.text.secrets import BLANK, blank_secrets
from somna.transcripts.hosts import HOSTS

SHORTEST_SENTENCE = 30  # In letters and digits. A shorter one is shared by chance.

_REF = r"([a-z]+)(?::([^\s/]+)(?:/(\d{1,9}))?)?"


class Excluded:
    """A file of its own holds them, one to a line, so that they outlast the history file."""

    def __init__(self, project: Project) -> None:
        self._document = Document.read(project.folder / HISTORY_EXCLUDED)
        self.names = list(filter(None, map(spelled, self._document.text.split())))
        self.misspelled = [word for word in self._document.text.split() if not spelled(word)]
        self._known = set(self.names)

    def has(self, host: str, name: str = "", turn: int | None = None) -> bool:
        ref = ref_of(host, name, turn or 0)
        whole = host in self._known or ref.partition("/")[0] in self._known
        return whole or (turn is not None and ref in self._known)

    def add(self, names: Iterable[str]) -> None:
        if new := [name for name in dict.fromkeys(names) if name not in self._known]:
            kept = self._document.text.rstrip()
            self._document.write("\n".join([kept, *new]).lstrip() + "\n", 0o600)
            self.names += new
            self._known.update(new)


def spelled(name: str) -> str | None:
    """A host or a ref in its usual form; None if it is neither."""
    host, colon, rest = name.strip().partition(":")
    match = re.fullmatch(_REF, f"{host.lower()}{colon}{rest}")
    if not match or match[1] not in (*HOSTS, GIT):
        return None
    if not match[2]:
        return match[1]
    ref = ref_of(match[1], match[2].lower() if match[1] == GIT else match[2], int(match[3] or 0))
    return ref if match[3] else ref.partition("/")[0]


def condition(name: str) -> tuple[str, list[object]]:
    """The SQL that picks the entries of a host or a ref."""
    host, _, rest = name.partition(":")
    source, _, turn = rest.partition("/")
    part = (
        f"substr(name, 1, {REF_CHARACTERS})" if host == GIT else f"substr(name, -{REF_CHARACTERS})"
    )
    tests = {"host = ?": host, f"{part} = ?": source, "entries.turn = ?": turn}
    given = {test: value for test, value in tests.items() if value}
    return " AND ".join(given), list(given.values())


def checked(names: Iterable[str]) -> list[str]:
    for name in (names := list(names)):
        if not spelled(name):
            known = ", ".join([*HOSTS, GIT])
            message = f"has {excerpt(name)!r}, which is no ref and no source. Sources: {known}."
            raise bad_field("invalid_input", "exclude", message)
    return list(filter(None, map(spelled, names)))


def drop(index: Index, names: Collection[str]) -> None:
    from somna.transcripts.streaming import without_text

    with index.db.transaction(write=True):
        for name in names:
            where, parameters = condition(name)
            index.remove(where, parameters)
            if "/" not in name:  # Were it let in again, it would be read from its start.
                index.db.rows(f"DELETE FROM sources WHERE {where}", parameters)
        for source, cursor in index.db.rows(
            "SELECT id, cursor FROM sources WHERE host != ?", [GIT]
        ):
            sql = "UPDATE sources SET cursor = ? WHERE id = ?"
            index.db.rows(sql, [without_text(cursor), source])
        index.set_note("tips", [])
    index.scrub()


def exclude_holders(
    index: Index, excluded: Excluded, text: str, labels: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Exclude each turn and commit that holds a text, a long sentence of it or a long label.

    Returns those, and the others that hold a short label.
    """
    forms = {text, blank_secrets(text)}
    names = set(filter(None, map(letters, labels)))
    parts = {letters(sentence) for form in forms for sentence in sentences(form)} | names
    wanted = {each for each in parts if len(each) >= SHORTEST_SENTENCE} | set(map(letters, forms))
    wanted -= {"", letters(BLANK)}
    refs: set[str] = set()
    others: set[str] = set()
    for source in index.db.column("SELECT id FROM sources"):
        for said in index.select("source = ?", [source]):
            words = letters(f"{said.text} {said.error or ''}")
            refs |= {said.ref for each in wanted if each in words}
            others |= {said.ref for each in names if each in words}
    excluded.add(sorted(refs))
    drop(index, refs)
    return sorted(refs), sorted(others - refs)
