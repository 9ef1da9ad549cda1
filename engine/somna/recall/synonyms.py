"""The user's own tables of synonyms: one file beside each store's settings."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from somna.api.limits import SYNONYMS_BYTES
from somna.code.listing import stamp
from somna.errors import SomnaError
from somna.store.location import SYNONYMS
from somna.store.synonym_index import IndexedTable
from somna.text.decoding import decode
from somna.text.thesaurus import Table, built_in
from somna.workspace import Workspace

LARGEST_UNINDEXED = 8 << 10


def files(ws: Workspace) -> dict[str, Path]:
    return {"project": ws.project.folder / SYNONYMS, "user": ws.home / SYNONYMS}


def own_tables(ws: Workspace) -> dict[str, Table]:
    found = {}
    for scope, file in files(ws).items():
        try:
            if (info := file.stat()).st_size > SYNONYMS_BYTES or not file.is_file():
                most = f"{SYNONYMS_BYTES >> 20} MiB"
                raise SomnaError("too_large", f"{file} is not a file of at most {most}.")
            found[scope] = _indexed(file, info) or _table(_read(file))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except SomnaError as error:
            ws.notice(f"{error.message} Going on without it.")
    return found


def all_tables(ws: Workspace) -> list[Table]:
    return [*own_tables(ws).values(), *built_in()]


def _indexed(file: Path, info: os.stat_result) -> Table | None:
    """`None` for a small file, or if the index cannot be kept or is busy."""
    if info.st_size > LARGEST_UNINDEXED and os.access(file.parent, os.W_OK):
        with suppress(SomnaError):
            return IndexedTable(file, stamp(info), lambda: _read(file))
    return None


def _read(file: Path) -> str:
    return decode(file.read_bytes(), str(file)).replace("\r", "\n")


@lru_cache(maxsize=8)
def _table(text: str) -> Table:
    return Table(text, "yours")
