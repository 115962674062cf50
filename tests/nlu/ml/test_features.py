import pytest

from annotation.ml.encoder import Encoder, fetch_encoder
from nlu.domain.examples import model_input
from nlu.ml.bags import commonest
from nlu.ml.features import word_features
from nlu.ml.gazetteer import find_hints, learn_gazetteer
from nlu.ml.pieces import cut
from tests.tiny_encoder import tiny_encoder

TRIP = model_input({"text": "京都駅まで"}) | {"slots": [{"start": 0, "end": 3, "label": "to"}]}


def test_a_known_value_is_a_hint_but_not_in_the_row_that_taught_it():
    gazetteer = learn_gazetteer([TRIP])
    hints = find_hints(gazetteer, model_input({"text": "今京都駅です"}))
    assert [each[-1:] for each in hints] == [[], ["hint B to"], ["hint E to"], []]
    assert find_hints(gazetteer, TRIP, learned=True) == [[], [], []]


def test_a_row_whose_slots_are_not_labelled_casts_no_doubt_on_a_value():
    assert learn_gazetteer([TRIP, model_input({"text": "京都駅"})]) == learn_gazetteer([TRIP])


def test_words_share_features_through_the_dictionary():
    row = model_input({"text": "金沢 京都 かけて 掛ける qwzx"})
    kanazawa, kyoto, kana, _, kanji, unknown = map(set, word_features(row | {"hints": [[]] * 6}))
    assert "part 名詞-固有名詞-地名" in kanazawa & kyoto
    assert "reading カケル" in kana & kanji
    assert "lemma qwzx" in unknown


@pytest.mark.parametrize(("bag", "kept"), [("aab", "ab"), ("aabc", "a"), ("abc", "ab")])
def test_features_that_tie_at_the_limit_go_together_unless_none_would_stay(bag, kept):
    assert commonest([bag], 2) == list(kept)


def test_each_word_finds_its_pieces_in_every_window(tmp_path):
    encoder = Encoder(fetch_encoder(tiny_encoder(tmp_path, ["あしたの"])).config)
    row = {"text": "あしたの " * 200 + "はれ", "tokens": [[0, 3], [3, 4], [1000, 1002]]}
    reading = cut(encoder, row)
    pieces = [encoder.tokenizer.id_to_token(number) for window in reading.windows for number in window.ids]
    assert len(reading.windows) == 2
    found = [[pieces[place] for place in word] for word in reading.words]
    assert found == [["あしたの"], ["あしたの"], ["は", "##れ"]]
