"""All that depends on which model is the encoder.

Models spread their cosines differently, so no cosine leaves this package. Each is turned into a
*likeness*, on a scale where unrelated sentences have `UNRELATED` and rewordings `REWORDED`.
Every threshold in Somna is stated on that scale.
"""

from typing import Any, Literal

import msgspec

UNRELATED, REWORDED = 0.07, 0.61
# A model is calibrated by its mean cosine across these pairs, and its mean cosine within them.
# `OFF_TOPIC` measures how alike it finds texts that have nothing to do with software.
OFF_TOPIC = ("How do I prune roses?", "Who won the chess tournament?", "a recipe for lentil soup")
PROBES = (
    ("Uploads are retried three times.", "A failed upload gets three more attempts."),
    ("The build needs a C compiler.", "You cannot compile the project without gcc or clang."),
    ("Passwords are hashed with a salt.", "We never store a user's password as plain text."),
    ("Logs are deleted after a week.", "Log files are kept for seven days."),
    ("The tests run against a real database.", "Our test suite does not mock PostgreSQL."),
    ("Prices are stored in cents.", "Money amounts are integers in the smallest unit."),
)


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """For a model that Somna does not know, it is read from its files and measured on loading."""

    revision: str | None = None  # On the hub.
    pins: tuple[tuple[str, str], ...] = ()  # The files to download, each with its SHA-256.
    pooling: Literal["mean", "first"] = "mean"
    question_prefix: str = ""
    passage_prefix: str = ""
    english_only: bool = False
    dimensions: int = 0
    calibration: tuple[float, float] = (UNRELATED, REWORDED)  # Its two means on `PROBES`.
    off_topic: float = 0.0  # The mean likeness between those and `OFF_TOPIC`.
    vector_key: str | None = None

    def likeness(self, cosine: Any) -> Any:
        """Of one cosine, or of an array of them."""
        unrelated, reworded = self.calibration
        gain = (REWORDED - UNRELATED) / (reworded - unrelated)
        return cosine * gain + (UNRELATED - unrelated * gain)

    def cosine(self, likeness: float) -> float:
        return float((likeness - self.likeness(0)) / (self.likeness(1) - self.likeness(0)))


DEFAULT_MODEL = "ibm-granite/granite-embedding-small-english-r2"
MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
FORMER_MODEL = "Xenova/all-MiniLM-L6-v2"  # The first release's default.
ALIASES = {"default": DEFAULT_MODEL, "multilingual": MULTILINGUAL_MODEL}
KNOWN = {
    DEFAULT_MODEL: Profile(
        revision="2ab6fa8ea2d674564defd37171ae19079b864b33",
        pins=(
            (
                "model.safetensors",
                "dcbfaf2ee50d358763cbc0c08e5b045ecbf6aeb02dc0e86ffb910029bf9ebb5f",
            ),
            ("tokenizer.json", "6c8aaa9a542084f2457eab775d4eeb51f92a70c0fd9de28d5edb0ddec3c08d30"),
            ("config.json", "154518e6452854eb11123ce433d165f2773437aa0f36935d2204249b2c327198"),
        ),
        pooling="first",
        english_only=True,
        dimensions=384,
        calibration=(0.757, 0.903),
        off_topic=-0.14,
    ),
    MULTILINGUAL_MODEL: Profile(
        revision="d0638e6c9b1f30388df3fd3187951b547c422883",
        pins=(
            (
                "model.safetensors",
                "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
            ),
            ("tokenizer.json", "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f"),
            ("config.json", "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc"),
        ),
        pooling="first",
        dimensions=384,
        calibration=(0.72, 0.881),
        off_topic=-0.02,
    ),
    FORMER_MODEL: Profile(
        revision="751bff37182d3f1213fa05d7196b954e230abad9",
        pins=(
            (
                "onnx/model_quantized.onnx",
                "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            ),
            ("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
        ),
        english_only=True,
        dimensions=384,
        off_topic=0.03,
        # Its stored vectors stay in use whatever the recipe, so that an upgrade encodes nothing.
        vector_key="afdb6f1ada0e7993",
    ),
}
