"""All that depends on which model is the encoder.

Models spread their cosines differently, so no cosine leaves this package. Each is turned into a
*likeness*, on a scale where unrelated sentences have `UNRELATED` and rewordings `REWORDED`.
Every threshold in Somna is stated on that scale.
"""

from typing import Any, Literal

import msgspec

UNRELATED, REWORDED = 0.07, 0.61
# A model is calibrated by its mean cosine across these pairs, and its mean cosine within them.
PROBES = (
    ("Uploads are retried three times.", "A failed upload gets three more attempts."),
    ("The build needs a C compiler.", "You cannot compile the project without gcc or clang."),
    ("Passwords are hashed with a salt.", "We never store a user's password as plain text."),
    ("Logs are deleted after a week.", "Log files are kept for seven days."),
    ("The tests run against a real database.", "Our test suite does not mock PostgreSQL."),
    ("Prices are stored in cents.", "Money amounts are integers in the smallest unit."),
)


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """The defaults are for a model that Somna does not know. The rest is measured as it loads."""

    revision: str | None = None  # On the hub.
    hashes: tuple[str, ...] = ()  # SHA-256 of the graph and the tokenizer.
    pooling: Literal["mean", "first"] = "mean"
    question_prefix: str = ""
    passage_prefix: str = ""
    english_only: bool = False
    dimensions: int = 0
    calibration: tuple[float, float] = (UNRELATED, REWORDED)  # Its two means on `PROBES`.

    def likeness(self, cosine: Any) -> Any:
        """Of one cosine, or of an array of them."""
        unrelated, reworded = self.calibration
        gain = (REWORDED - UNRELATED) / (reworded - unrelated)
        return cosine * gain + (UNRELATED - unrelated * gain)

    def cosine(self, likeness: float) -> float:
        return float((likeness - self.likeness(0)) / (self.likeness(1) - self.likeness(0)))


DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
KNOWN = {
    DEFAULT_MODEL: Profile(
        revision="751bff37182d3f1213fa05d7196b954e230abad9",
        hashes=(
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        ),
        english_only=True,
        dimensions=384,
    ),
}
