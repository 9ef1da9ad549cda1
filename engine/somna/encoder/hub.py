"""The process that `download.py` starts to run the hub's client. It reports on stdout."""

import os
import re
import sys
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ["HF_HUB_DISABLE_XET"] = "1"  # That transport reports too seldom to show a stall.

from functools import partial
from pathlib import Path
from urllib.request import getproxies

import msgspec
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError
from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

from somna.encoder import files
from somna.encoder.download import Report
from somna.encoder.profiles import KNOWN, Profile

CHUNK_BYTES = 16 << 10  # The client reports every 10 MB, so a slow line would seem to have stalled.


class _Reporter(tqdm):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "disable": True})  # type: ignore[no-untyped-call]

    def update(self, n: float | None = 1) -> None:
        self.n += n or 0
        _tell(Report(int(self.n), int(self.total or self.n)))

    def update_transfer(self, n: float | None = 1) -> None:
        """Having this method tells the client not to open a second bar."""


def _fetch(name: str, *, again: bool) -> None:
    profile = KNOWN.get(name, Profile())
    is_offered = partial(_is_offered, name, revision=profile.revision)
    weights = next(
        filter(is_offered, dict(profile.pins) or (*files.GRAPHS, files.SAFETENSORS)), None
    )
    if weights is None:
        raise LookupError(f"it has neither {files.SAFETENSORS} nor an ONNX file")
    extras = filter(is_offered, (files.CONFIG, files.POOLING, files.PROMPTS))
    for file in dict(profile.pins) or (*extras, files.TOKENIZER, weights):
        path = hf_hub_download(
            name,
            file,
            revision=profile.revision,
            cache_dir=files.hub_cache(),
            force_download=again,
            tqdm_class=_Reporter,
        )
        _tell(Report())
        if (file, weights) == (files.CONFIG, files.SAFETENSORS) and not profile.pins:
            from somna.encoder.convert import read_config

            read_config(Path(path))  # To refuse before the large download.


def _is_offered(name: str, file: str, revision: str | None) -> bool:
    """Ask once. With no network this fails at once, where a download would keep retrying."""
    try:
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision))
    except HfHubHTTPError as error:  # A mirror's 404 lacks the header that the client goes by.
        if isinstance(error, RepositoryNotFoundError) or error.response.status_code != 404:
            raise
        return False
    finally:
        _tell(Report())
    return True


def _cause(error: Exception) -> str:
    if isinstance(error, RepositoryNotFoundError):
        return "the hub has no such model, or it is private"
    said = re.sub(r"^\[\w+ -?\d+\] ", "", str(error).strip().partition("\n")[0]).rstrip(".")
    if said.startswith("Unknown scheme for proxy"):
        return "the proxy's address must begin with http://, https://, socks5:// or socks5h://"
    if type(error).__name__ == "ConnectError":
        has_proxy = getproxies().keys() & {"all", "http", "https"}
        return f"the hub {'or the proxy ' if has_proxy else ''}is out of reach ({said})"
    return said.encode(errors="replace").decode() or type(error).__name__


def _tell(report: Report) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(report) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    constants.DOWNLOAD_CHUNK_SIZE = CHUNK_BYTES
    _tell(Report())
    try:
        _fetch(sys.argv[1], again="again" in sys.argv[2:])
    except Exception as error:  # The client lets its HTTP library's errors through.
        _tell(Report(failure=_cause(error)))
