import shutil
from contextlib import ExitStack

import numpy as np
import pytest

from somna import Brain, NewMemory
from somna.encoder import files, model, passages
from somna.text.chunks import CHUNK_BYTES, chunks
from support import ROOT, add, recalled

GPS = "GPS traces are deleted 30 days after a ride ends"
REWORDED = "how long do we keep location data?"


@pytest.fixture
def model_folder(former_encoder, tmp_path):
    found = files.find(former_encoder)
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
    from sets import in_folder

    answers = answer_all(in_folder(ROOT / "bench" / "data" / "devmem"))
    floors = {"right first": 0.77, "recall@5": 0.93, "confident": 0.7, "declines": 0.83}
    reached = figures(answers[SOMNA])
    assert {name: reached[name] for name in floors if reached[name] < floors[name]} == {}
    assert figures(answers[WORDS_ONLY])["recall@5"] >= 0.67


def test_the_meaning_of_a_name_counts_in_a_memory_and_in_a_question(with_encoder, brain):
    def meaning(question, text):
        hits = brain.recall(question, explain=True).hits
        return next(hit.explanation.signals["meaning"] for hit in hits if hit.memory.text == text)

    add(brain, name := "MarkFlagsMutuallyExclusive")
    add(brain, words := "rotate expired passwords")
    assert meaning("mark flags mutually exclusive", name) > 0.7
    assert meaning("rotateExpiredPasswords", words) > 0.7


def test_neither_nonsense_nor_many_rows_of_one_form_put_a_question_on_topic(with_encoder, brain):
    from scratch import rows

    brain.remember_many([NewMemory(f"Job {n} runs on host {n}") for n in range(40)])
    assert recalled(brain, "who will cook dinner for the guests?") == []
    memories = rows(ROOT / "bench" / "data" / "devmem" / "memories.jsonl")
    brain.remember_many([NewMemory(row["text"]) for row in memories])
    assert recalled(brain, "eupel") == []


def test_a_new_recipe_makes_every_reader_drop_the_old_vectors(
    with_encoder, brain, repo, monkeypatch
):
    for number in range(3):
        add(brain, f"{GPS} in zone {number}")
    brain.dream()
    assert recalled(brain, REWORDED)
    monkeypatch.setattr(passages, "RECIPE", passages.RECIPE + 1)
    encode = model.Encoder.encode_passage
    monkeypatch.setattr(
        model.Encoder, "encode_passage", lambda self, text: encode(self, "banana bread")
    )
    assert brain.status().stores[0].unencoded == 3
    assert "without a vector" in repr(brain.doctor())
    assert recalled(brain, REWORDED) == []
    assert brain.dream().id  # It compares them all anew.
    assert (brain.status().stores[0].unencoded, recalled(brain, REWORDED)) == (0, [])


def test_a_model_with_bunched_cosines_is_put_on_the_same_scale(
    encoder, model_folder, repo, monkeypatch
):
    run = model.Encoder._run

    def bunched(self, *arguments):
        return np.append(0.5 * run(self, *arguments), 0.75**0.5).astype("f4")

    monkeypatch.setattr(model.Encoder, "_run", bunched)
    with (model_folder / "tokenizer.json").open("a") as tokenizer:
        tokenizer.write("\n")
    with Brain(repo, model=str(model_folder)) as brain:
        for text in (GPS, "Fares are stored in cents", "The linter checks import order"):
            add(brain, text)
        assert (recalled(brain, REWORDED)[0], recalled(brain, "recipe for banana bread")) == (
            GPS,
            [],
        )
        assert brain.dream().actions == []


def test_the_recipe_changes_only_with_its_number():
    read = chunks(passages.passage("Errors", f"`sendReport` posts to Sentry. {GPS}. " * 7))
    assert (passages.RECIPE, CHUNK_BYTES, [len(chunk) for chunk in read]) == (2, 500, [486, 79])
    assert read[0].startswith("Errors\n`sendReport` posts to Sentry. GPS")


def test_a_vague_question_gets_weak_hits_and_an_unrelated_one_none(encoder):
    from quality import somna
    from sets import in_folder

    [gson] = in_folder(ROOT / "bench" / "data" / "gson")
    with ExitStack() as resources:
        ask = somna(gson, encoder, resources)
        answers = [ask(row["query"]) for row in gson.queries if row["relevant"]]
        assert sum(not hits for hits, _ in answers) <= 2
        assert sum(bool(hits) and not confident for hits, confident in answers) >= 10
        assert ask("recipe for banana bread") == ask("marathon training plan") == ([], False)
