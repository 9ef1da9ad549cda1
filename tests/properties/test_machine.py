"""Two clones run every operation, in any order and under any clock, beside a simple model."""

import json
import os
import random
import tempfile
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from model import Write, fold
from somna import Brain, SomnaError
from somna.operations import OPERATIONS
from somna.store import log
from somna.store.database import Store
from support import fails, git, make_repo, store_file, store_state, write

START = datetime(2026, 6, 1, tzinfo=UTC)
CLONES = ("ann", "bob")
PICKS = st.integers(0, 7)
DAYS = st.integers(-6, 6)
TAGS = st.sampled_from(["api", "db"])
RELATIONS = st.sampled_from(["relates_to", "cites"])

# Those that change no memory, each with its parameters. `None` stands for a memory's id.
HARMLESS = {
    **{name: {"id": None} for name in ("show", "why", "neighbours")},
    **{
        name: {}
        for name in """audit check affected ingest index review journal themes growth titles
            revision
        groups log ready tasks work projects brief export sessions backup synonyms suggestSynonyms
        checkSynonyms pruneProjects doctor init status rebuild recover dream""".split()  # noqa: SIM905
    },
    "about": {"target": "fares.py"},
    "annotate": {"path": "fares.py"},
    "hover": {"path": "fares.py", "line": 1, "column": 1},
    "entity": {"term": "item"},
    "context": {"topic": None},
    "beginSession": {"session": "s"},
    "advise": {"session": "s", "typed": "Which item is it?", "paths": ["fares.py"]},
    "endTurn": {"session": "s"},
    "endSession": {"session": "s"},
    "scan": {},
    "history": {"query": "item"},
    "distil": {},
    "vault": {"path": "vault"},
    "addSynonyms": {"words": ["item", "thing"]},
}


