from types import SimpleNamespace

import pytest

from nlu.demo import log
from nlu.domain.examples import model_input
from nlu.ml.finishing import Finisher, learn_finishing


@pytest.mark.parametrize(
    ("text", "is_unsure"), [("ぬぽぺぎゅるる", True), ("がぎぐげご", True), ("ｼﾞｬｽﾞをかけて", False)]
)
def test_a_voiced_kana_alone_makes_no_text_familiar(text, is_unsure, monkeypatch):
    monkeypatch.setattr("nlu.ml.finishing.learn_dictionary", lambda snapshot: None)
    finisher = Finisher(learn_finishing(SimpleNamespace(train=log.labelled()[:154])))
    sure = {"intent": "music", "slots": [], "confidence": 0.9, "intent_chances": [0.95, 0.03]}
    assert finisher.finish(model_input({"text": text}), sure)["unsure"] is is_unsure
