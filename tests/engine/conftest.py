import pytest

from somna import Brain
from support import store_file


@pytest.fixture
def agent(brain, repo):
    with Brain(repo, by="bot", agent=True) as opened:
        yield opened


@pytest.fixture
def reviewed(brain, repo, agent):
    """An agent whose writes wait for approval."""
    brain.remember("The store exists")
    store_file(repo).with_name("settings.toml").write_text("review_agents = true")
    return agent
