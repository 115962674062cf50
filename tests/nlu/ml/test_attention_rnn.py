from random import Random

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
from nlu.ml import attention_rnn
from nlu.ml.synthetic import make_row

CPU = torch.device("cpu")
TOY = toy_snapshot("nlu", 200)
SMALL = {"vector_size": 32, "hidden_size": 32, "attention_size": 8, "dropout": 0.1, "word_dropout": 0.02}


def trained(rows, dev=TOY.dev, vectors=None, epochs=1, **changes):
    run = Training(SnapshotFiles(rows, dev, TOY.labels), vectors, 0, CPU, ignore)
    return train(attention_rnn, SMALL | {"epochs": epochs} | changes, run)[0]


def without(key, rows):
    return [{name: value for name, value in row.items() if name != key} for row in rows]


def metrics_of(network, rows=TOY.dev):
    return score_predictions(zip(rows, predict(network, rows), strict=True))


@pytest.fixture(scope="module")
def network():
    return trained(TOY.train, epochs=8)


def test_it_learns_intents_and_slots_together(network):
    assert metrics_of(network)["exact_match"] > 0.9


def test_batching_changes_no_prediction(network):
    for row, together in zip(TOY.dev, predict(network, TOY.dev), strict=True):
        assert predict(network, [row]) == [
            together | {key: pytest.approx(together[key], 1e-4) for key in ("confidence", "intent_chances")}
        ]


def test_a_missing_label_adds_nothing_to_the_loss(network):
    def loss(*missing):
        rows = TOY.dev
        for key in missing:
            rows = without(key, rows)
        return network.eval().loss([network.encode(row) for row in rows]).item()

    assert loss("intent", "slots") == 0
    assert loss("intent") + loss("slots") == pytest.approx(loss())


def test_a_project_without_intents_predicts_slots_though_they_are_tied():
    network = trained(without("intent", TOY.train), epochs=8)
    assert {each["intent"] for each in predict(network, TOY.dev)} == {None}
    assert metrics_of(network)["slot_f1"] > 0.8


def test_a_project_without_slots_predicts_intents():
    network = trained(without("slots", TOY.train), epochs=3)
    assert not any(each["slots"] for each in predict(network, TOY.dev))
    assert metrics_of(network)["intent_accuracy"] > 0.9


def test_vectors_are_fine_tuned_but_an_unseen_word_keeps_its_own(tmp_path):
    toy = toy_vectors("nlu", 6)
    vectors = Vectors(["金沢", *toy.words], np.vstack([np.arange(6, dtype=np.float32), toy.table]))
    save_model(trained(TOY.train[:2], vectors=vectors), attention_rnn.ARCHITECTURE, tmp_path)
    embedding = load_model(attention_rnn, tmp_path, CPU).embedding
    verb = TOY.train[0]["intent"]
    unseen, seen = embedding(torch.tensor(embedding.vocabulary.encode(["金沢", verb]))).detach().numpy()
    assert unseen.tolist() == list(range(6))
    assert 0 < abs(seen - vectors.table[vectors.words.index(verb)]).max() < 0.2


def test_the_penalty_holds_words_near_their_vectors():
    vectors = toy_vectors("nlu", 6)
    loose, held = (
        trained(TOY.train, vectors=vectors, embedding_penalty=penalty).embedding.drift()
        for penalty in (1e-9, 100)
    )
    assert 0 < held < loose / 5


def test_the_map_is_learned_stored_and_applied_to_unseen_words(tmp_path):
    toy = toy_vectors("nlu", 6)
    vectors = Vectors(["金沢", *toy.words], np.vstack([np.ones(6, dtype=np.float32), toy.table]))
    network = trained(TOY.train, vectors=vectors, embedding_map=True)
    save_model(network, attention_rnn.ARCHITECTURE, tmp_path)
    number = torch.tensor(network.embedding.vocabulary.encode(["金沢"]))
    unseen = load_model(attention_rnn, tmp_path, CPU).embedding(number)
    assert unseen.equal(network.embedding(number))
    assert (unseen - 1).abs().max() > 0.01


def test_penalty_and_map_change_nothing_without_vectors():
    plain, both = trained(TOY.train[:2]), trained(TOY.train[:2], embedding_penalty=1, embedding_map=True)
    torch.testing.assert_close(plain.embedding.learned, both.embedding.learned)


def test_the_tail_of_ten_thousand_words_is_trained_on_and_tagged(network):
    words = ["word1"] * 9997 + ["city1", "to", "go"]
    slots = [{"start": 9997, "end": 9998, "label": "to"}]
    row = {
        "id": "long",
        "text": "".join(words),
        "words": words,
        "tokens": [[at, at + 1] for at in range(10_000)],
    }
    assert predict(network, [row])[0]["slots"] == slots
    losses = [network.loss([network.encode({**row, "slots": each})]).item() for each in (slots, [])]
    assert losses[0] < losses[1]


def test_a_text_without_words_gets_an_intent_and_no_slots(network):
    prediction = predict(network, [{**make_row(Random(0), "empty"), "words": [], "tokens": []}])[0]
    assert prediction["intent"] in TOY.labels["intents"]
    assert prediction["slots"] == []
