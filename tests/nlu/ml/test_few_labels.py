"""What the general word vectors and unlabelled texts add to a few Japanese labels."""

import pytest
import torch
from django.conf import settings

from annotation.ml.bundle import load_model, save_model
from annotation.ml.events import ignore
from annotation.ml.model import Training, predict, train
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.examples import model_input
from nlu.ml import attention_rnn, fast

CPU = torch.device("cpu")
KNOWN = {"animal": "犬 猫 馬 牛 猿 豚 羊 熊", "food": "寿司 カレー うどん ラーメン 天ぷら 蕎麦 餃子 ピザ"}
UNSEEN = {"animal": "鹿 狐 虎 狼", "food": "パスタ 炒飯 ステーキ 焼肉"}


def row(text, **label):
    return {"id": text, "group": text, **model_input({"text": text}), **label}


def rows_of(words):
    return [row(f"{word}について教えて", intent=intent) for intent in words for word in words[intent].split()]


def trained(trainer, rows, unlabelled=(), cache=settings.CACHE, **params):
    snapshot = SnapshotFiles(rows, rows[::5], {"slots": {}}, unlabelled=list(unlabelled))
    run = Training(snapshot, None, 0, CPU, ignore, cache=cache)
    return train(trainer, {"epochs": 1, "hidden_size": 16, **params}, run)[0]


def intents(model, rows):
    return [each["intent"] for each in predict(model, rows)]


@pytest.mark.parametrize("trainer", [fast, attention_rnn], ids=["fast", "attention-rnn"])
def test_a_stored_model_knows_words_that_train_lacks(trainer, tmp_path):
    save_model(trained(trainer, rows_of(KNOWN), epochs=3), trainer.ARCHITECTURE, tmp_path)
    unseen = rows_of(UNSEEN)
    assert intents(load_model(trainer, tmp_path, CPU), unseen) == [each["intent"] for each in unseen]


def test_the_papers_random_start_knows_none_of_them():
    model = trained(attention_rnn, rows_of(KNOWN), general_vectors=False)
    assert len({round(each["confidence"], 5) for each in predict(model, rows_of(UNSEEN))}) == 1


def test_a_label_spreads_through_unlabelled_texts_to_a_word_that_no_labelled_one_has():
    pairs = {"a": ("abab", "cdcd"), "b": ("wxwx", "yzyz")}
    labelled = [row(f"{pairs[intent][0]} {n}", intent=intent) for intent in pairs for n in range(6)]
    unlabelled = [row(f"{seen} {new} {n}") for seen, new in pairs.values() for n in range(12)]
    asked = [row(new) for _, new in pairs.values()]
    assert len(set(intents(trained(fast, labelled), asked))) == 1
    assert intents(trained(fast, labelled, unlabelled), asked) == ["a", "b"]
