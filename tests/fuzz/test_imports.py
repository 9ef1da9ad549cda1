"""Every importer, on damaged samples and on generated files."""

import csv
import io
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import (
    FRONT_MATTER,
    KEYS,
    SCALARS,
    VALUES,
    YAML,
    as_bytes,
    awkward,
    damaged,
    fuzz,
    reshaped,
    scratch_brain,
    spliced,
    stored,
)
from somna import SomnaError
from support import ROOT, write

SAMPLES = {
    sample.name: {
        file.relative_to(sample).as_posix().replace("dot-", "."): file.read_bytes()
        for file in sorted(sample.rglob("*"))
        if file.is_file() and file.name != "expected.json"
    }
    for sample in sorted((ROOT / "tests" / "exchange" / "samples").iterdir())
}
SAMPLES["beads"] = {
    "issues.jsonl": b'{"id":"a-1","title":"Pay","status":"open","priority":1,"labels":["x"],'
    b'"issue_type":"task","created_at":"2026-01-01T00:00:00Z","comments":[{"text":"Soon"}]}\n'
    b'{"id":"a-2","title":"Ship","description":"By post.","status":"closed","issue_type":"bug",'
    b'"priority":2,"dependencies":[{"depends_on_id":"a-1","type":"blocks"}]}'
}
SAMPLES["decisions"] = {
    "adr/0001-redis.md": b"# 1. Use Redis\n\nDate: 2025-01-01\n\n## Status\n\n"
    b"Superseded by [2](0002-nats.md)\n\n## Context\n\nWe queue.\n\n## Decision\n\nUse Redis.\n",
    "adr/0002-nats.md": b"---\nstatus: accepted\ndate: 2025-02-01\n---\n# Use NATS\n\n"
    b"| Date | Status |\n|-|-|\n| 2025-02-01 | Accepted |\n\n## Decision\n\nUse NATS.\n",
}
SAMPLES["codex"] = {
    "memories/MEMORY.md": b"# Task Group: Shop\n\nscope: carts\napplies_to: cwd=any\n\n"
    b"## User preferences\n\n- Use tabs. [Task 1]\n\n## Reusable knowledge\n\n- Use cents.\n",
    "memories/memory_summary.md": b"## User Profile\n\nWrites Go.\n\n## General Tips\n\n- Ask.\n",
}
TEXTS = st.sampled_from(["a", "b", "The queue is Redis", "The queue is NATS", "See [[a]]"])
RECORDS = st.lists(
    st.builds(
        lambda text, key, said: {"text": text, "id": key} | said,
        TEXTS,
        st.sampled_from([None, "a", "b"]),
        st.dictionaries(awkward(KEYS), VALUES, max_size=4),
    ),
    max_size=4,
)
MARKDOWN = spliced(
    *("\n", "\n\n", "# ", "## Steps\n", "- ", "1. ", "  ", "> ", "```sh\n", "```\n", "|a|b|\n"),
    *("|-|-|\n", "---\n", "===\n", "@a.md", "<!--", "-->", "<!-- somna:begin v1 -->\n", "Never:"),
    *("<!-- somna:end -->\n", "`src/a.py`", "`f_g()`", "[[a]]", "supersedes ", "[fact] ", "#tag"),
    "Use tabs.",
    most=20,
)


def check(files, path=""):
    """A dry run stores nothing, a run does what that showed, and a rerun finds nothing to do."""
    with scratch_brain() as (brain, folder):
        for name, content in files.items():
            write(folder / "source", name, content)
        source = folder / "source" / path
        try:
            planned = brain.import_(source)
        except SomnaError as error:
            planned, code = None, error.code
        assert stored(brain) == []
        if planned is None:
            assert code == "invalid_input"
            return
        done = brain.import_(source, apply=True)
        assert [item.excerpt for item in done.items] == [item.excerpt for item in planned.items]
        assert done.skipped == planned.skipped
        assert {memory.id for memory in stored(brain)} == {item.id for item in done.items}
        again = brain.import_(source, apply=True)
        assert [item.action for item in again.items] == ["known"] * len(done.items)
        assert len(stored(brain)) == len({item.id for item in done.items})


