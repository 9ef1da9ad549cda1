"""Which encoder an operation uses. A broken one costs a notice, and recall goes on by words."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from somna.encoder.files import NO_MODEL, ModelFiles, find, is_here
from somna.encoder.profiles import ALIASES, DEFAULT_MODEL, FORMER_MODEL, KNOWN, Profile
from somna.encoder.tokenizer import begin_loading
from somna.errors import SomnaError

if TYPE_CHECKING:
    from somna.encoder.model import Encoder

SWITCH = "A better encoder is now the default. `somna model pull` downloads it and switches to it."


class Choice(NamedTuple):
    override: str | None  # From `SOMNA_MODEL`, or the library's caller.
    setting: str | None
    report: Callable[[str], None]
    last_used: Callable[[], str | None]  # The key of the store's newest vector.

    @property
    def wanted(self) -> str | None:
        return full_name(self.override or self.setting or DEFAULT_MODEL)

    @property
    def name(self) -> str | None:
        return FORMER_MODEL if self.awaits_switch else self.wanted

    @property
    def awaits_switch(self) -> bool:
        """After an upgrade the former default stays in use, until `model pull` replaces it."""
        if self.override or self.setting or not is_here(FORMER_MODEL):
            return False
        return not is_here(DEFAULT_MODEL) or self.last_used() == KNOWN[FORMER_MODEL].vector_key

    def status(self) -> tuple[ModelFiles | None, str | None]:
        """The encoder's files, and a note on why there are none or on what would be better."""
        if self.name is None:
            if self.override:
                return None, "SOMNA_MODEL turns the encoder off."
            return None, "The settings turn the encoder off; `somna model pull` turns it on."
        try:
            found = _measured(self.name)
        except SomnaError as error:
            return None, error.message
        if found is None:
            return None, f"{self.name} is not downloaded; run `somna model pull`."
        return found, SWITCH if self.awaits_switch else None

    def files(self) -> ModelFiles | None:
        with self._reporting_faults():
            return _measured(self.name) if self.name else None
        return None

    def stored(self) -> tuple[str, Profile] | None:
        """The key and profile of the store's vectors, if that takes no reading of the model."""
        key, profile = self.last_used(), KNOWN.get(self.name or "")
        is_former = key == KNOWN[FORMER_MODEL].vector_key
        return (
            (key, profile) if key and profile and is_former == (self.name == FORMER_MODEL) else None
        )

    def encoder(self) -> Encoder | None:
        with self._reporting_faults():
            if self.name and (found := find(self.name)):
                begin_loading(found)  # While the runtime is imported.
                from somna.encoder.model import load

                return load(found)
        return None

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except SomnaError as error:
            self.report(f"{error.message} Going on with words alone.")


def full_name(name: str) -> str | None:
    return None if name.lower() == NO_MODEL else ALIASES.get(name.lower(), name)


def _measured(name: str) -> ModelFiles | None:
    """A model that Somna does not know is loaded, to measure its profile."""
    if (found := find(name)) is None or found.profile.dimensions:
        return found
    from somna.encoder.model import load

    return load(found).files
