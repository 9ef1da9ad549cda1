"""Download an encoder into the Hugging Face cache. This is the engine's only use of a network."""

import os
from collections.abc import Callable
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError
from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

from somna.encoder import files
from somna.errors import SomnaError

PATIENCE_SECONDS = 10


def download(name: str, advance: Callable[[int, int], None], *, again: bool) -> None:
    """Fetch a model's graph and tokenizer; with `again`, even if the cache has them."""
    revision = files.DEFAULT_REVISION if name == files.DEFAULT_MODEL else None

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            advance(int(self.n), int(self.total or self.n))

        def update_transfer(self, n: float | None = 1) -> None:
            """Having this method tells the client not to open a second bar."""

    try:
        graph = next((file for file in files.GRAPHS if _is_offered(name, file, revision)), None)
        if graph is None:
            message = f"{name} has no ONNX file ({', '.join(files.GRAPHS)}). Name one that has."
            raise SomnaError("model_unavailable", message)
        for file in (graph, files.TOKENIZER):
            hf_hub_download(
                name,
                file,
                revision=revision,
                cache_dir=files.hub_cache(),
                force_download=again,
                tqdm_class=Reporter,
            )
    except SomnaError:
        raise
    except Exception as error:  # The client lets its HTTP library's errors through.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        if isinstance(error, RepositoryNotFoundError):
            cause = "the hub has no such model, or it is private"
        raise SomnaError("model_unavailable", f"Cannot download {name}: {cause}.") from error


def _is_offered(name: str, file: str, revision: str | None) -> bool:
    """Ask once. With no network this fails at once, where a download would keep retrying."""
    try:
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=PATIENCE_SECONDS)
    except RemoteEntryNotFoundError:
        return False
    return True
