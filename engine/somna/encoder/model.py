"""Run the encoder. Importing this module loads numpy and ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache

# ONNX Runtime's official builds report usage to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from msgspec.structs import replace

from somna.encoder.comparing import Vectors
from somna.encoder.files import WEIGHTS, ModelFiles, fault
from somna.encoder.passages import MOST_TOKENS
from somna.encoder.profiles import OFF_TOPIC, PROBES, Profile
from somna.encoder.tokenizer import begin_loading
from somna.text.chunks import chunks

_MOST_WORKERS = 8
_ERRORS_ONLY = 3


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts are short: one to a core beats sharing each out.
        options.log_severity_level = _ERRORS_ONLY
        if files.graph.with_name(WEIGHTS).exists():  # `convert.py` has fused its operators.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        tokenizer, file = begin_loading(files), files.graph
        try:
            providers = ["CPUExecutionProvider"]
            self._session = onnxruntime.InferenceSession(str(file), options, providers=providers)
            file = files.tokenizer
            self._tokenizer = tokenizer()
            file = files.graph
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
        profile = replace(self.files.profile, dimensions=first.shape[1], calibration=means)
        far = np.array([*map(self.encode_question, OFF_TOPIC)]) @ np.concatenate([first, second]).T
        return replace(profile, off_topic=float(profile.likeness(far.mean())))

    def encode_question(self, *wordings: str) -> Vectors:
        """Of several wordings, the mean."""
        prefix = self.files.profile.question_prefix
        return _unit(np.sum([self._run(prefix + text) for text in wordings], axis=0))

    def encode_passage(self, text: str) -> bytes:
        """One unit vector for each chunk of a text, as little-endian float32."""
        prefix = self.files.profile.passage_prefix
        return b"".join(self._run(prefix + chunk).astype("<f4").tobytes() for chunk in chunks(text))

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
        spaced = f" {word}"  # Some vocabularies hold a word together with the space before it.
        return (
            word.isascii()
            and len(self._tokenizer.encode(spaced, add_special_tokens=False).ids) == 1
        )

    def _run(self, text: str) -> Vectors:
        *start, end = self._tokenizer.encode(text).ids
        ids = np.array([[*start[: MOST_TOKENS - 1], end]], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self.files.profile.pooling == "first" else output.sum(axis=0)
        return _unit(output)


def _unit(vector: Vectors) -> Vectors:
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


@lru_cache(maxsize=2)
def load(files: ModelFiles) -> Encoder:
    """One encoder serves every store and thread of a process."""
    return Encoder(files)
