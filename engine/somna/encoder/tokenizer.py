"""Load a model's tokenizer. That is the slowest step of a start, so it runs on another core."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from threading import Thread
from typing import Any, TypeVar

from somna.encoder.files import ModelFiles

T = TypeVar("T")


@lru_cache(maxsize=2)
def begin_loading(model: ModelFiles) -> Callable[[], Any]:
    """Call the result to wait for the tokenizer."""

    def load() -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(model.tokenizer))
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()

    return in_background(load)


def in_background(work: Callable[[], T]) -> Callable[[], T]:
    """Start some work on a thread, and return a function that waits for its result."""
    outcome: list[T] = []

    def run() -> None:
        with suppress(Exception):  # The caller then meets the error itself.
            outcome.append(work())

    def wait() -> T:
        thread.join()
        return outcome[0] if outcome else work()

    (thread := Thread(target=run)).start()
    return wait
