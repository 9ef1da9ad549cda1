"""A memory's front matter. Store and file are both put in one plain form, to be compared.

In that form a default is left out, and a link is the id of its target.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from somna import clock
from somna.api.base import Status
from somna.dates import Edge as DayEdge
from somna.errors import SomnaError
from somna.exchange import values
from somna.store import edges
from somna.store.edges import CONTEXT_FOR, DEPENDS_ON, RELATES_TO, Edge
from somna.store.records import Record
from somna.text.labels import distinct, tag_names

RELATIONS = (DEPENDS_ON, CONTEXT_FOR, RELATES_TO)
LABELLED = "links"  # Those with a label of the user's own, each as `label [[Name]]`.
DEFAULTS = {"pinned": False, "private": False, "confidence": 1.0, "importance": 0.5}
TIMES: dict[str, DayEdge] = {"valid_from": "start", "expires": "end", "due": "end"}
LISTS = ("tags", "aliases", "anchors", *RELATIONS, LABELLED)
SHOWN_ONLY = ("id", "by", "source_project")
OWN_KEYS = frozenset(
    ("title", "kind", "status", "assignee", *DEFAULTS, *TIMES, *LISTS, *SHOWN_ONLY)
)

Properties = dict[str, Any]


def of_memory(record: Record, links: Iterable[Edge]) -> Properties:
    linked = defaultdict(list)
    for edge in links:
        if edge.relation in RELATIONS:
            linked[edge.relation].append(edge.far_end(record.id))
        else:
            linked[LABELLED].append(f"{edge.relation} {edge.target}")
    said = {
        **{name: getattr(record, name) for name in ("title", "kind", "status", "assignee")},
        "due": _spelled(record.due),
        "tags": list(record.tags),
        "aliases": list(record.aliases),
        **{name: getattr(record, name) for name in DEFAULTS},
        "valid_from": _spelled(record.valid_from),
        "expires": _spelled(record.expires_at),
        "anchors": [str(sightings[-1].place) for sightings in record.sightings.values()],
        **{name: sorted(linked[name]) for name in (*RELATIONS, LABELLED)},
    }
    return _without_defaults(said) | {k: v for k, v in record.fields.items() if k not in OWN_KEYS}


def is_shown_on(edge: Edge, memory_id: str) -> bool:
    is_plain = edge.relation in RELATIONS or edge.relation not in edges.BUILT_IN
    return edge.made and is_plain and (edge.source == memory_id or edge.relation == RELATES_TO)


def of_file(given: Mapping[str, Any], now: int, id_of: Callable[[str], str]) -> Properties:
    def time(edge: DayEdge) -> Callable[[Any], str | None]:
        return lambda value: _spelled(values.instant(value, edge, now))

    def targets(value: Any) -> list[str]:
        return sorted({id_of(values.link_target(each)) for each in values.words(value)})

    def labelled(value: Any) -> list[str]:
        parts = (each.partition("[[") for each in (value if isinstance(value, list) else [value]))
        return sorted(
            f"{label.strip() or RELATES_TO} {id_of(values.link_target(f'[[{name}'))}"
            for label, _, name in parts
        )

    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("title", "assignee"), values.word),
        **dict.fromkeys(("pinned", "private"), values.flag),
        **dict.fromkeys(("confidence", "importance"), values.share),
        **dict.fromkeys(RELATIONS, targets),
        **{name: time(edge) for name, edge in TIMES.items()},
        LABELLED: labelled,
        "kind": values.kind,
        "status": _status,
        "tags": lambda value: list(tag_names(values.words(value))),
        "aliases": lambda value: list(distinct(values.words(value))),
        "anchors": values.words,
    }
    said = {}
    for name in (name for name in given if name in readers and given[name] not in (None, "", [])):
        try:
            is_unset = name in TIMES and values.is_blank(given[name])
            said[name] = None if is_unset else readers[name](given[name])
        except (ValueError, AttributeError) as error:
            raise SomnaError("invalid_input", f"`{name}` {error}.") from None
        except SomnaError as error:
            raise SomnaError(error.code, error.message.replace("`date`", f"`{name}`")) from None
    return _without_defaults(said) | {k: v for k, v in given.items() if k not in OWN_KEYS}


def relinked(said: Properties, target: Callable[[str], str]) -> Properties:
    """With each link's id replaced."""
    found = {name: sorted(map(target, said[name])) for name in RELATIONS if name in said}
    if LABELLED in said:
        pairs = (each.rpartition(" ") for each in said[LABELLED])
        found[LABELLED] = sorted(f"{label} {target(end)}" for label, _, end in pairs)
    return said | found


def _status(value: Any) -> str:
    if (name := values.word(value).lower()) not in get_args(Status):
        raise ValueError(f"should be one of: {', '.join(get_args(Status))}")
    return name


def _spelled(instant: int | None) -> str | None:
    return None if instant is None else f"{clock.to_datetime(instant):%Y-%m-%dT%H:%M:%SZ}"


def _without_defaults(said: Properties) -> Properties:
    return {k: v for k, v in said.items() if v not in (None, []) and v != DEFAULTS.get(k)}
