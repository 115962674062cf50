from types import SimpleNamespace

import pytest

from nlu.demo import log
from nlu.domain.examples import model_input
from nlu.ml.features import intent_features
from nlu.ml.finishing import Finisher, learn_finishing


@pytest.fixture
def is_unsure(monkeypatch):
    monkeypatch.setattr("nlu.ml.finishing.learn_dictionary", lambda snapshot: None)

    def ask(train, text):
        finisher = Finisher(learn_finishing(SimpleNamespace(train=train)))
        sure = {"intent": "music", "slots": [], "confidence": 0.9, "intent_chances": [0.95, 0.03]}
        return finisher.finish(model_input({"text": text}), sure)["unsure"]

    return ask


@pytest.mark.parametrize(
    ("text", "expected"), [("ぬぽぺぎゅるる", True), ("がぎぐげご", True), ("ｼﾞｬｽﾞをかけて", False)]
)
def test_a_voiced_kana_alone_makes_no_text_familiar(is_unsure, text, expected):
    assert is_unsure(log.labelled()[:154], text) is expected


def test_one_shared_pair_is_not_enough_though_train_has_a_text_that_shares_none(is_unsure):
    assert is_unsure([{"text": "明日の天気"}, {"text": "音楽"}], "ぬぽぺぎゅるる天気ぞぞぞぞぞ")


@pytest.mark.parametrize(
    "text", ["what’s the weather in boston", "the weather in montréal", "the weather 🙂"]
)
def test_english_stays_english_with_a_curly_apostrophe_an_accent_or_an_emoji(is_unsure, text):
    train = [{"text": f"what's the weather in {city}"} for city in ("boston", "denver", "dallas")]
    assert not is_unsure(train, text)
    assert " wea" in intent_features(model_input({"text": text}))
