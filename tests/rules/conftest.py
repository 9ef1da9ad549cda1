import pytest

from support import write


@pytest.fixture
def bring(brain, repo):
    """Write some files, and import all that the usual places have."""

    def run(files=None):
        for name, content in (files or {}).items():
            write(repo, name, content)
        return brain.import_("auto", apply=True)

    return run
