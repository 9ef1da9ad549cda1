"""Make a downloaded model ready to load. One that came as safetensors is converted, once."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec

from somna.encoder import files
from somna.encoder.profiles import KNOWN, Profile
from somna.errors import SomnaError


def prepare(name: str) -> None:
    source, target = files.snapshot(name), files.converted(name)
    files.require_hashes(name, source, KNOWN.get(name, Profile()).pins)
    if not (source / files.SAFETENSORS).is_file() or any(
        (source / g).is_file() for g in files.graphs_of(name)
    ):
        return
    target.parent.mkdir(exist_ok=True)
    # A process that has the old weights mapped would crash if they were overwritten in place.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (draft := Path(scratch, "new")).mkdir()
        _convert(name, source, draft)
        with suppress(FileNotFoundError):
            target.rename(Path(scratch, "old"))
        with suppress(OSError):  # Another process has just put the same files there.
            draft.rename(target)


def _convert(name: str, source: Path, draft: Path) -> None:
    from somna.encoder.convert import convert

    try:
        convert(source, draft)
    except OSError:
        raise
    except Exception as error:  # safetensors raises its own, and a strange config raises anything.
        raise SomnaError("model_unavailable", f"Cannot convert {name}: {error}.") from error
    for file in (files.TOKENIZER, files.POOLING, files.PROMPTS):
        if (source / file).is_file():
            (draft / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / file, draft / file)
    hashes = {f: files.hash_of(draft / f) for f in (files.GRAPH, files.WEIGHTS, files.TOKENIZER)}
    (draft / files.MANIFEST).write_bytes(msgspec.json.encode(files.Manifest(name, hashes)))
