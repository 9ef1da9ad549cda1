"""After an import has read some rule files, they are the only source of their rules."""

from msgspec.structs import replace

from somna.exchange.formats.source import Source
from somna.exchange.importing.matching import Origins, is_born_of_import
from somna.rulefiles.contents import Contents
from somna.store import rule_lines
from somna.store.database import Store
from somna.workspace import Workspace


def take_over(ws: Workspace, source: Source) -> None:
    for store in ws.stores():
        files = {
            file: mark for (scope, file), mark in source.followed.items() if scope == store.scope
        }
        _end_leftovers(ws, store, files)
        contents = Contents(store, ws.project.root)
        for file, checksum in files.items():
            contents.note_followed(file, checksum)
        contents.save()


def _end_leftovers(ws: Workspace, store: Store, files: dict[str, int]) -> None:
    """Rules that were copied before their file was followed, and that it no longer has."""
    rows = (row for row in rule_lines.rows(store.db) if row.file in files and not row.follows)
    if left := [row for row in rows if is_born_of_import(store, row.memory)]:
        origins = Origins(ws.view, store).by_key
        with ws.writing(store) as writers:
            for row in (row for row in left if origins.get(row.rule, [""])[0] == row.memory):
                writers[store].emit(replace(origins[row.rule][1], follows=True), row.memory)
