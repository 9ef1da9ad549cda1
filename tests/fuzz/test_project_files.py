"""Manifests, settings and synonyms."""

import json
import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import awkward, damaged, fuzz, reshaped, scratch_brain, spliced, stored
from somna import SomnaError, settings
from support import add, recalled, write

PACKAGE = {
    "engines": {"node": ">=20"},
    "require": {"php": "^8.2"},
    "packageManager": "pnpm@9",
    "scripts": {"test": "vitest", "build": "tsc"},
}
MANIFESTS = {
    "pyproject.toml": b'[project]\nrequires-python = ">=3.11"\n[tool.ruff]\nline-length = 100\n',
    "Cargo.toml": b'[package]\nrust-version = "1.80"\n',
    "go.mod": b"module a\n\ngo 1.22\n",
    "pom.xml": b"<project><java.version>21</java.version></project>",
    "Gemfile": b'gem "rspec"\n',
    "Makefile": b"test: build\n\tpytest\nbuild:\n",
}
PACKAGES = reshaped(PACKAGE).map(lambda value: json.dumps(value).encode())
SETTINGS = spliced(
    *("\n", "\r\n", "# a", "\u2028", "\x85", "theme = 'a'\n", '"theme"="b"\n', 'model = "none"\n'),
    *('theme = """\na"""\n', "model = '''\ntheme = 1'''\n", "user_store = false\n", "[", "\ufeff"),
    *("rule_facts_tokens = ", "9" * 5000, "nan", "1979-05-27", "[" * 2000, '"\\u0074heme" = "c"\n'),
    most=4,
)


@fuzz(6)
@given(
    st.tuples(st.sampled_from(["package.json", "composer.json"]), PACKAGES)
    | awkward(list(MANIFESTS)).flatmap(lambda n: st.tuples(st.just(n), damaged(MANIFESTS[n])))
)
def test_any_manifest_is_ingested_once(manifest):
    with scratch_brain() as (brain, folder):
        write(folder / "project", *manifest)
        proposals = brain.ingest(apply=True).proposals
        assert {memory.text for memory in stored(brain)} == {each.text for each in proposals}
        assert [each.action for each in brain.ingest().proposals] == ["known"] * len(proposals)


@fuzz(40)
@given(SETTINGS, st.none() | st.text(max_size=5))
@example("theme = " + "[" * 2000, "a")
@example('theme = """\na"""\n', None)
@example("model = '''\ntheme = 1'''\n", "a")
@example("# a\u2028b", "a")
@example("", "\x7f")
def test_saving_a_setting_keeps_the_others_or_changes_nothing(text, theme):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder, settings.FILE_NAME, text)
        try:
            before = settings.load(folder)
        except SomnaError:
            with pytest.raises(SomnaError, match="Fix or remove it"):
                settings.save(folder, "theme", theme)
            assert (folder / settings.FILE_NAME).read_bytes() == text.encode()
        else:
            settings.save(folder, "theme", theme)
            assert settings.load(folder) == msgspec.structs.replace(before, theme=theme)


@fuzz(8)
@given(damaged("# Mine\nqueue, bus, message line\nbroker: Redis NATS\nnaïve, ß,,:\n".encode()))
@example(b"broker: NATS\0\n")
def test_no_file_of_synonyms_breaks_recall(content):
    with scratch_brain() as (brain, folder):
        add(brain, "The queue is Redis")
        write(folder / "home", "synonyms.txt", content)
        assert recalled(brain, "queue Redis broker") == ["The queue is Redis"]
        assert all("\n" not in line for file in brain.synonyms().files for line in file.lines)
