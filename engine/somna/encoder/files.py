"""Find an encoder's files on disk. Nothing here touches the network or imports a runtime."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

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


def graphs_of(name: str) -> tuple[str, ...]:
    """The files that may hold a model's graph, the best first."""
    return GRAPHS[:1] if name == DEFAULT_MODEL else GRAPHS


def find(name: str) -> ModelFiles | None:
    """Locate a model by hub name or folder; `None` for a hub model that is not downloaded."""
    try:
        return _find(name)
    except OSError as error:
        raise fault(name, f"cannot be read ({error.strerror})") from error


def fault(name: str, state: str) -> SomnaError:
    """What is wrong with a model that is here, and the way back."""
    remedy = (
        "`somna model pull` downloads it again."
        if is_hub_name(name)
        else "Put sound files there and run `somna model pull`, or go back to the default with "
        f"`somna model pull {DEFAULT_MODEL}`."
    )
    return SomnaError("model_unavailable", f"The model {name} {state}. {remedy}")


def cache_folder(name: str) -> Path:
    return hub_cache() / f"models--{name.replace('/', '--')}"


def hub_cache() -> Path:
    """Hugging Face's own rule, repeated because importing its client is slow."""
    env = os.environ.get
    home = env("HF_HOME") or os.path.join(env("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = env("HF_HUB_CACHE") or env("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    return Path(os.path.expandvars(os.path.expanduser(cache)))


def _find(name: str) -> ModelFiles | None:
    folder = _snapshot(name) if is_hub_name(name) else Path(os.path.expanduser(name))
    graph = next((folder / file for file in graphs_of(name) if (folder / file).is_file()), None)
    tokenizer = folder / TOKENIZER
    if graph is None and is_hub_name(name) and not tokenizer.is_file():
        return None
    if graph is None:
        raise fault(name, f"lacks its ONNX file ({' or '.join(graphs_of(name))})")
    if not tokenizer.is_file():
        raise fault(name, f"lacks its {TOKENIZER}")
    hashes = (_hash(graph), _hash(tokenizer))
    for file, digest, known in zip((graph, tokenizer), hashes, _DEFAULT_HASHES, strict=True):
        if digest != known and (name == DEFAULT_MODEL or not _is_whole(file, digest)):
            raise fault(name, f"has a damaged {file.name}")
    return ModelFiles(name, graph, tokenizer, _fingerprint(hashes))


def _snapshot(name: str) -> Path:
    main, revision = cache_folder(name) / "refs" / "main", DEFAULT_REVISION
    if name != DEFAULT_MODEL and main.is_file():
        revision = main.read_text("ascii", "replace").strip()
    return cache_folder(name) / "snapshots" / revision


@lru_cache(maxsize=8)
def _is_whole(file: Path, digest: str) -> bool:
    """Most damage shows without a runtime. `digest` ties the cached answer to the content."""
    return _is_whole_json(file) if file.name == TOKENIZER else _is_whole_protobuf(file)


def _is_whole_protobuf(file: Path) -> bool:
    """Whether its outermost fields end where it does. Those of ONNX are numbers or have a size."""
    size = file.stat().st_size
    with file.open("rb") as stream:
        while stream.tell() < size:
            key, value = _varint(stream), _varint(stream)
            if key is None or value is None or key < 8 or key & 7 not in (0, 2):
                return False
            if key & 7 == 2:
                stream.seek(min(value, size), os.SEEK_CUR)
        return stream.tell() == size > 0


def _varint(stream: BinaryIO) -> int | None:
    value = 0
    for shift in range(0, 70, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 127) << shift
        if byte[0] < 128:
            return value
    return None


def _is_whole_json(file: Path) -> bool:
    try:
        msgspec.json.decode(file.read_bytes(), type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True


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
