import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from nlu.domain.examples import model_input
from nlu.domain.metrics import score_predictions
from nlu.domain.spans import Span, as_slots, from_tags, split_at_edges, to_tags
from tests.samples import span


def tagged(tags):
    return {"slots": as_slots(from_tags([(place, place + 1) for place in range(len(tags))], tags))}


def test_case_5_neighbours_with_one_label_stay_two_spans():
    tokens, spans = model_input({"text": "東京大阪間"})["tokens"], [Span(0, 2, "city"), Span(2, 4, "city")]
    assert to_tags(tokens, spans) == ["B-city", "B-city", "O"]
    assert from_tags(tokens, to_tags(tokens, spans)) == spans


def test_case_6_gold_edges_cut_the_display_but_never_the_models_input():
    tokens = model_input({"text": "東京都内のホテル", "slots": [span(0, 3)]})["tokens"]
    assert tokens[:2] == [[0, 2], [2, 4]]
    assert split_at_edges(tokens, [Span(0, 3, "city")])[:3] == [(0, 2), (2, 3), (3, 4)]


def test_case_28_f1_is_strict():
    gold, predicted = tagged(["B-date", "I-date", "O", "B-city"]), tagged(["I-date", "I-date", "O", "B-city"])
    assert score_predictions([(gold, predicted)])["slot_f1"] == pytest.approx(2 / 3)


TAG = st.sampled_from(["O", "B-date", "I-date", "B-city", "I-city"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=8))
def test_f1_agrees_with_strict_seqeval(sentences):
    sentences = [*sentences, [("B-date", "B-city")]]
    gold, predicted = ([[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1))
    theirs = classification_report(
        gold, predicted, mode="strict", scheme=IOB2, output_dict=True, zero_division=0
    )
    ours = score_predictions(zip(map(tagged, gold), map(tagged, predicted), strict=True))
    assert ours["slot_f1"] == pytest.approx(theirs["micro avg"]["f1-score"])
    for label in ("date", "city"):
        assert list(ours["slots"][label].values()) == pytest.approx(list(theirs[label].values()))


def test_a_part_that_is_not_labelled_is_not_judged():
    predicted = {"intent": "A", "slots": [span(0, 2)]}
    metrics = score_predictions([({"intent": "A"}, predicted)])
    assert (metrics["intent_accuracy"], metrics["slot_f1"], metrics["exact_match"]) == (1, None, 1)
    metrics = score_predictions([({"slots": []}, predicted)])
    assert (metrics["intent_accuracy"], metrics["slot_f1"], metrics["exact_match"]) == (None, 0, 0)
