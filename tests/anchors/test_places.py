"""Every way of asking for a file's memories follows them when their code moves."""

import pytest

from support import add, commit, edit, git, write

OTHER = "def describe_station(station):\n    return f'{station.name} in {station.town}'\n"
CODE = """\
def ride_fare(minutes, tariff):
    chargeable = max(minutes - tariff.free_minutes, 0)
    return chargeable * tariff.price_per_minute + tariff.unlock_fee
"""
NEW = "lib/b.py"


def rename_the_file(repo):
    git(repo, "mv", "src/a.py", NEW)


def rename_and_edit_the_file(repo):
    rename_the_file(repo)
    edit(repo, NEW, "def describe", "# Shown on the map.\ndef describe")


def move_the_symbol(repo):
    write(repo, "src/a.py", f"from lib.b import ride_fare\n{OTHER}")
    write(repo, NEW, CODE)


ASKS = {
    "about": lambda brain: brain.about(NEW),
    "about a folder": lambda brain: brain.about("lib"),
    "file hook": lambda brain: brain.advise(None, [NEW], session="s"),
    "annotate": lambda brain: brain.annotate(NEW),
    "context": lambda brain: brain.context(NEW),
    "groups": lambda brain: brain.groups("folder", key="lib"),
}


@pytest.fixture
def code(repo):
    write(repo, "src/a.py", CODE + OTHER)
    write(repo, "lib/keep.txt", "")
    commit(repo)


@pytest.mark.parametrize("ask", ASKS)
@pytest.mark.parametrize(
    ("anchor", "move"),
    [
        ("src/a.py", rename_the_file),
        ("src/a.py", rename_and_edit_the_file),
        ("src/a.py::ride_fare", rename_the_file),
        ("src/a.py::ride_fare", move_the_symbol),
    ],
)
def test_a_memory_is_found_where_its_code_went(brain, repo, code, anchor, move, ask):
    add(brain, "Mind the rounding", anchors=[anchor])
    move(repo)
    assert "Mind the rounding" in repr(ASKS[ask](brain))


@pytest.mark.parametrize("move", [rename_the_file, move_the_symbol])
def test_hover_neighbours_and_the_edit_hook_follow_too(brain, repo, code, move):
    old = add(brain, "Mind the rounding", anchors=["src/a.py::ride_fare"])
    move(repo)
    assert [note.memory.id for note in brain.hover(NEW, 1, 6).notes] == [old]
    new = add(brain, "It is in cents", anchors=[f"{NEW}::ride_fare"])
    [hub] = (hub for hub in brain.neighbours(new).hubs if hub.via == "code")
    assert [memory.id for memory in hub.memories] == [old]
    edit(repo, NEW, ", 0)", ", 1)")
    assert set(brain.advise(None, [NEW], True, session="s").ids) == {old, new}


def test_the_file_hook_follows_a_folder(brain, repo, code):
    write(repo, "src/c.py", "")
    memory_id = add(brain, "All of this is generated", anchors=["src"])
    (repo / "src").rename(repo / "source")
    assert brain.advise(None, ["source/a.py"], session="s").ids == [memory_id]


def test_a_copy_or_a_use_is_no_move_and_needs_no_index(brain, repo, code):
    add(brain, "Mind the rounding", anchors=["src/a.py::ride_fare"])
    add(brain, "Stations have towns", anchors=["lib/keep.txt"])
    [index] = (repo / ".git" / "somna").glob("code-*.db")
    for file in (index, repo / "lib/keep.txt"):
        file.unlink()
    edit(repo, "src/a.py", "in {", "at {")
    write(repo, "copy.py", CODE)
    write(repo, "use.py", "print(ride_fare(3, None))\n")
    assert brain.advise(None, ["copy.py", "use.py"], session="s").ids == []
    assert not index.exists()
