"""Find an encoder's files on disk. Nothing here touches the network or imports a runtime."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec

from somna.encoder import passages
from somna.encoder.profiles import KNOWN, Profile
from somna.errors import SomnaError

T = TypeVar("T")

NO_MODEL = "none"
TOKENIZER = "tokenizer.json"
GRAPH, WEIGHTS = "model.onnx", "model.data"  # What `convert.py` writes.
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", GRAPH)
SAFETENSORS, CONFIG = "model.safetensors", "config.json"
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
MANIFEST = "somna.json"
CONVERTER = 1  # Raise it with any change to the graph that `convert.py` writes.


class Manifest(msgspec.Struct):
    """What a converted model was made from, and the hash of each of its files."""

    source: str
    hashes: dict[str, str]


class _Pooling(msgspec.Struct):
    pooling_mode_cls_token: bool = False


class _Prompts(msgspec.Struct):
    prompts: dict[str, str] = {}


class ModelFiles(msgspec.Struct, frozen=True):
    name: str
    graph: Path
    tokenizer: Path
    hashes: tuple[str, ...]
    profile: Profile
    modified: int  # So that a model that was mended is loaded anew.

    @property
    def vector_key(self) -> str:
        """What its vectors are stored under, so that those of two models or recipes never mix."""
        content = "".join(digest[:8] for digest in self.hashes)
        return self.profile.vector_key or f"{content}.{passages.RECIPE}"


def is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)) and not os.path.isdir(name)


def find(name: str) -> ModelFiles | None:
    """Locate a model by hub name or folder; `None` for a hub model that is not downloaded."""
    try:
        return _find(name)
    except OSError as error:
        raise fault(name, f"cannot be read ({error.strerror})") from error


def fault(name: str, state: str) -> SomnaError:
    """The error for a broken model, which says how to mend it."""
    remedy = (
        "`somna model pull` downloads it again."
        if is_hub_name(name)
        else "Put sound files there and run `somna model pull`, or go back to the default with "
        "`somna model pull default`."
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


def snapshot(name: str) -> Path:
    """Where the hub's client puts a model's files."""
    main, revision = cache_folder(name) / "refs" / "main", KNOWN.get(name, Profile()).revision
    if revision is None and main.is_file():
        revision = main.read_text("ascii", "replace").strip()
    return cache_folder(name) / "snapshots" / (revision or "main")


def converted(name: str) -> Path:
    """Where a model goes that the hub has only as safetensors."""
    return cache_folder(name) / "somna" / f"{snapshot(name).name}-{CONVERTER}"


def is_here(name: str) -> bool:
    """Whether a hub model has been made ready, sound or not. It reads no file."""
    has_graph = any(os.path.lexists(snapshot(name) / graph) for graph in graphs_of(name))
    return has_graph or os.path.isdir(converted(name))


def require_hashes(name: str, folder: Path, hashes: Iterable[tuple[str, str]]) -> None:
    for file, digest in hashes:
        if not (folder / file).is_file():
            raise fault(name, f"lacks its {file}")
        if hash_of(folder / file) != digest:
            raise fault(name, f"has a damaged {file}")


def hash_of(file: Path) -> str:
    stat = file.stat()
    return _hash_version(file, stat.st_size, stat.st_mtime_ns)


def graphs_of(name: str) -> list[str]:
    return [graph for graph in GRAPHS if name not in KNOWN or graph in dict(KNOWN[name].pins)]


def _find(name: str) -> ModelFiles | None:
    if is_hub_name(name):
        if not is_here(name):
            return None
        is_converted = converted(name).is_dir()
        folder = converted(name) if is_converted else snapshot(name)
    else:
        folder = Path(os.path.expanduser(name))
        is_converted = (folder / MANIFEST).exists()
    profile = KNOWN.get(name)
    if is_converted:
        manifest = _read(name, folder / MANIFEST, Manifest)
        require_hashes(name, folder, manifest.hashes.items())
        profile = KNOWN.get(manifest.source)
    elif profile:
        require_hashes(name, folder, profile.pins)
    graph = next((folder / file for file in GRAPHS if (folder / file).is_file()), None)
    tokenizer = folder / TOKENIZER
    if graph is None:
        raise fault(name, f"lacks its ONNX file ({' or '.join(GRAPHS)})")
    if not tokenizer.is_file():
        raise fault(name, f"lacks its {TOKENIZER}")
    hashes = (hash_of(graph), hash_of(tokenizer))
    copied = (known for known in KNOWN.values() if tuple(dict(known.pins).values()) == hashes)
    profile = profile or next(copied, None) or _stated(name, folder)
    return ModelFiles(name, graph, tokenizer, hashes, profile, graph.stat().st_mtime_ns)


def _stated(name: str, folder: Path) -> Profile:
    """The pooling and prefixes from a model's sentence-transformers files, if it has any."""
    prefixes = _read(name, folder / PROMPTS, _Prompts).prompts
    is_first = _read(name, folder / POOLING, _Pooling).pooling_mode_cls_token
    return Profile(
        pooling="first" if is_first else "mean",
        question_prefix=prefixes.get("query", ""),
        passage_prefix=prefixes.get("document") or prefixes.get("passage", ""),
    )


def _read(name: str, file: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(file.read_bytes() if file.is_file() else b"{}", type=kind)
    except (ValueError, RecursionError) as error:
        raise fault(name, f"has a damaged or missing {file.name}") from error


@lru_cache(maxsize=16)
def _hash_version(file: Path, size: int, modified: int) -> str:
    import hashlib

    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
