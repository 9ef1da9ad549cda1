"""What lies around a memory: neighbours, groups, its code and its curve."""

from support import add, edit, texts, write

CODE = "import os\n\n\ndef load_fares():\n    # From disk.\n    return os.listdir()\n"


def test_neighbours_are_edges_and_whatever_is_shared(brain, repo):
    write(repo, "app/fares.py", CODE)
    add(brain, "`load_fares` is slow.")
    add(brain, "We pay for PostgreSQL support.")
    add(brain, "Said just before.", session="s")
    old = add(brain, "An early guess.")
    new = add(brain, "`load_fares` should use PostgreSQL.", session="s")
    brain.link(new, old, "supersedes")
    near = brain.neighbours(new)
    assert [(n.link.relation, n.link.directed, n.memory.id) for n in near.neighbours] == [
        ("supersedes", True, old)
    ]
    assert {hub.via: (hub.name, *texts(hub.memories)) for hub in near.hubs} == {
        "code": ("app/fares.py::load_fares", "`load_fares` is slow."),
        "entity": ("PostgreSQL", "We pay for PostgreSQL support."),
        "session": ("s", "Said just before."),
    }


def test_groups_count_only_what_is_current(brain, repo):
    write(repo, "app/fares.py", CODE)
    add(brain, "`load_fares` is slow.")
    brain.forget(add(brain, "`load_fares` is quick."))
    add(brain, "Mine.", scope="user")
    assert [(g.name, g.size) for g in brain.groups("folder").groups] == [("app/", 1)]
    assert [(g.key, g.size) for g in brain.groups("project").groups] == [
        (str(repo), 1),
        ("user", 1),
    ]
    assert texts(brain.groups("project", "user").groups[0].memories) == ["Mine."]


def test_why_has_the_code_as_it_is_and_the_forgetting_curve(brain, repo):
    write(repo, "fares.py", CODE)
    fact = add(brain, "`load_fares` is slow.")
    edit(repo, "fares.py", "import os\n", "import os\nimport re\n")
    why = brain.why(fact)
    assert (why.code[0].line, why.code[0].code) == (5, CODE[CODE.index("def") :].rstrip())
    assert (why.retention.idle_days, why.retention.days_left) == (0, 45)
    brain.pin(fact)
    assert brain.why(fact).retention is None


def test_lists_look_back_and_recall_reaches_the_forgotten(brain):
    old = add(brain, "The queue is Redis.", valid_from="2020-01-01")
    brain.forget(brain.correct(old, "The queue is NATS.", valid_from="2021-01-01").memory.id)
    assert texts(brain.list(at="2020-06-01").memories) == ["The queue is Redis."]
    found = brain.recall("queue", states=["forgotten"]).hits
    assert [hit.memory.text for hit in found] == ["The queue is NATS."]
