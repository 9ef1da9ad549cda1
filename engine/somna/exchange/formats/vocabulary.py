"""The keys that most formats share. What is not understood is kept as a free field."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar, get_args

from somna import dates
from somna.dates import DateOrder, Edge
from somna.errors import SomnaError
from somna.exchange import values
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Note, Source
from somna.store.edges import CONTEXT_FOR, DEPENDS_ON, RELATES_TO, SUPERSEDES
from somna.text.inert import excerpt
from somna.text.secrets import find_secret

T = TypeVar("T")

_KINDS = {
    "feedback": "convention",
    "rule": "convention",
    "user": "preference",
    "failure_pattern": "gotcha",
    "learning": "insight",
    "experience": "episode",
    "episodic": "episode",
    "procedural": "command",
    "semantic": "fact",
    "plan": "rfc",
}
_STATES = {
    **dict.fromkeys(("active", "live", "current", "dormant"), "live"),
    **dict.fromkeys(("superseded", "replaced", "expired"), "superseded"),
    **dict.fromkeys(("archived", "deprecated", "obsolete", "outdated", "inactive"), "archived"),
    **dict.fromkeys(("forgotten", "deleted", "trashed", "rejected", "tombstone"), "forgotten"),
}
_STATUSES = {
    **dict.fromkeys(("todo", "to_do"), "todo"),
    **dict.fromkeys(("doing", "in_progress"), "doing"),
    **dict.fromkeys(("done", "completed"), "done"),
    **dict.fromkeys(("dropped", "cancelled", "canceled"), "dropped"),
}
_SCOPES = {
    **dict.fromkeys(("user", "global_user", "global", "personal"), "user"),
    **dict.fromkeys(("project", "repo", "repository"), "project"),
}
_LINKS = {
    "supersedes": (SUPERSEDES, False),
    "superseded_by": (SUPERSEDES, True),
    "depends_on": (DEPENDS_ON, False),
    "context_for": (CONTEXT_FOR, False),
    **dict.fromkeys(("relates_to", "related", "links"), (RELATES_TO, False)),
}
_BEGINNINGS = ("valid_from", "observed_at", "created", "created_at", "recorded_at", "date")
_LAST_RESORTS = ("timestamp", "modified", "updated", "updated_at")
_PAST_ENDS = ("expired_at", "invalid_at")  # These end a memory even if the date is unreadable.
_ENDS = (
    "valid_to",
    "valid_until",
    "expires",
    "expires_at",
    "expiry",
    "expiration_date",
    *_PAST_ENDS,
)
# Each of these ends a memory, as a flag with or without `is_`, or as a time with `_at`.
_ENDINGS = ("superseded", "archived", "deprecated", "deleted", "forgotten")
_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`", re.S | re.M)
_HASHTAG = re.compile(r"(?<!\S)#(?![a-fA-F]*\d[\da-fA-F]*\b)([^\W\d][\w/-]*)")


class Properties:
    """A record's keys, in whatever spelling. Each is taken out as it is understood."""

    def __init__(
        self, source: Source, item: Item, given: Mapping[str, Any], order: DateOrder | None = None
    ) -> None:
        self._source, self._item = source, item
        self._order = source.dates or order
        self.left = {key: value for key, value in given.items() if value not in (None, "", [], {})}
        self._keys = {values.key_name(key): key for key in reversed(self.left)}

    def take(self, read: Callable[[Any], T], *names: str, quiet: bool = False) -> T | None:
        """Remove and return the first of the named values that `read` accepts."""
        for key in (self._keys[name] for name in names if self._keys.get(name) in self.left):
            value = self.left[key]
            try:
                found = None if values.is_blank(value) else read(value)
            except ValueError as error:
                if not quiet:
                    self._source.warn(self._item.file, self._item.line, _about(key, value, error))
            else:
                del self.left[key]
                if found is not None:
                    return found
        return None

    def has(self, name: str) -> bool:
        return not values.is_blank(self.left.get(self._keys.get(name, "")))

    def time(self, edge: Edge, *names: str) -> int | None:
        def read(value: Any) -> int:
            if self._order is None and dates.is_ambiguous(values.word(value)):
                advice = "Add `--dates day-first` or `month-first`"
                raise ValueError(f"may have its day or its month first. {advice}")
            try:
                return values.instant(value, edge, self._source.now, self._order)
            except SomnaError:
                raise ValueError("is no date") from None

        return self.take(read, *names)

    def has_passed(self, name: str) -> bool:
        """Whether a date that was not taken is in the past, in whichever order it is read."""
        value, now = self.left.get(self._keys.get(name, "")), self._source.now
        try:
            return all(values.instant(value, "end", now, o) <= now for o in get_args(DateOrder))
        except (SomnaError, ValueError):
            return False

    def one_of(self, choices: Mapping[str, str], *names: str) -> str | None:
        def read(value: Any) -> str:
            if (name := values.key_name(values.word(value))) not in choices:
                raise ValueError(name)
            return choices[name]

        return self.take(read, *names, quiet=True)


