"""What operations return. Every class that these modules define is public."""

from somna.api.results.agents import *
from somna.api.results.code import *
from somna.api.results.dreams import *
from somna.api.results.exchange import *
from somna.api.results.graph import *
from somna.api.results.history import *
from somna.api.results.memories import *
from somna.api.results.passages import *
from somna.api.results.past import *
from somna.api.results.recall import *
from somna.api.results.synonyms import *
from somna.api.results.upkeep import *
from somna.api.results.work import *

__all__ = sorted(
    name
    for name, value in globals().items()
    if isinstance(value, type) and value.__module__.startswith(__name__)
)
