"""Every host's reader, on damaged copies of the sessions that its own tests write."""

import inspect
import json
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz.fuzzing import SCALARS, awkward, damaged, fuzz, reshaped
from somna.transcripts import hosts
from transcripts import test_claude, test_databases, test_files
from transcripts.conftest import disk
from transcripts.test_files import rollout

__all__ = ["disk", "rollout"]

WRITERS = [
    test_claude.test_every_kind_comes_back_with_its_time,
    test_files.test_codex_with_calls_and_outputs,
    test_files.test_codex_with_items_gives_each_command_once_also_when_compressed,
    test_files.test_gemini_is_replayed,
    test_files.test_cursor,
    test_files.test_copilot,
    test_files.test_pi_follows_the_branch_in_use,
    test_files.test_dsh_reads_on_through_frames_of_its_highest_version,
    test_databases.test_opencode_1_is_read_and_left_as_it_was,
    test_databases.test_opencode_2,
    test_databases.test_zcode,
    test_databases.test_cursors_editor,
]


def damage_lines(draw, path):
    lines = path.read_bytes().split(b"\n")
    for _ in range(3):
        at = draw(awkward(range(len(lines))))
        try:
            lines[at] = json.dumps(draw(reshaped(json.loads(lines[at])))).encode()
        except (ValueError, RecursionError):
            lines[at] = draw(damaged(lines[at]))
    path.write_bytes(b"\n".join(lines))


def damage_cells(draw, path):
    with closing(sqlite3.connect(path)) as db, db:
        cells = [
            (table, column, *row)
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            for (column,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])
            for row in db.execute(f'SELECT rowid, "{column}" FROM {table}')
        ]
        for table, column, row, value in draw(st.lists(awkward(cells), min_size=2, max_size=4)):
            try:
                new = json.dumps(draw(reshaped(json.loads(value))))
            except (ValueError, TypeError):
                new = draw(SCALARS | st.binary(max_size=3))
            with suppress(OverflowError, UnicodeEncodeError, sqlite3.IntegrityError):
                db.execute(f'UPDATE {table} SET "{column}" = ? WHERE rowid = ?', [new, row])


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__[5:25])
def test_a_damaged_session_gives_entries_that_can_be_stored(disk, request, writer):
    names = inspect.signature(writer).parameters
    writer(**{name: name == "is_central" or request.getfixturevalue(name) for name in names})
    path = disk.logs()[0].path
    sound = path.read_bytes()

    @fuzz(8)
    @given(st.data())
    def check(data):
        path.write_bytes(sound)
        (damage_cells if sound.startswith(b"SQLite") else damage_lines)(data.draw, path)
        disk.folders.clear()
        for log in filter(None, [*disk.logs(), hosts.log_at(path, "a")]):
            batches = list(hosts.read(log, None))
            batches += hosts.read(log, batches[-1].cursor) if batches else ()
            for entry in (entry for batch in batches for entry in batch.entries):
                assert isinstance(entry.text + entry.output, str)
                assert entry.at is None or abs(entry.at) < 2**63
                (entry.text + entry.output).encode()

    check()
