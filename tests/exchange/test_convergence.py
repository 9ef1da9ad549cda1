"""Three clones with skewed clocks, working and syncing in any order, come to one state."""

import os
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from somna import SomnaError
from support import add
from team import Team

NAMES = ("ann", "bob", "cat")
ACTIONS = {
    "remember": lambda brain, a, b, word: brain.remember(f"The queue is {word}"),
    "correct": lambda brain, a, b, word: brain.correct(a, f"The cache is {word}"),
    "forget": lambda brain, a, b, word: brain.forget(a),
    "restore": lambda brain, a, b, word: brain.restore(a),
    "confirm": lambda brain, a, b, word: brain.confirm([a, b]),
    "depend": lambda brain, a, b, word: brain.link(a, b, "depends_on"),
    "claim": lambda brain, a, b, word: brain.task(a, "doing"),
    "decide": lambda brain, a, b, word: brain.decide(a, "accept"),
    "purge": lambda brain, a, b, word: brain.purge(a),
    "undo": lambda brain, a, b, word: brain.undo(),
    "dream": lambda brain, a, b, word: brain.dream(),
}
STEPS = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.sampled_from(["correct", "dream", "forget", "remember", *ACTIONS]),
        st.integers(0, 3),
        st.integers(0, 3),
        st.sampled_from(["Redis", "redis", "NATS", "Kafka"]),
        st.sampled_from([False, False, True]),  # Whether it syncs afterwards.
    ),
    min_size=8,
    max_size=24,
)
SKEWS = st.lists(st.integers(-400, 400), min_size=3, max_size=3)  # In days.


@settings(max_examples=int(os.environ.get("EXAMPLES", 8)), deadline=None)
@given(steps=STEPS, skews=SKEWS, order=st.permutations(range(3)))
def test_three_clones_converge(steps, skews, order):
    with tempfile.TemporaryDirectory() as scratch, Team(Path(scratch)) as team:
        brains = [team.clone(name) for name in NAMES]

        def clock(who, day):
            moment = datetime(2026, 6, 1, tzinfo=UTC) + timedelta(skews[who] + day)
            return patch.dict(os.environ, SOMNA_NOW=moment.isoformat())

        for text in ("The queue is SQS", "The queue is durable"):
            add(brains[0], text)
        for brain in brains:
            brain.sync(trust=True)
        for day, (who, action, first, second, word, syncs) in enumerate(steps):
            ids = [memory.id for memory in brains[who].list(all=True).memories][::-1] or ["none"]
            with clock(who, day):
                with suppress(SomnaError):
                    ACTIONS[action](
                        brains[who], ids[first % len(ids)], ids[second % len(ids)], word
                    )
                assert not syncs or brains[who].sync().quarantined == []
        for who in order:
            with clock(who, len(steps)):
                brains[who].sync()
        assert [brains[who].sync().sent for who in order[:2]] == [0, 0]

        assert "failure" not in {check.state for check in brains[0].doctor().checks}
        team.clone("new").sync(trust=True)
        brains[0].rebuild()
        assert team.state("ann") == team.state("bob") == team.state("cat") == team.state("new")
