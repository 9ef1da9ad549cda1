"""Find an encoder's files on disk. Nothing here touches the network or imports a runtime."""

import os
import re
from functools import lru_cache
from pathlib import Path

import msgspec

from somna.encoder import passages
from somna.encoder.profiles import DEFAULT_MODEL, KNOWN, Profile
from somna.errors import SomnaError

NO_MODEL = "none"
TOKENIZER = "tokenizer.json"
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class ModelFiles(msgspec.Struct, frozen=True):
    name: str
    graph: Path
    tokenizer: Path
    hashes: tuple[str, ...]
    profile: Profile

    @property
    def vector_key(self) -> str:
        """What its vectors are stored under, so that those of two models or recipes never mix."""
        recipe = f".{passages.RECIPE}" if passages.RECIPE > 1 else ""  # The first had no mark.
        return "".join(digest[:8] for digest in self.hashes) + recipe


def is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)) and not os.path.isdir(name)


def graphs_of(name: str) -> tuple[str, ...]:
    """The files that may hold a model's graph, the best first."""
    return GRAPHS[:1] if name in KNOWN else GRAPHS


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
    profile = KNOWN.get(name) or next((p for p in KNOWN.values() if p.hashes == hashes), Profile())
    for file, digest in zip((graph, tokenizer), hashes, strict=True):
        if name in KNOWN and digest not in profile.hashes:
            raise fault(name, f"has a damaged {file.name}")
    return ModelFiles(name, graph, tokenizer, hashes, profile)


def _snapshot(name: str) -> Path:
    main, revision = cache_folder(name) / "refs" / "main", KNOWN.get(name, Profile()).revision
    if revision is None and main.is_file():
        revision = main.read_text("ascii", "replace").strip()
    return cache_folder(name) / "snapshots" / (revision or "main")


def _hash(file: Path) -> str:
    stat = file.stat()
    return _hash_version(file, stat.st_size, stat.st_mtime_ns)


@lru_cache(maxsize=8)
def _hash_version(file: Path, size: int, modified: int) -> str:
    import hashlib

    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
