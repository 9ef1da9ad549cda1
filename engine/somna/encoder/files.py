"""Find an encoder's files on disk. Nothing here touches the network or imports a runtime."""

import os
import re
from functools import lru_cache
from pathlib import Path

import msgspec

from somna.errors import SomnaError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NO_MODEL = "none"
TOKENIZER = "tokenizer.json"
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

_DEFAULT_HASHES = (
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)


class ModelFiles(msgspec.Struct, frozen=True):
    name: str
    graph: Path
    tokenizer: Path
    fingerprint: str  # Of the files' content. Vectors are stored under it, so models never mix.

    @property
    def english_only(self) -> bool:
        return self.fingerprint == _fingerprint(_DEFAULT_HASHES)


def is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)) and not os.path.isdir(name)


def find(name: str) -> ModelFiles | None:
    """Locate a model by hub name or folder; `None` for a hub model that is not downloaded."""
    folder = _snapshot(name) if is_hub_name(name) else Path(name).expanduser()
    graph = next((folder / file for file in GRAPHS if (folder / file).is_file()), None)
    tokenizer = folder / TOKENIZER
    if graph is None or not tokenizer.is_file():
        if is_hub_name(name):
            return None
        message = f"The model folder {name} must hold {TOKENIZER} and one of {', '.join(GRAPHS)}."
        raise SomnaError("model_unavailable", message)
    hashes = (_hash(graph), _hash(tokenizer))
    if name == DEFAULT_MODEL and hashes != _DEFAULT_HASHES:
        message = f"The files of {name} are damaged. `somna model pull` downloads them again."
        raise SomnaError("model_unavailable", message)
    return ModelFiles(name, graph, tokenizer, _fingerprint(hashes))


def hub_cache() -> Path:
    """Hugging Face's own rule, repeated because importing its client is slow."""
    env = os.environ.get
    home = env("HF_HOME") or os.path.join(env("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = env("HF_HUB_CACHE") or env("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    return Path(os.path.expandvars(os.path.expanduser(cache)))


def _snapshot(name: str) -> Path:
    repository = hub_cache() / f"models--{name.replace('/', '--')}"
    main = repository / "refs" / "main"
    pinned = name == DEFAULT_MODEL or not main.is_file()
    return repository / "snapshots" / (DEFAULT_REVISION if pinned else main.read_text().strip())


def _fingerprint(hashes: tuple[str, str]) -> str:
    return "".join(digest[:8] for digest in hashes)


def _hash(file: Path) -> str:
    stat = file.stat()
    return _hash_version(file, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=8)
def _hash_version(file: Path, size: int, modified: int) -> str:
    import hashlib

    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
