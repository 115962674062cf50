"""`fast` and `accurate`, trained on the toy task."""

import shutil

import numpy as np
import pytest
import torch

from annotation.files.word_vectors import Vectors
from annotation.ml.bundle import load_model, save_model
from annotation.ml.check import toy_snapshot, toy_vectors
from annotation.ml.events import ignore
from annotation.ml.model import Training, predict, train
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.metrics import score_predictions
from nlu.ml import accurate, fast
from nlu.ml.synthetic import WORDS
from nlu.ml.tagger import Opinions, Tagging
from tests.tiny_encoder import tiny_encoder

CPU = torch.device("cpu")
TOY = toy_snapshot("nlu", 100)
SMALL = {"epochs": 2, "vector_size": 16, "hidden_size": 16}


def trained(trainer=fast, params=SMALL, rows=TOY.train, vectors=None, report=ignore):
    with pytest.MonkeyPatch.context() as patch:
        # Short epochs: the toy task needs no more.
        patch.setattr("annotation.ml.loop.MIN_ITEMS", 0)
        patch.setattr("annotation.ml.loop.MIN_STEPS", 10)
        return train(
            trainer, params, Training(SnapshotFiles(rows, TOY.dev, TOY.labels), vectors, 0, CPU, report)
        )[0]


def without(key, rows):
    return [{name: value for name, value in row.items() if name != key} for row in rows]


def metrics_of(network):
    return score_predictions(zip(TOY.dev, predict(network, TOY.dev), strict=True))


@pytest.fixture(scope="module", params=[fast, accurate], ids=["fast", "accurate"])
def trainer(request):
    return request.param


@pytest.fixture(scope="module")
def training(trainer, tmp_path_factory):
    events, folder = [], tmp_path_factory.mktemp("encoder")
    params = {**SMALL, "epochs": 5, "learning_rate": 0.03}
    if trainer is accurate:
        params = {"encoder": tiny_encoder(folder, WORDS), "epochs": 5, "fast_epochs": 1}
    network = trained(trainer, params, report=events.append)
    shutil.rmtree(folder)
    return network, events


@pytest.fixture
def network(training):
    return training[0]


def test_it_learns_intents_and_slots(network):
    assert metrics_of(network)["exact_match"] > 0.9


def test_it_has_learned_by_itself_and_not_only_through_its_adviser(network, monkeypatch):
    def own_opinions(rows, inputs):
        logits, scores = network(inputs)
        return Opinions(logits, [Tagging(1.0, network.crf, scores)])

    monkeypatch.setattr(network, "_opinions", own_opinions)
    assert metrics_of(network)["slot_f1"] > 0.7


def test_its_parts_report_one_curve_and_one_progress(training):
    assert [each["epoch"] for each in training[1] if each["event"] == "epoch"] == [1, 2, 3, 4, 5]
    fractions = [each["fraction"] for each in training[1] if each["event"] == "progress"]
    assert fractions == sorted(fractions)


def test_a_stored_model_needs_nothing_else_and_batching_changes_nothing(trainer, network, tmp_path):
    save_model(network, trainer.ARCHITECTURE, tmp_path)
    loaded = load_model(trainer, tmp_path, CPU)
    for row, together in zip(TOY.dev[:8], predict(network, TOY.dev), strict=False):
        assert 0 < together["confidence"] <= 1
        assert predict(loaded, [row]) == [
            together | {key: pytest.approx(together[key], 1e-3) for key in ("confidence", "intent_chances")}
        ]


def test_a_missing_label_adds_nothing_to_the_loss(network):
    rows = without("intent", without("slots", TOY.dev))
    assert network.eval().loss([network.encode(row) for row in rows]).item() == 0


def test_the_tail_of_ten_thousand_characters_is_trained_on_and_tagged(network):
    words = ["word1"] * 1998 + ["city1", "to", "go"]
    tokens = [[at, at + 5] for at in range(0, 9995, 5)] + [[9995, 9997], [9997, 9999]]
    slots = [{"start": 9990, "end": 9995, "label": "to"}]
    grammar = [["noun", word, word] for word in words]
    row = {"id": "long", "text": "".join(words), "words": words, "tokens": tokens, "grammar": grammar}
    assert predict(network, [row])[0]["slots"] == slots
    right, wrong = (network.loss([network.encode({**row, "slots": each})]) for each in (slots, []))
    assert right < wrong


def test_windows_that_are_worked_out_again_give_the_same_gradient(network, monkeypatch):
    def gradient():
        torch.manual_seed(0)
        network.eval().zero_grad()
        network.loss([network.encode(row) for row in TOY.dev]).backward()
        return [weight.grad for weight in network.parameters() if weight.grad is not None]

    expected = gradient()
    monkeypatch.setattr("nlu.ml.pieces.WINDOWS_AT_ONCE", 1)
    torch.testing.assert_close(gradient(), expected)


def test_a_text_without_words_gets_an_intent_and_no_slots(network):
    prediction = predict(network, [{"id": "empty", "text": "", "words": [], "tokens": [], "grammar": []}])[0]
    assert prediction["intent"] in TOY.labels["intents"]
    assert prediction["slots"] == []


def test_a_project_without_intents_predicts_slots_though_they_are_tied():
    network = trained(rows=without("intent", TOY.train))
    assert {each["intent"] for each in predict(network, TOY.dev)} == {None}
    assert metrics_of(network)["slot_f1"] > 0.8


def test_a_project_without_slots_predicts_intents():
    network = trained(rows=without("slots", TOY.train))
    assert not any(each["slots"] for each in predict(network, TOY.dev))
    assert metrics_of(network)["intent_accuracy"] > 0.9


def test_a_seed_repeats():
    assert predict(trained(), TOY.dev) == predict(trained(), TOY.dev)


def test_a_word_that_train_lacks_is_read_through_its_stored_vector(tmp_path):
    toy = toy_vectors("nlu", 6)
    vectors = Vectors(["金沢", *toy.words], np.vstack([np.ones(6, np.float32), toy.table]))
    save_model(trained(vectors=vectors), fast.ARCHITECTURE, tmp_path)
    rows = [
        {"id": word, "text": word, "words": [word], "tokens": [[0, 2]], "grammar": [["noun", word, word]]}
        for word in ("金沢", "京都", "奈良")
    ]
    known, unknown, other = (each["confidence"] for each in predict(load_model(fast, tmp_path, CPU), rows))
    assert known != pytest.approx(unknown) == other
