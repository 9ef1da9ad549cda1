"""The lines of a dump: damaged ones, and well-formed events that say odd things."""

import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from fuzz.fuzzing import NUMBERS, VALUES, WORDS, awkward, damaged, fuzz, scratch_brain, stored
from somna import SomnaError
from somna.exchange.sharing import lines
from somna.store import events

IDS = ["1aaaaaaaaa", "2bbbbbbbbb", "3ccccccccc", "4ddddddddd"]
NOW = 1_770_000_000_000_000
WHOLE = [NOW, 2 * NOW, 2, -2_591_999_999_999_999, 253_376_639_999_999_999]
WHOLE += [number for number in NUMBERS if isinstance(number, int)]
NAMES = [*IDS, "supersedes", "depends_on", "conflicts_with", "relates_to", "same_as", "c1", "c2"]
NAMES += ["person", "agent", "dream", "fact", "file", "folder", "merged", "faded", "a.py"]
STRINGS = awkward(NAMES) | awkward([word for word in WORDS if word.isprintable()] + ["\n", "\0"])


def values_of(kind):
    """Of the right type, so that they get past the decoder."""
    match kind:
        case msgspec.inspect.StructType(fields=fields):
            required = {f.name: values_of(f.type) for f in fields if f.required}
            others = {f.name: values_of(f.type) for f in fields if not f.required}
            extra = st.lists(awkward(list(others)), max_size=3) if others else st.just([])
            return extra.flatmap(
                lambda names: st.fixed_dictionaries(required | {n: others[n] for n in names})
            )
        case msgspec.inspect.UnionType(types=types):
            return st.one_of(*map(values_of, types))
        case msgspec.inspect.VarTupleType(item_type=item):
            return st.lists(values_of(item), max_size=3)
        case msgspec.inspect.TupleType(item_types=items):
            return st.tuples(*map(values_of, items))
        case msgspec.inspect.DictType(value_type=value):
            return st.dictionaries(STRINGS, values_of(value), max_size=2)
    return {
        "StrType": STRINGS,
        "IntType": awkward(WHOLE),
        "FloatType": awkward(NUMBERS),
        "BoolType": st.booleans(),
        "NoneType": st.none(),
    }.get(type(kind).__name__, VALUES)


PAYLOADS = {
    name: values_of(msgspec.inspect.type_info(kind)) for name, kind in events.PAYLOADS.items()
}
ENVELOPES = {
    "time": awkward(WHOLE),
    "counter": awkward(WHOLE),
    "other": st.sampled_from([None, *IDS]),
    **dict.fromkeys(("author", "actor", "session", "surface", "change", "replica"), STRINGS),
}


def event(kind, payload, subject=IDS[0], **envelope):
    return {"type": kind, "payload": payload, "subject": subject, **envelope}


@st.composite
def odd_events(draw):
    kind = draw(awkward(list(PAYLOADS)))
    names = draw(st.lists(awkward(list(ENVELOPES)), max_size=1))
    envelope = {"other": draw(awkward(IDS))} | {name: draw(ENVELOPES[name]) for name in names}
    return event(kind, draw(PAYLOADS[kind]), draw(awkward(IDS)), **envelope)


def dump_of(added):
    births = [
        event("memory.recorded", {"text": text, "kind": "fact", "valid_from": NOW}, subject)
        for subject, text in zip(IDS, ("The queue is Redis", "The queue is NATS"), strict=False)
    ]
    usual = {"replica": "r", "time": NOW, "format": 1, "author": "ann", "actor": "person"}
    rows = [
        usual | {"id": f"e{n}", "counter": n, "surface": "cli", "change": f"c{n}"} | each
        for n, each in enumerate([*births, *added], 1)
    ]
    header = {"somna": 1, "scope": "project", "events": len(rows)}
    return "".join(
        f"{json.dumps(row, separators=(',', ':'))}\n" for row in (header, *rows)
    ).encode()


def check(content):
    """Loading is idempotent, and what was let in breaks no reader."""
    with scratch_brain() as (brain, folder):
        (folder / "dump").write_bytes(content)
        try:
            first = brain.load(folder / "dump")
        except SomnaError:
            assert stored(brain) == []
            return
        again = brain.load(folder / "dump")
        assert (again.added, again.known) == (0, first.added + first.known)
        assert brain.dump(folder / "copy").events >= first.added
        for memory in stored(brain):
            assert brain.why(memory.id).memory.id == memory.id
            brain.context(memory.id)
        brain.recall("the queue in March 2026")
        for name in ("brief", "review", "log", "tasks", "work", "check", "themes", "growth"):
            getattr(brain, name)()
        brain.journal(all=True)
        brain.dream()


@fuzz(10)
@given(st.lists(odd_events(), min_size=1, max_size=6))
def test_events_that_say_odd_things(added):
    check(dump_of(added))


@fuzz(6)
@given(damaged(dump_of([event("memory.tagged", {"added": ["a"]})])))
def test_a_damaged_dump(content):
    check(content)


@fuzz(25)
@given(st.binary() | VALUES.map(lambda value: json.dumps({"a": value}).encode()))
def test_a_payload_keeps_every_byte(payload):
    [plain] = lines.decode(dump_of([]).splitlines()[1:2], "line")
    odd = msgspec.structs.replace(plain, payload=payload)
    assert list(lines.decode(lines.encode(odd).splitlines(), "line")) == [odd]
