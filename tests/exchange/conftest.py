import shutil
from pathlib import Path

import pytest

from team import Team


@pytest.fixture
def sample(tmp_path):
    """A copy of one format's store, under the names that it really has."""

    def copy(name, to=None):
        folder = to or tmp_path / "samples" / name
        shutil.copytree(Path(__file__).parent / "samples" / name, folder, dirs_exist_ok=True)
        (folder / "expected.json").unlink()
        for hidden in list(folder.glob("dot-*")):
            hidden.rename(hidden.with_name(hidden.name.replace("dot-", ".")))
        return folder

    return copy


@pytest.fixture
def team(tmp_path):
    with Team(tmp_path / "team") as made:
        yield made


@pytest.fixture
def ann(team):
    return team.clone("ann")


@pytest.fixture
def bob(team):
    return team.clone("bob")