class Clones(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.held = held = ExitStack()
        self.folder = folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        held.enter_context(patch("os.urandom", random.Random(0).randbytes))  # For replaying.
        held.enter_context(patch.dict(os.environ))
        self.brains, self.numbers = {}, count()
        self.writes = {name: {} for name in CLONES}
        self.on_remote, self.ran = {}, set()
        self.who, self.latest = CLONES[0], None
        self.set_clock(START)
        for name in CLONES:
            make_repo(folder / name)
            (folder / name / "fares.py").write_text("FARE = 1\n")
            brain = Brain(folder / name, home=folder / f"{name}.home", by=name)
            self.brains[name] = held.enter_context(brain)
            brain.init(no_rules=True)

    def teardown(self):
        self.held.close()

    # The model's side.

    def set_clock(self, moment):
        self.now = moment
        os.environ["SOMNA_NOW"] = moment.isoformat()

    def day(self, offset):
        return self.now + timedelta(offset)

    def open(self, name):
        return closing(Store(store_file(self.folder / name), "project"))

    def model(self, known_at=None):
        with self.open(self.who) as store:
            logged = list(enumerate(log.everything(store.db)))
        places = {(event.subject, event.change): n for n, event in reversed(logged)}
        return fold(self.writes[self.who], lambda *key: places[key], known_at)

    def pick(self, number):
        ids = list(self.facts)
        memory = ids[-1 - number % len(ids)]
        return memory, self.facts[memory]

    def links(self):
        return {
            (memory, *link)
            for memory, fact in self.facts.items()
            for link in fact.having("link")
            if link[0] in self.facts
        }

    def is_live(self, *facts):
        return all(fact.state(self.now) == "live" for fact in facts)

    def born(self, memory, **fields):
        stated = {"text": memory.text, "valid_from": self.now, **fields}
        return [(memory.id, name, value) for name, value in stated.items()]

    def changed(self, memory, fields):
        return [(memory, k, v) for k, v in fields.items() if self.facts[memory].get(k, False) != v]

    def text(self):
        return f"item n{next(self.numbers)}x"

    # The engine's side.

    def call(self, operation, **params):
        self.ran.add(operation)
        return self.brains[self.who].call(operation, json.loads(json.dumps(params, default=str)))

    def do(self, operation, effects, allowed=True, undoes=None, **params):
        """It must be refused unless the model allows it, and write only if it has an effect."""
        brain, self.latest = self.brains[self.who], None
        before = brain.last_change
        if not allowed:
            with fails("not_found" if operation in ("unlink", "unanchor") else "refused"):
                self.call(operation, **params)
            return
        result = self.call(operation, **params)
        effects = effects(result) if callable(effects) else effects
        assert (brain.last_change != before) == bool(effects or undoes)
        if effects or undoes:
            self.writes[self.who][brain.last_change] = Write(self.now, effects, undoes)
            self.latest = brain.last_change if effects else None

    @invariant()
    def agrees(self):
        self.facts, self.purged = self.model()
        found = {m.id: m for m in self.call("list", all=True, scope="project").memories}
        assert found.keys() == self.facts.keys()
        for memory_id, fact in self.facts.items():
            memory = found[memory_id]
            names = "text kind title pinned importance valid_from expires_at status confirmations"
            assert {n: getattr(memory, n) for n in names.split()} == {
                n: fact[n] for n in names.split()
            }
            assert memory.state.replace("dormant", "live") == fact.state(self.now)
            assert (set(memory.tags), bool(memory.anchors)) == (fact.tags, fact["anchored"])
            assert set(memory.superseded_by) == fact.successors.keys()
            assert memory.valid_to == fact.valid_to
        with self.open(self.who) as store:
            sql = "SELECT source, target, relation FROM edges WHERE made AND relation != ?"
            made = store.db.rows(sql, ["supersedes"])
        assert {e for e in made if {*e[:2]} <= found.keys()} == self.links()

    # Making memories.

    @initialize()
    def begin(self):
        self.remember_many()
        self.exchange("load")

    @rule(start=DAYS, span=st.none() | st.integers(1, 8), tag=TAGS, pinned=st.booleans())
    def remember(self, start, span, tag, pinned):
        fields = {"valid_from": self.day(start), "expires_at": span and self.day(start + span)}
        fields["pinned"] = pinned
        self.do(
            "remember",
            lambda r: [*self.born(r.memory, **fields), (r.memory.id, ("tag", tag), True)],
            text=self.text(),
            tags=[tag],
            **fields,
        )

    @rule()
    def remember_many(self):
        def effects(result):
            return [e for i in result.ids for e in self.born(self.call("show", id=i).memory)]

        self.do("rememberMany", effects, memories=[{"text": self.text()} for _ in range(2)])

    @rule(number=PICKS)
    def remember_again(self, number):
        memory, fact = self.pick(number)
        if not (fact.successors or fact["archived"] or fact["expires_at"]):
            effects = [*self.changed(memory, {"forgotten": False}), (memory, "confirmations", 1)]
            self.do("remember", effects, text=fact["text"])

    @rule(is_taken_back=st.booleans())
    def import_(self, is_taken_back):
        name = f"{(text := self.text())}.json"
        write(self.folder, name, json.dumps([{"text": text}]))

        def effects(_):
            return self.born(self.call("list", limit=1).memories[0])

        self.do("import", effects, path=self.folder / name, apply=True)
        if is_taken_back:
            self.do("rollback", [], undoes=self.latest)

    @rule(number=PICKS, operation=st.sampled_from(["correct", "append"]))
    def correct(self, number, operation):
        memory, old = self.pick(number)
        if operation == "append" and old.successors:
            return
        at = max(self.now, old["valid_from"])

        def effects(result):
            new = result.memory.id
            kept = {n: old[n] for n in ("kind", "title", "pinned", "importance", "status")}
            kept["expires_at"] = old["expires_at"] if (old["expires_at"] or at) > at else None
            carried = [
                self.edge(*(new if end == memory else end for end in ends), relation, True)
                for *ends, relation in self.links()
                if memory in ends
            ]
            return [
                *self.born(result.memory, valid_from=at, anchored=old["anchored"], **kept),
                *((new, ("tag", tag), True) for tag in old.tags),
                (memory, ("successor", new), at),
                *carried,
            ]

        allowed = old.state(self.now) in ("live", "expired")
        self.do(operation, effects, allowed, id=memory, text=self.text())

    # Changing them.

    @rule(number=PICKS, operation=st.sampled_from(["confirm", "verify"]))
    def confirm(self, number, operation):
        memory, fact = self.pick(number)
        allowed = self.is_live(fact) and (operation == "confirm" or fact["anchored"])
        effects = [(memory, "confirmations" if operation == "confirm" else "verifications", 1)]
        self.do(operation, effects, allowed, ids=[memory])

    @rule(
        number=PICKS,
        fields=st.sampled_from([{"kind": "gotcha"}, {"kind": "fact"}, {"importance": 0.9}])
        | st.fixed_dictionaries({"title": st.sampled_from(["One", "Two"])}),
    )
    def update(self, number, fields):
        memory, _ = self.pick(number)
        self.do("update", self.changed(memory, fields), id=memory, **fields)

    @rule(number=PICKS, days=DAYS)
    def expire(self, number, days):
        memory, fact = self.pick(number)
        effects = self.changed(memory, {"expires_at": (end := self.day(days))})
        self.do("update", effects, end >= fact["valid_from"], id=memory, expires_at=end)

    @rule(number=PICKS, on=st.booleans())
    def pin(self, number, on):
        memory, fact = self.pick(number)
        effects = self.changed(memory, {"pinned": on})
        self.do("pin" if on else "unpin", effects, not on or self.is_live(fact), id=memory)

    @rule(number=PICKS, tag=TAGS, on=st.booleans())
    def tag(self, number, tag, on):
        memory, _ = self.pick(number)
        effects = self.changed(memory, {("tag", tag): on})
        self.do("tag" if on else "untag", effects, id=memory, tags=[tag])

    def edge(self, source, target, relation, on):
        source, target = sorted([source, target]) if relation == "relates_to" else (source, target)
        return source, ("link", target, relation), on

    @rule(first=PICKS, second=PICKS, relation=RELATIONS)
    def link_or_unlink(self, first, second, relation):
        (source, _), (target, _) = self.pick(first), self.pick(second)
        owner, name, _ = self.edge(source, target, relation, True)
        on = not self.facts[owner].get(name)
        ends = {"source": source, "target": target, "relation": relation}
        self.do("link" if on else "unlink", [(owner, name, on)], source != target, **ends)

    @rule(number=PICKS)
    def anchor_or_unanchor(self, number):
        memory, fact = self.pick(number)
        on = not fact["anchored"]
        effects, allowed = [(memory, "anchored", on)], not on or self.is_live(fact)
        self.do("anchor" if on else "unanchor", effects, allowed, id=memory, targets=["fares.py"])

    @rule(number=PICKS, status=st.sampled_from(["todo", "done", "dropped"]))
    def task(self, number, status):
        memory, fact = self.pick(number)
        effects = self.changed(memory, {"status": status})
        self.do("task", effects, self.is_live(fact), id=memory, status=status)

    # Ending them, and taking things back.

    @rule(number=PICKS)
    def forget(self, number):
        memory, _ = self.pick(number)
        self.do("forget", self.changed(memory, {"forgotten": True}), id=memory)

    @rule(number=PICKS)
    def archive(self, number):
        memory, fact = self.pick(number)
        allowed = fact.state(self.now) in ("live", "expired", "archived")
        self.do("archive", self.changed(memory, {"archived": True}), allowed, id=memory)

    @rule(number=PICKS)
    def promote(self, number):
        memory, fact = self.pick(number)
        allowed = self.is_live(fact) and not fact["status"]
        self.do("promote", [(memory, "forgotten", True)], allowed, id=memory)

    def has_later_version(self, fact):
        return any(
            later in self.facts or self.has_later_version(self.purged[later])
            for later in fact.successors
        )

    @rule(number=PICKS)
    def restore(self, number):
        memory, fact = self.pick(number)
        state = fact.state(self.now)
        if state in ("forgotten", "archived"):
            self.do("restore", [(memory, state, False)], id=memory)
        elif state != "live":
            allowed = state == "superseded" and not self.has_later_version(fact)
            effects = [(memory, ("successor", later), None) for later in fact.successors]
            self.do("restore", effects, allowed, id=memory)

    @rule(number=PICKS)
    def purge(self, number):
        memory, _ = self.pick(number)
        if number > 0 and len(self.facts) > 1 and memory != next(iter(self.facts)):
            self.do("purge", [(memory, "purged", True)], id=memory)
            self.latest = None

    @rule(number=PICKS, is_named=st.booleans())
    def undo(self, number, is_named):
        """The very last write can always be undone. An earlier one may have been built on."""
        if self.latest and not is_named:
            self.do("undo", [], undoes=self.latest)
            return
        keys = list(self.writes[self.who])
        try:
            self.do("undo", [], undoes=(key := keys[-1 - number % len(keys)]), id=key)
        except SomnaError as error:
            if error.code not in ("refused", "not_found"):
                raise

    @rule()
    def decide(self):
        for question in self.call("review").questions:
            if question.kind == "conflict":
                self.call("decide", id=question.id, decision="keep_both")
                self.latest = None

    # Time, and the other clone.

    @rule(hours=st.sampled_from([1, 24, 72, -48]))
    def wait(self, hours):
        self.set_clock(self.now + timedelta(hours=hours))

    @rule(valid=DAYS, known=DAYS)
    def ask_by_both_clocks(self, valid, known):
        def recalled(**clocks):
            found = self.call("recall", query="item", limit=99, scope="project", **clocks)
            return {hit.memory.id for hit in found.hits}

        at, known_at = self.day(valid), self.day(known)
        then, _ = self.model(known_at)
        true = {i for i, fact in self.facts.items() if fact.was_true(at)}
        assert {m.id for m in self.call("asOf", at=at).memories if m.scope == "project"} == true
        assert recalled(at=at) == true
        assert recalled() == {i for i, fact in self.facts.items() if self.is_live(fact)}
        assert recalled(known_at=known_at) == {
            i for i, fact in then.items() if fact.state(known_at) == "live"
        }
        assert recalled(at=at, known_at=known_at) == {
            i for i, fact in then.items() if fact.was_true(at)
        }

    @rule()
    def switch(self):
        self.who, self.latest = CLONES[self.who == CLONES[0]], None

    @rule(way=st.sampled_from(["load", "load", "load", "sync"]))
    def exchange(self, way):
        """With a dump the other clone gets this one's writes, and with a sync the remote does."""
        ours, other = self.writes[self.who], CLONES[self.who == CLONES[0]]
        if way == "sync":
            git(self.folder, "init", "-q", "--bare", "--template=", "remote")
            assert self.call("sync", remote=self.folder / "remote").quarantined == []
            ours |= self.on_remote
            self.on_remote |= ours
        else:
            self.call("dump", path=self.folder / "dump")
            self.switch()
            assert self.call("load", path=self.folder / "dump").quarantined == []
            self.switch()
            self.writes[other] |= ours
        self.latest = None

    @rule()
    def converge(self):
        for _ in CLONES:
            self.exchange("load")
            self.switch()
        self.exchange("load")
        assert "failure" not in {check.state for check in self.call("doctor").checks}
        self.call("rebuild")
        with self.open("ann") as first, self.open("bob") as second:
            assert store_state(first) == store_state(second)

    @rule(names=st.lists(st.sampled_from(sorted(HARMLESS)), min_size=3, max_size=3), number=PICKS)
    def change_nothing(self, names, number):
        memory, self.latest = self.pick(number)[0], None
        for name in names:
            if name in ("history", "distil"):
                self.call("scan")
            self.call(name, **{k: memory if v is None else v for k, v in HARMLESS[name].items()})

    @rule()
    def lose_the_first_page(self):
        self.brains[self.who].close()
        with store_file(self.folder / self.who).open("r+b") as file:
            file.write(bytes(4096))
        assert self.call("recover").stores[0].state == "recovered"
        self.latest = None


def test_the_engine_agrees_with_the_model():
    examples = os.environ.get("EXAMPLES")
    run_state_machine_as_test(
        Clones,
        settings=settings(
            max_examples=int(examples or 15),
            stateful_step_count=40,
            derandomize=not examples,
            deadline=None,
            phases=[Phase.generate],  # Shrinking a failure takes many minutes.
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_the_machine_reaches_every_operation_but_the_download():
    steps = [
        ("begin",),
        ("correct", 0, "correct"),
        ("switch",),
        ("correct", 0, "append"),
        ("converge",),
        ("decide",),
        ("remember", -1, 3, "api", False),
        ("import_", True),
        ("remember_many",),
        *[("anchor_or_unanchor", 0), ("confirm", 0, "verify"), ("anchor_or_unanchor", 0)],
        *[("pin", 0, True), ("pin", 0, False), ("tag", 0, "db", True), ("tag", 0, "db", False)],
        *[("link_or_unlink", 0, 1, "cites")] * 2,
        *[("confirm", 0, "confirm"), ("expire", 0, 2), ("undo", 0, False), ("task", 0, "todo")],
        *[("forget", 0), ("restore", 0), ("archive", 0), ("promote", 1), ("purge", 2)],
        ("change_nothing", HARMLESS, 0),
        ("ask_by_both_clocks", 1, 0),
        ("exchange", "sync"),
        ("lose_the_first_page",),
    ]
    machine = Clones()
    with machine.held:
        for name, *arguments in steps:
            getattr(machine, name)(*arguments)
            machine.agrees()
    assert machine.ran == OPERATIONS.keys() - {"pullModel"}
