"""A write that is refused says why and what to do, names its field, and logs nothing."""

from types import SimpleNamespace

import pytest

from somna import Brain, NewMemory
from support import add, fails, make_repo


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusals")
    with Brain(make_repo(folder / "repo"), home=folder / "home") as brain:
        ids = SimpleNamespace(
            a=add(brain, "Alpha stays", valid_from="2020-03-01T12:00Z"),
            b=add(brain, "Beta stays"),
            gone=add(brain, "Gone"),
            mine=add(brain, "Mine", scope="user"),
        )
        brain.forget(ids.gone)
        brain.link(ids.a, ids.b, "cites")
        brain.link(ids.a, ids.b, "depends_on")
        yield brain, ids


def check(scene, write, code, field, *said):
    brain, ids = scene
    before = brain.revision().revision
    with fails(code) as caught:
        write(brain, ids)
    assert (caught.value.field, brain.revision().revision) == (field, before)
    assert [p for p in said if p.format(**vars(ids)) not in caught.value.message] == []


def batch(**fields):
    return lambda b, m: b.remember_many([NewMemory("x"), NewMemory("y", **fields)])


@pytest.mark.parametrize(
    ("write", "field", "said"),
    [
        (lambda b, m: b.remember("x", valid_from="soon"), "valid_from", "soon"),
        (lambda b, m: b.remember("x", due="soon"), "due", "soon"),
        (batch(expires_at="soon"), "memories[1].expires_at", "soon"),
        (batch(due="soon"), "memories[1].due", "soon"),
        (
            batch(valid_from="2020-01-01T00:00Z", expires_at="2020-01-01T00:00Z"),
            "memories[1].expires_at",
            "is not after `valid_from`",
        ),
        (lambda b, m: b.correct(m.a, "x", valid_from="soon"), "valid_from", "soon"),
        (lambda b, m: b.update(m.a, valid_from="soon"), "valid_from", "soon"),
        (lambda b, m: b.update(m.a, expires_at="soon"), "expires_at", "soon"),
        (lambda b, m: b.tag(m.a, ["#"]), "tags", "Give at least one"),
        (lambda b, m: b.untag(m.a, []), "tags", "is empty"),
        (lambda b, m: b.confirm([m.a], reason="why"), "reason", "goes with `wrong`"),
        (lambda b, m: b.link(m.a, m.b, " "), "relation", "is empty"),
        (lambda b, m: b.task(m.a), None, "Give a status"),
        (lambda b, m: b.task(m.a, due="soon"), "due", "soon"),
        (lambda b, m: b.task(m.a, "done", clear=True), "clear", "goes with no status"),
        (lambda b, m: b.undo(" "), "id", "is empty"),
    ],
)
def test_a_request_that_is_malformed(scene, write, field, said):
    check(scene, write, "invalid_params", field, said)


@pytest.mark.parametrize(
    ("write", "field", "said"),
    [
        (lambda b, m: b.correct(m.a, "x", valid_from="in 2 days"), "valid_from", "Let the old"),
        (lambda b, m: b.correct(m.a, "x", valid_from="2020-02-29"), "valid_from", "(2020-03-01)"),
        (lambda b, m: b.update(m.a, expires_at="2020-02-29"), None, "That would have the memory"),
        (lambda b, m: b.link(m.a, m.a), None, "A link joins two different"),
        (lambda b, m: b.link(m.mine, m.a, "supersedes"), None, "A memory can supersede only"),
        (lambda b, m: b.link(m.gone, m.a, "supersedes"), None, "{gone}"),
        (lambda b, m: b.link(m.a, m.gone, "supersedes"), None, "{gone}"),
        (lambda b, m: b.link(m.b, m.a, "depends_on"), None, "{a}"),
        (lambda b, m: b.pin(m.gone), None, "{gone}"),
        (lambda b, m: b.archive(m.gone), None, "{gone}"),
        (lambda b, m: b.task(m.gone, "todo"), None, "{gone}"),
        (lambda b, m: b.confirm([m.a, m.gone]), None, "{gone}"),
    ],
)
def test_a_request_that_makes_no_sense_now(scene, write, field, said):
    check(scene, write, "refused", field, said)


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda b, m: b.unlink(m.a, m.b, "other"), ["only: {a} cites {b}; {a} depends_on {b}."]),
        (lambda b, m: b.unlink(m.a, m.gone), ["no such link between the two."]),
        (lambda b, m: b.correct("zebra", "x"), ["matches 'zebra'. Find its id with `somna list`."]),
        (lambda b, m: b.correct("alpha zebra", "x"), ["'alpha zebra'. If you meant one", "{a}"]),
        (lambda b, m: b.correct("Gone", "x"), ["No current memory"]),
        (lambda b, m: b.undo("zebra"), ["the id 'zebra'. `somna journal`"]),
    ],
)
def test_a_request_for_what_is_not_there(scene, write, said):
    check(scene, write, "not_found", None, *said)


def test_a_hint_that_fits_several(scene):
    said = "Several memories match 'stays'", "{a}", "{b}"
    check(scene, lambda b, m: b.correct("stays", "x"), "ambiguous", None, *said)


def test_an_agent_may_tag_a_persons_document_and_change_no_more(brain, agent):
    note, other = add(brain, "A design", kind="rfc"), add(agent, "Another")
    for write in (
        lambda: agent.update(note, title="Mine"),
        lambda: agent.forget(note),
        lambda: agent.archive(note),
        lambda: agent.task(note, "todo"),
        lambda: agent.link(other, note, "supersedes"),
    ):
        with fails("refused", "a person's document"):
            write()
    assert agent.update(note, tags=["read"]).memory.tags == ["read"]
    again = agent.remember("A design", pinned=True, status="todo").memory
    assert (again.id, again.pinned, again.status, again.confirmations) == (note, False, None, 1)
    brain.link(other, note, "supersedes")
    with fails("refused", "a person's document"):
        agent.unlink(other, note, "supersedes")
