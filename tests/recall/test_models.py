"""The pinned encoders: their vectors, their languages, and the way from the former default."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from somna import Brain
from somna.encoder import files, model
from somna.encoder.profiles import DEFAULT_MODEL
from somna.text.languages import is_english
from support import add, fails, recalled

GPS = "GPS traces are deleted 30 days after a ride ends"
REWORDED = "how long do we keep location data?"
OTHERS = ["Fares are stored in cents", "The linter checks import order", "Docks hold twelve bikes"]
TRANSLATED = [
    "我们保留位置数据多长时间？",
    "كم من الوقت نحتفظ ببيانات الموقع؟",
    "Wie lange speichern wir die Standortdaten?",
]


@pytest.mark.parametrize("which", ["encoder", "multilingual"])
def test_the_converted_model_gives_the_vectors_of_sentence_transformers(request, which):
    """reference.json was made with that library, in float32."""
    loaded = model.load(files.find(name := request.getfixturevalue(which)))
    reference = json.loads(Path(__file__).with_name("reference.json").read_text("utf-8"))[name]
    assert (
        min(loaded.encode_question(text) @ np.array(row) for text, row in reference.items())
        > 0.9992
    )


@pytest.mark.parametrize("which", ["encoder", "multilingual", "former_encoder"])
def test_a_known_models_profile_is_what_it_measures(request, which):
    loaded = model.load(files.find(request.getfixturevalue(which)))
    stated, measured = loaded.files.profile, loaded.measure()
    assert stated.dimensions == measured.dimensions
    levels = [(*each.calibration, each.off_topic) for each in (stated, measured)]
    assert levels[0] == pytest.approx(levels[1], abs=0.015)


def test_a_copy_of_the_converted_folder_is_the_same_model(with_encoder, brain, repo, tmp_path):
    add(brain, GPS)
    with Brain(
        repo, model=str(shutil.copytree(files.converted(DEFAULT_MODEL), tmp_path / "copy"))
    ) as other:
        assert (other.status().stores[0].unencoded, recalled(other, REWORDED)) == (0, [GPS])


def test_another_models_pooling_and_prefixes_are_read_from_its_files(encoder, tmp_path):
    folder = shutil.copytree(files.converted(encoder), tmp_path / "copy")
    (folder / files.MANIFEST).unlink()
    (folder / files.POOLING).parent.mkdir()
    (folder / files.POOLING).write_text('{"pooling_mode_cls_token": true}')
    (folder / files.PROMPTS).write_text('{"prompts": {"query": "Q: ", "document": "D: "}}')
    other, known = (model.load(files.find(name)) for name in (str(folder), encoder))
    assert other.encode_question(GPS) == pytest.approx(known.encode_question(f"Q: {GPS}"))
    assert other.encode_passage(GPS) == known.encode_passage(f"D: {GPS}")


@pytest.mark.parametrize("question", TRANSLATED)
def test_the_multilingual_model_finds_across_languages_both_ways(multilingual, repo, question):
    with Brain(repo, model="multilingual") as brain:
        for text in OTHERS:
            add(brain, text)
        english = add(brain, GPS)
        assert recalled(brain, question)[0] == GPS
        brain.forget(english)
        add(brain, question)
        assert recalled(brain, REWORDED)[0] == question


@pytest.mark.parametrize("way", ["recall", "remember"])
@pytest.mark.parametrize("text", TRANSLATED)
def test_it_is_suggested_once_for_text_that_is_not_english(with_encoder, brain, repo, way, text):
    add(brain, GPS)
    notices = []
    for asked in (REWORDED, text, text):
        with Brain(repo, on_notice=notices.append) as heard:
            getattr(heard, way)(asked)
        assert len(notices) == (asked != REWORDED)
    assert "`somna model pull multilingual`" in notices[0]
    assert ("multilingual" in repr(brain.doctor())) == (way == "remember")


@pytest.mark.parametrize(
    "text",
    [
        "Use `la` and `du -sh` in ci/le/et.sh",
        "Ask the café for naïve 东京 tests",
        "a.b()",
        "Los Angeles is where the server is",
    ],
)
def test_code_and_borrowed_words_are_english(text):
    assert is_english(text)


@pytest.fixture
def upgraded(former_encoder, encoder, repo, monkeypatch):
    """A store that the first release filled, on a machine that has both models."""
    with Brain(repo, model=former_encoder) as old:
        for text in (*OTHERS, GPS):
            add(old, text)
    monkeypatch.delenv("SOMNA_MODEL")


def test_an_upgraded_store_keeps_its_model_until_a_pull_and_says_so_once(
    upgraded, former_encoder, somna
):
    hook = somna("hook", "UserPromptSubmit", stdin=json.dumps({"prompt": REWORDED + " GPS traces"}))
    first, second = (somna("recall", REWORDED) for _ in range(2))
    assert [GPS in done.stdout for done in (hook, first, second)] == [True] * 3
    assert ("`somna model pull`" in first.stderr, second.stderr) == (True, "")
    somna.add("Helmets are free")
    status = somna.json("status")
    assert (status["model"], status["stores"][0]["unencoded"]) == (former_encoder, 0)
    assert "`somna model pull`" in status["model_note"]
    assert somna.json("model", "pull") == {"model": DEFAULT_MODEL, "encoded": 5}
    status = somna.json("status")
    assert (status["model"], status["model_note"]) == (DEFAULT_MODEL, None)
    assert GPS in somna("recall", REWORDED).stdout


def test_the_former_model_serves_while_the_new_one_is_not_downloaded(
    upgraded, former_encoder, repo, tmp_path, monkeypatch
):
    kept = files.cache_folder(former_encoder)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    shutil.copytree(kept, files.cache_folder(former_encoder), symlinks=True)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with Brain(repo) as brain:
        with fails("model_unavailable"):
            brain.pull_model()
        assert (brain.status().stores[0].unencoded, recalled(brain, REWORDED)[0]) == (0, GPS)


def test_naming_the_former_model_ends_the_advice(upgraded, former_encoder, repo):
    with Brain(repo) as brain:
        assert brain.pull_model(former_encoder).encoded == 0
        assert (brain.status().model, brain.status().model_note) == (former_encoder, None)


def test_none_is_no_model_to_pull(brain):
    with fails("invalid_params", "--no-model"):
        brain.pull_model("none")
