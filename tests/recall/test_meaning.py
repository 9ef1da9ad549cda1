import shutil

import pytest

from somna import Brain
from somna.encoder import files
from support import ROOT, add, recalled

GPS = "GPS traces are deleted 30 days after a ride ends"
REWORDED = "how long do we keep location data?"


@pytest.fixture
def model_folder(encoder, tmp_path):
    found = files.find(encoder)
    folder = tmp_path / "model"
    folder.mkdir()
    shutil.copyfile(found.graph, folder / "model.onnx")
    shutil.copyfile(found.tokenizer, folder / "tokenizer.json")
    return folder


def test_a_question_in_other_words_needs_the_encoder(with_encoder, brain, repo):
    add(brain, GPS)
    add(brain, "Fares are stored in cents")
    assert recalled(brain, REWORDED)[0] == GPS
    with Brain(repo, model="none") as words_only:
        assert recalled(words_only, REWORDED) == []


def test_the_end_of_a_long_text_is_found_by_meaning(with_encoder, brain):
    text = "The linter checks import order and line length. " * 150 + f"{GPS}. " * 9
    add(brain, text)
    assert recalled(brain, REWORDED) == [text]


def test_memories_written_without_the_encoder_catch_up(encoder, brain, repo):
    add(brain, GPS)
    with Brain(repo, model=encoder) as later:
        assert recalled(later, REWORDED) == [GPS]
        assert later.status().stores[0].unencoded == 1
        assert later.pull_model().encoded == 1
        assert later.status().stores[0].unencoded == 0


def test_vectors_of_two_models_never_mix(with_encoder, brain, repo, model_folder):
    add(brain, GPS)
    with (model_folder / "tokenizer.json").open("a") as tokenizer:
        tokenizer.write("\n")
    with Brain(repo, model=str(model_folder)) as other:
        assert other.status().stores[0].unencoded == 1
        assert recalled(other, REWORDED) == [GPS]
    assert brain.status().stores[0].unencoded == 0


def test_no_model_holds_until_a_pull(encoder, repo, monkeypatch):
    monkeypatch.delenv("SOMNA_MODEL")
    with Brain(repo) as brain:
        assert brain.init(no_model=True).model is None
        assert "model pull" in brain.status().model_note
        brain.pull_model()
        assert brain.status().model == encoder


def test_the_encoder_leaves_nothing_in_the_users_account(with_encoder, somna, tmp_path):
    """ONNX Runtime keeps a device id and a queue of usage reports there, unless told not to."""
    account = tmp_path / "account"
    account.mkdir()
    somna("remember", GPS, env={"HOME": str(account), "ORT_DISABLE_TELEMETRY": "", "CI": ""})
    assert list(account.iterdir()) == []


def test_recall_on_the_sample_set_keeps_its_level(encoder):
    from quality import SOMNA, WORDS_ONLY, answer_all, figures

    answers = answer_all(ROOT / "bench" / "data" / "devmem")
    floors = {"right first": 0.74, "recall@5": 0.89, "confident": 0.77, "declines": 0.77}
    reached = figures(answers[SOMNA])
    assert {name: reached[name] for name in floors if reached[name] < floors[name]} == {}
    assert figures(answers[WORDS_ONLY])["recall@5"] >= 0.7
