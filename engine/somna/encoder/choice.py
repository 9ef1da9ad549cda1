"""Which encoder an operation uses. A broken one costs a notice, and recall goes on by words."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from somna.encoder.files import NO_MODEL, ModelFiles, find
from somna.encoder.profiles import DEFAULT_MODEL
from somna.errors import SomnaError

if TYPE_CHECKING:
    from somna.encoder.model import Encoder


class Choice(NamedTuple):
    override: str | None  # From `SOMNA_MODEL`, or the library's caller.
    setting: str | None
    report: Callable[[str], None]

    @property
    def name(self) -> str | None:
        name = self.override or self.setting or DEFAULT_MODEL
        return None if name.lower() == NO_MODEL else name

    def status(self) -> tuple[ModelFiles | None, str | None]:
        """The encoder's files, or else why there are none."""
        if self.name is None:
            if self.override:
                return None, "SOMNA_MODEL turns the encoder off."
            return None, "The settings turn the encoder off; `somna model pull` turns it on."
        try:
            found = _measured(self.name)
        except SomnaError as error:
            return None, error.message
        return found, None if found else f"{self.name} is not downloaded; run `somna model pull`."

    def files(self) -> ModelFiles | None:
        with self._reporting_faults():
            return _measured(self.name) if self.name else None
        return None

    def encoder(self) -> Encoder | None:
        with self._reporting_faults():
            if self.name and (found := find(self.name)):
                from somna.encoder.model import load

                return load(found)
        return None

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except SomnaError as error:
            self.report(f"{error.message} Going on with words alone.")


def _measured(name: str) -> ModelFiles | None:
    """A model that Somna does not know is loaded, to measure its profile."""
    if (found := find(name)) is None or found.profile.dimensions:
        return found
    from somna.encoder.model import load

    return load(found).files
