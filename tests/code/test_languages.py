"""Each language's fixture holds a file name, its symbols, a source, and that source reformatted."""

import re
from pathlib import Path

import pytest

from somna.code.languages import LANGUAGES, language_of
from somna.code.outline import Outline


@pytest.fixture(params=LANGUAGES, ids=lambda language: language.name)
def case(request):
    fixture = Path(__file__).with_name("languages") / f"{request.param.name}.txt"
    name, symbols, source, reformatted = re.split(r"^--- \w+\n", fixture.read_text(), flags=re.M)
    assert language_of(name.strip()) is request.param
    return request.param, re.split(", |\n", symbols.strip()), source, reformatted


def fingerprints(language, source):
    outline = Outline(language, source.encode())
    assert outline.errors == 0
    return {name: outline.shape(name).tokens for name in outline.definitions}


def test_definitions_are_found_and_qualified(case):
    language, symbols, source, _ = case
    found = Outline(language, source.encode()).definitions.values()
    assert [f"{each.kind} {each.name}" for each in found] == symbols


def test_comments_and_formatting_change_nothing(case):
    language, _, source, reformatted = case
    assert fingerprints(language, source) == fingerprints(language, reformatted)


def test_each_changed_value_changes_the_symbol_that_holds_it(case):
    language, _, _, source = case
    before, outline = fingerprints(language, source), Outline(language, source.encode())
    positions = [match.start() for match in re.finditer("30", source)]
    assert positions
    for position in positions:
        after = fingerprints(language, f"{source[:position]}45{source[position + 2 :]}")
        changed = {name for name in before if before[name] != after[name]}
        assert outline.at_line(source.count("\n", 0, position) + 1) in changed
        assert len(changed) < len(before)


def test_parsing_after_an_edit_gives_what_parsing_anew_gives(case):
    language, _, source, reformatted = case
    earlier, lines = Outline(language, source.encode()), source.split("\n")
    cut = ("\n".join(lines[:at] + lines[at + 1 :]) for at in range(len(lines)))
    for text in (reformatted, source.replace("30", "4é5", 1), "", *cut):
        anew, edited = (Outline(language, text.encode(), each) for each in (None, earlier))
        assert edited.shape(None) == anew.shape(None)
        assert list(map(edited.name_at, edited.definitions)) == list(
            map(anew.name_at, anew.definitions)
        )


def test_a_file_cut_off_anywhere_still_gives_an_outline(case):
    language, _, _, source = case
    for end in range(0, len(source), 7):
        outline = Outline(language, source[:end].encode())
        assert all(outline.shape(name).tokens for name in outline.definitions)


@pytest.mark.parametrize(
    ("file", "first", "second"),
    [
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (1,)", "x = (1)"),
        ("a.py", "x = ()", "x = []"),
        ("a.py", "x = f()", "x = f"),
        ("a.py", "x = f((a, b))", "x = f(a, b)"),
        ("a.py", "x = ['a', 'b']", "x = ['a' 'b']"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = '1'", "x = 1"),
        ("a.py", "x = 1.0", "x = 1"),
        ("a.py", r"x = r'\n'", r"x = '\n'"),
        ("a.py", "def x():\n if a:\n  b\n  c", "def x():\n if a:\n  b\n c"),
        ("a.py", "@cache\ndef x(): ...", "def x(): ..."),
        ("a.js", "let x = a == b", "let x = a === b"),
        ("a.js", "let x = `a ${b}`", "let x = `a  ${b}`"),
        ("a.php", "<?php $x = '$a';", '<?php $x = "$a";'),
        ("a.sh", "x='$a'", 'x="$a"'),
        ("a.yml", "x: 3.10", "x: 3.1"),
    ],
)
def test_what_only_looks_like_formatting_is_a_change(file, first, second):
    assert fingerprints(language_of(file), first) != fingerprints(language_of(file), second)


@pytest.mark.parametrize(
    ("first", "second"),
    [(r"'\x1A'", r"'\x1a'"), ("'abc'", "'a' + 'b' + 'c'"), ("y + 'ab' + z", "y + 'a' + 'b' + z")],
)
def test_how_a_string_is_spelled_or_split_is_formatting(first, second):
    script = language_of("a.js")
    assert fingerprints(script, f"let x = {first}") == fingerprints(script, f"let x = {second}")


def test_a_script_is_known_by_its_first_line():
    assert language_of("bin/run", b"#!/usr/bin/env python3.12\n").name == "python"
    assert language_of("bin/run", b"plain text") is None