def describe(
    source: Source, item: Item, given: Mapping[str, Any], order: DateOrder | None = None
) -> Item:
    """Fill in an item from a record's keys."""
    said = Properties(source, item, given, order)
    flag, names = partial(said.take, values.flag), partial(said.take, values.words)
    if key := said.take(values.word, "id", "memory_id", "uuid", quiet=True):
        item.key, item.fields["source_id"] = key, key
    item.title = said.take(values.word, "title", "task", quiet=True) or item.title
    item.aliases += names("aliases", "alias") or ()
    item.tags += said.take(_tags, "tags", "tag", "labels", "keywords") or ()
    item.kind = (
        said.take(values.kind, "kind", "category", "type", quiet=True)
        or _KINDS.get(str(given.get("kind") or given.get("type")).lower())
        or item.kind
    )
    item.scope = "user" if said.one_of(_SCOPES, "scope") == "user" else item.scope
    item.pinned |= flag("pinned", "pin") or False
    for name in ("private", "sensitive"):  # Other marks stay among its fields, and are found there.
        item.private |= flag(name, quiet=True) or False
    item.confidence = said.take(values.share, "confidence")
    item.importance = said.take(values.share, "importance", "salience")
    item.valid_from = said.time("start", *_BEGINNINGS, *_LAST_RESORTS)
    item.valid_to = said.time("end", *_ENDS)
    item.status = said.one_of(_STATUSES, "status")
    item.state = said.one_of(_STATES, "state", "status") or item.state
    if re.match(r"(?i)(?:superseded|replaced) by\b", str(said.left.get("status"))):
        item.state = "superseded"
    if any(said.has(name) and (name in _PAST_ENDS or said.has_passed(name)) for name in _ENDS):
        item.state = "archived" if item.state == "live" else item.state
    if flag("active", "is_active", "current", quiet=True) is False:
        item.state = "archived"
    for name in _ENDINGS:
        if flag(name, f"is_{name}", quiet=True) or said.has(f"{name}_at"):
            item.state = _STATES[name]
    if item.status:
        item.due = said.time("end", "due", "due_date", "due_at", "deadline")
        item.assignee = said.take(values.word, "assignee")
    for name, (relation, backwards) in _LINKS.items():
        targets = said.take(_link_targets, name, quiet=True) or ()
        item.links += [Link(relation, target, backwards) for target in targets]
    item.anchors += said.take(_places, "anchors", quiet=True) or ()
    if project := said.take(values.word, "source_project", "project", quiet=True):
        source.label(item, project, project, project.casefold())
    item.fields |= said.take(_mapping, "fields", quiet=True) or {}
    item.fields |= said.left
    return item


def from_note(source: Source, note: Note, **known: Any) -> Item:
    """Make an item of a note, without a heading that only repeats the title."""
    item = Item(text=values.body_of(note.body), file=note.file, names=[note.file.stem], **known)
    describe(source, item, note.properties)
    if heading := re.match(r"#[^\S\n]++(.(?:.*[^\s#])?)(?:[^\S\n]|#)*+(?:\n|\Z)", item.text):
        item.title = item.title or heading[1]
        item.private |= privacy.in_heading(heading[1])
        if heading[1].casefold() == str(item.title).casefold():
            item.text = values.body_of(item.text[heading.end() :])
    if not item.text and (heading or note.properties):
        item.text, item.title = item.title or "", None
        item.aliases += [item.text] if item.text else []
    prose = prose_of(item.text)
    item.private |= privacy.in_prose(prose) or privacy.in_tags(hashtags(prose))
    item.private |= bool(re.search(r"\.(?:local|private)\.", note.file.name))
    if item.key is None:  # A note without an id is identified by its file.
        item.key, item.within = "", note.file
    return item


def prose_of(text: str) -> str:
    return _CODE.sub(" ", text)


def hashtags(prose: str) -> list[str]:
    return _HASHTAG.findall(prose)


def _tags(value: Any) -> list[str]:
    """An issue tracker gives each label as an object."""
    if isinstance(value, list):
        value = [each.get("name", each) if isinstance(each, dict) else each for each in value]
    return values.words(value)


def _link_targets(value: Any) -> list[str]:
    targets = [values.link_target(each) for each in values.words(value)]
    if any("://" in target for target in targets):
        raise ValueError(targets)
    return targets


def _places(value: Any) -> list[str]:
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return ["::".join(filter(None, (a.get("path"), a.get("symbol")))) for a in value]
    return values.words(value)


def _mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(value)
    return value


def _about(key: str, value: Any, complaint: object) -> str:
    shown = "" if find_secret(f"{key}: {value}") else f" {excerpt(str(value), 40)!r}"
    return f"Its {excerpt(key, 40)}{shown} {complaint}."
