"""Long-term memory for coding agents.

    from somna import Brain

    with Brain(".") as brain:
        brain.remember("Prices are stored in cents.")
        print(brain.recall("how is money represented?").hits[0].memory.text)

The names below, and the result types in `somna.api.results`, are the public library.
"""

from somna.api.results import Anchor, Hit, Memory
from somna.api.writes import NewMemory
from somna.brain import Brain
from somna.errors import SomnaError

__all__ = ["Anchor", "Brain", "Hit", "Memory", "NewMemory", "SomnaError"]