@st.composite
def altered(draw, name, content):
    """Mostly so that it still parses, since that reaches further."""
    lines = content.split(b"\n")
    at = draw(awkward(range(len(lines))))
    if draw(awkward(range(4))) < 3:
        with suppress(ValueError):
            if name.endswith(".json"):
                return json.dumps(draw(reshaped(json.loads(content)))).encode()
            if name.endswith(".jsonl"):
                lines[at] = json.dumps(draw(reshaped(json.loads(lines[at])))).encode()
            elif name.endswith(".sql"):
                column = draw(awkward(KIMETSU_COLUMNS))
                lines.append(f"UPDATE OR IGNORE {column} = {draw(SQL)};".encode())
            else:
                at = draw(awkward([n for n, line in enumerate(lines) if b": " in line] or [0]))
                lines[at] = lines[at].partition(b": ")[0] + b": " + as_bytes(draw(YAML))
            return b"\n".join(lines)
    return draw(damaged(content))


KIMETSU_COLUMNS = [
    *(f"memories SET {n}" for n in ("text", "memory_id", "kind", "scope", "confidence")),
    *(f"memories SET {n}" for n in ("created_at", "valid_to", "provenance_snapshot_json")),
    *(f"memory_edges SET {n}" for n in ("edge_type", "src_id", "dst_id")),
    *(f"memory_entities SET {n}" for n in ("entity", "memory_id")),
]
SQL = awkward(["NULL", "x'ff00'", "9e999", "-1", "''", "'[]'", "CAST(x'ff' AS TEXT)", "char(0)"])


@pytest.mark.parametrize("sample", SAMPLES)
@fuzz(3)
@given(data=st.data())
def test_a_damaged_sample(sample, data):
    files = dict(SAMPLES[sample])
    for name in data.draw(st.lists(awkward(list(files)), min_size=1, max_size=3, unique=True)):
        files[name] = data.draw(altered(name, files[name]), label=name)
    check(files)


@fuzz(8)
@given(RECORDS, st.sampled_from(["a.json", "a.jsonl"]))
@example([{"text": "a", "id": "a"}, {"text": "a", "id": "a", "due": "b"}], "a.json")
@example([{"text": "a"}, {"text": "a", "tags": ["b"]}], "a.jsonl")
def test_json(records, name):
    lines = [records] if name == "a.json" else records
    check({name: "".join(f"{json.dumps(line)}\n" for line in lines)}, name)


@fuzz(6)
@given(
    st.lists(awkward(KEYS), max_size=4),
    st.lists(st.tuples(TEXTS, st.lists(SCALARS, max_size=4)), max_size=4),
    st.sampled_from(",;\t|"),
    st.data(),
)
def test_csv(header, rows, separator, data):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows(
        [["text", *header], *([text, *cells[: len(header)]] for text, cells in rows)]
    )
    content = as_bytes(table.getvalue())
    check({"a.csv": data.draw(st.just(content) | damaged(content))}, "a.csv")


@fuzz(10)
@given(
    st.sampled_from(["a.md", "AGENTS.md", "rules/a.mdc", "-a/memory/MEMORY.md", "-a/memory/a.md"]),
    st.just("") | FRONT_MATTER,
    MARKDOWN,
)
@example("AGENTS.md", "", "@" * 60 + " a")
@example("a.md", '---\nid: "0123456789\\ud800"\n---\n', "a")
@example("a.mdc", '---\nglobs: "\\ud800"\n---\n', "a")
def test_markdown(name, front_matter, body):
    check({name: as_bytes(front_matter + body), str(Path(name).with_name("b.md")): "See [[a]]"})


def test_a_file_name_that_is_not_utf_8():
    check({"memories/user/mem_\udcff.md": "a", "\udcff/AGENTS.md": "b", "\udcff.md": "c"})


@pytest.mark.parametrize(
    ("sample", "name", "pattern", "replacement"),
    [
        ("kimetsu", "brain.sql", rb"\Z", b"UPDATE OR IGNORE memory_edges SET edge_type = x'ff';"),
        ("mind-v7", ".mind/graph.json", rb'"relation": "[\w-]+"', b'"relation": 7'),
        ("brain-memory", ".brain/index.json", rb'"title": "[^"]+"', b'"title": 7'),
        ("harnmem", ".harnmem/projects.json", rb'"name": "[^"]+"', b'"name": 7'),
    ],
)
def test_a_name_that_is_not_a_text(sample, name, pattern, replacement):
    content, count = re.subn(pattern, replacement, SAMPLES[sample][name])
    assert count
    check(SAMPLES[sample] | {name: content})
