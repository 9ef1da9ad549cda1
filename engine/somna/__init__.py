"""Long-term memory for coding agents.

    from somna import Brain

    with Brain(".") as brain:
        brain.remember("Prices are stored in cents.")
        print(brain.recall("how is money represented?").hits[0].memory.text)

The names below, and the result types in `somna.api.results`, are the public library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from somna.errors import SomnaError
from somna.version import __version__ as __version__

__all__ = ["Anchor", "Brain", "Hit", "Memory", "NewMemory", "SomnaError"]

if TYPE_CHECKING:
    from somna.api.results import Anchor, Hit, Memory
    from somna.api.writes import NewMemory
    from somna.brain import Brain
else:

    def __getattr__(name: str) -> object:
        """Load the engine on first use, so that a server can answer a greeting without it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = {"Brain": "brain", "NewMemory": "api.writes"}.get(name, "api.results")
        return getattr(import_module(f"somna.{home}"), name)

    def __dir__() -> list[str]:
        return __all__
