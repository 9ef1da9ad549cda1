"""The user's own tables of synonyms: one file beside each store's settings."""

from functools import lru_cache
from pathlib import Path

from somna.api.limits import SYNONYMS_BYTES
from somna.errors import SomnaError
from somna.store.location import SYNONYMS
from somna.text.decoding import decode
from somna.text.thesaurus import Table, built_in
from somna.workspace import Workspace


def files(ws: Workspace) -> dict[str, Path]:
    return {"project": ws.project.folder / SYNONYMS, "user": ws.home / SYNONYMS}


def own_tables(ws: Workspace) -> dict[str, Table]:
    found = {}
    for scope, file in files(ws).items():
        try:
            if file.stat().st_size > SYNONYMS_BYTES or not file.is_file():
                most = f"{SYNONYMS_BYTES >> 20} MiB"
                raise SomnaError("too_large", f"{file} is not a file of at most {most}.")
            found[scope] = _table(file.read_bytes(), str(file))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except SomnaError as error:
            ws.notice(f"{error.message} Going on without it.")
    return found


def all_tables(ws: Workspace) -> list[Table]:
    return [*own_tables(ws).values(), *built_in()]


@lru_cache(maxsize=8)
def _table(content: bytes, source: str) -> Table:
    return Table(decode(content, source).replace("\r", "\n"), "yours")
