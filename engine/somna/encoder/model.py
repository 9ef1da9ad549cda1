"""Run the encoder. Importing this module loads numpy and ONNX Runtime."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from threading import Thread

# ONNX Runtime's official builds report usage to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from msgspec.structs import replace
from tokenizers import Tokenizer

from somna.encoder.comparing import Vectors
from somna.encoder.files import ModelFiles, fault
from somna.encoder.passages import CHUNK_OVERLAP, CHUNK_TOKENS
from somna.encoder.profiles import PROBES, Profile

_MOST_WORKERS = 8
_ERRORS_ONLY = 3


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts are short: one to a core beats sharing each out.
        options.log_severity_level = _ERRORS_ONLY
        file = files.tokenizer
        try:
            tokenizer = Tokenizer.from_file(str(files.tokenizer))
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            file, providers = files.graph, ["CPUExecutionProvider"]
            self._session = onnxruntime.InferenceSession(str(file), options, providers=providers)
            self._inputs = [node.name for node in self._session.get_inputs()]
            if not files.profile.dimensions:
                self.files = replace(files, profile=self.measure())
        except Exception as error:  # Both libraries raise bare exceptions from native code.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise fault(files.name, f"has a {file.name} that does not load ({cause})") from error

    def measure(self) -> Profile:
        """The profile, with the width and calibration that the model shows on the probes."""
        first, second = (
            np.array([*map(self.encode_question, s)]) for s in zip(*PROBES, strict=True)
        )
        cosines, is_pair = first @ second.T, np.eye(len(PROBES), dtype=bool)
        means = float(cosines[~is_pair].mean()), float(cosines[is_pair].mean())
        if not means[0] < means[1]:
            raise ValueError("it does not tell unrelated sentences from reworded ones")
        return replace(self.files.profile, dimensions=first.shape[1], calibration=means)

    def encode_question(self, text: str) -> Vectors:
        return self._run(*self._weighted(text, {}))

    def begin_question(self, text: str, emphasis: Mapping[str, float]) -> Callable[[], Vectors]:
        """Encode on another core, while the caller looks up the words. Call the result to wait."""
        outcome: list[Vectors] = []

        def encode() -> None:
            with suppress(Exception):  # The caller then meets the error itself.
                outcome.append(self._run(*prepared))

        def wait() -> Vectors:
            thread.join()
            return outcome[0] if outcome else self._run(*prepared)

        prepared = self._weighted(text, emphasis)
        (thread := Thread(target=encode)).start()
        return wait

    def encode_passage(self, text: str) -> bytes:
        """One unit vector for each chunk of a text, as little-endian float32."""
        chunks = self._chunks(self.files.profile.passage_prefix + text)
        return b"".join(self._run(chunk).astype("<f4").tobytes() for chunk in chunks)

    def encode_passages(
        self, texts: Sequence[str], advance: Callable[[int, int], None]
    ) -> list[bytes]:
        """Encode on all cores, but never as a batch: padding changes a quantised model's output."""
        if len(texts) < 2:
            return [self.encode_passage(text) for text in texts]
        from concurrent.futures import ThreadPoolExecutor

        encoded = []
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS))
        try:
            for data in pool.map(self.encode_passage, texts):
                encoded.append(data)
                advance(len(encoded), len(texts))
        finally:
            pool.shutdown(cancel_futures=True)
        return encoded

    def knows(self, word: str) -> bool:
        """Whether a word is whole in the vocabulary, and so is unlikely to be a typo."""
        return word.isascii() and len(self._tokens(word)) == 1

    def _weighted(self, text: str, emphasis: Mapping[str, float]) -> tuple[list[int], Vectors]:
        """`emphasis` says how much more than the others some of its words count."""
        ids = self._chunks(self.files.profile.question_prefix + text)[0]
        extra = {token: more for word, more in emphasis.items() for token in self._tokens(word)}
        return ids, np.array([1 + extra.get(token, 0) for token in ids], np.float32)

    def _tokens(self, word: str) -> list[int]:
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _chunks(self, text: str) -> list[list[int]]:
        ids = self._tokenizer.encode(text).ids
        if len(ids) <= CHUNK_TOKENS + 2:
            return [ids]
        first, *body, last = ids
        starts = range(0, len(body) - CHUNK_OVERLAP, CHUNK_TOKENS - CHUNK_OVERLAP)
        return [[first, *body[start : start + CHUNK_TOKENS], last] for start in starts]

    def _run(self, token_ids: list[int], weights: Vectors | None = None) -> Vectors:
        ids = np.array([token_ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        if output.ndim == 2 and self.files.profile.pooling == "first":
            output = output[0]
        elif output.ndim == 2:
            output = output.sum(axis=0) if weights is None else weights @ output
        vector: Vectors = output
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


@lru_cache(maxsize=2)
def load(files: ModelFiles) -> Encoder:
    """One encoder serves every store and thread of a process."""
    return Encoder(files)
