from datetime import UTC, datetime, timedelta

import pytest

from support import add


class Days:
    """A clock that starts on the first of January."""

    def __init__(self, brain, set_clock):
        self._brain, self._set_clock, self._day, self._diary = brain, set_clock, 0, None
        self.rest(0)

    def rest(self, count):
        self._day += count
        self._set_clock((datetime(2026, 1, 1, 12, tzinfo=UTC) + timedelta(self._day)).isoformat())

    def work(self, count):
        """Days with a write that has nothing to do with the test."""
        for _ in range(count):
            self.rest(1)
            self._diary = self._diary or add(self._brain, "Diary", kind="note")
            self._brain.confirm([self._diary])


@pytest.fixture
def days(brain, set_clock):
    return Days(brain, set_clock)
