import pytest

from somna import NewMemory
from support import store_file


@pytest.fixture
def file(brain, repo):
    """A closed store of 120 memories, whose last snapshot has the first 60."""
    for first in (0, 60):
        numbers = range(first, first + 60)
        brain.remember_many(
            [NewMemory(f"Job{n} runs on host{n}. {'word ' * 2000 * (n == 90)}") for n in numbers]
        )
        if not first:
            brain.dream()
    brain.close()
    return store_file(repo)
