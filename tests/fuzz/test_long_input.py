"""Long input within the limits, of the shapes that make a careless pattern read it over and over.

Each takes a moment when it is read once, and minutes when it is not.
"""

import json
import signal

import pytest

from fuzz.fuzzing import stored
from somna.anchors.nearby import nearby_names
from somna.api import limits
from somna.code.source import Source
from somna.exchange import values
from somna.recall.parts import parts_of
from somna.rulefiles.block import BEGIN, END, Page
from somna.text import frontmatter
from somna.text.chunks import CHUNK_BYTES, chunks
from somna.text.instructions import own_words
from somna.text.secrets import blank_secrets, find_new_secret, find_secret
from somna.text.thesaurus import Table
from somna_protocol.hooks.payload import Payload
from support import add, recalled, write

HANG_SECONDS = 20  # Of the processor's, so that a busy machine makes no difference.
TEXT = limits.TEXT_CHARACTERS - 100
FILE = 1 << 20


@pytest.fixture(autouse=True)
def no_hang():
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("It hangs.", pytrace=False))
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)


def run_of(unit, length=FILE):
    return unit * (length // len(unit))


MEMORIES = {
    "one word": run_of("a", TEXT),
    "backticks": f"[[a]] {run_of('`', TEXT)}",
    "combining marks": "a" + run_of("\u0301", TEXT // 2) + run_of("\u0316", TEXT // 2),
    "one dotted name": ".".join(f"a{number}" for number in range(TEXT // 7)),
}


@pytest.mark.parametrize("name", MEMORIES)
def test_a_memory(brain, name):
    text = f"Zebras {MEMORIES[name]}"
    add(brain, text)
    assert recalled(brain, "zebras") == [text]


FILES = {
    "heading": ("a.md", f"# a{run_of(' ')}a\n"),
    "key": ("a.md", f"---\na{run_of(' ')}a\n---\n"),
    "carriage returns": ("a.md", "a" + run_of("\r") + "a"),
    "link": ("a.md", f"---\nrelated: [[[{run_of('a')}\n---\n"),
    "globs": ("a.mdc", f"---\nglobs: {run_of(',')}\n---\n"),
    "comments": ("AGENTS.md", f"a{run_of('<!--')}"),
    "summaries": ("AGENTS.md", f"{run_of('<summary>')}a"),
    "index": ("-a/memory/MEMORY.md", run_of("[")),
    "dots": ("-a/memory/MEMORY.md", run_of(".")),
    "tags": (
        "a.sql",
        "CREATE TABLE memories (memory_id, text, provenance_snapshot_json);"
        f"INSERT INTO memories VALUES (1, 'a{run_of(' ')}a', NULL);",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_an_item_that_is_too_long_is_skipped(brain, tmp_path, name):
    write(tmp_path / "in", *FILES[name])
    assert len(brain.import_(tmp_path / "in", apply=True).skipped) == 1
    assert stored(brain) == []


SIDE_FIELDS = {
    "wikilinks": ("a.md", f"---\ntags: a{run_of('[[')}\n---\na"),
    "date": ("a.json", json.dumps([{"text": "a", "expires": run_of(" (", TEXT)}])),
}


@pytest.mark.parametrize("name", SIDE_FIELDS)
def test_a_side_field_that_is_too_long_is_left_out(brain, tmp_path, name):
    write(tmp_path / "in", *SIDE_FIELDS[name])
    assert brain.import_(tmp_path / "in", apply=True).warnings
    assert [(m.text, m.tags, m.fields) for m in stored(brain)] == [("a", [], None)]


def test_a_table_whose_every_line_opens_a_quote(brain, tmp_path):
    write(tmp_path, "a.csv", "text,kind\n" + 'a","b\n' * 50_000 + "Last,fact\n")
    assert [item.excerpt for item in brain.import_(tmp_path / "a.csv").items] == ["Last"]


def test_a_rule_that_names_no_path(brain, tmp_path):
    write(tmp_path, "AGENTS.md", f"a {run_of('{', TEXT)}")
    assert [item.anchors for item in brain.import_(tmp_path / "AGENTS.md").items] == [[]]


def test_a_wide_table(brain, tmp_path):
    header = ",".join(f"c{number}" for number in range(15_000))
    write(tmp_path, "a.csv", f"text,{header}\n" + "a,b\n" * 100)
    assert len(brain.import_(tmp_path / "a.csv").items) == 100


def test_many_numbers_quoted_from_a_file(brain, repo):
    write(repo, "a.txt", " ".join(map(str, range(40_000))))
    memory = brain.remember(" ".join(map(str, range(25_000))), anchors=["a.txt"]).memory
    assert [anchor.path for anchor in memory.anchors] == ["a.txt"]


def test_front_matter():
    block = "".join(f"k{number}: {'[' * 1000}\n" for number in range(200))
    assert len(frontmatter.split(f"---\n{block}---\n")[0]) == 200
    assert frontmatter.split("---\na:" + "\n" * 99_000 + " b\n---\n")[0] == {"a": "b"}


def test_a_rule_file():
    assert Page(run_of("<!--")).prose == run_of("<!--")
    theirs = "zz\n" * 100_000
    assert Page(f"{BEGIN}\n{theirs}{END}\n").without_block() == theirs


def test_a_prompt_and_a_patch():
    assert own_words(tag := f"<a-{run_of('a', TEXT)}") == tag
    path = f"a{run_of(' ', TEXT)}a"
    assert Payload({"tool_input": {"patch": f"*** Add File: {path} \n"}}).paths == [path]


def test_words():
    for unit in ("-", " ", "a. ", "\n", "?\n", "error x y z 1\n", "。", '"a', "aB "):
        text = run_of(unit, TEXT)
        assert parts_of(text, len)
        assert max(len(chunk.encode()) for chunk in chunks(text)) <= CHUNK_BYTES
        source = Source("a.c", f"int a_note;\n/* {text} */".encode())
        assert nearby_names("a note", source, None) == ("a_note",)
    assert find_secret(run_of("eyJ-", 2 * FILE)) is None
    for unit in ("mysql -a b ", "zip -x ", "password ", "a1.", "aaaa_", "token=a.b.", "ab-"):
        assert blank_secrets(run_of(unit, TEXT)).startswith(unit[:3])
        assert find_new_secret(run_of(unit, TEXT) + " mysql -p" + "swordfish")
    assert values.key_name(MEMORIES["combining marks"]) == "á"


def test_synonyms():
    found = Table("queue, bus\n" * 200_000, "yours").alternatives(["queue"])
    assert [alternative.word for _, alternative in found] == ["bus"]
