from collections import Counter

import pytest

from annotation.core.tokens import tokenise
from nlu.demo import assistant as demo

RECORDS = demo.records()
ANSWERS = [(record["text"], answer) for record in RECORDS for answer in record.get("annotations", [])]


def test_records_are_distinct_synthetic_and_the_same_every_time():
    assert len(RECORDS) == len({r["id"] for r in RECORDS}) == len({r["text"] for r in RECORDS}) > 400
    for record in RECORDS:
        assert record["meta"] == {"synthetic": True}
        assert not record.keys() & {"split", "intent", "slots"}
    assert demo.records() == RECORDS


def test_part_is_labelled_and_part_waits():
    counts = Counter(len(record.get("annotations", [])) for record in RECORDS)
    shares = {annotators: count / len(RECORDS) for annotators, count in counts.items()}
    assert shares == pytest.approx({3: 0.75, 2: 0.05, 0: 0.2}, abs=0.01)


def test_every_label_is_defined_and_used():
    assert {answer["intent"] for _, answer in ANSWERS} == set(demo.INTENTS)
    assert {slot["label"] for _, answer in ANSWERS for slot in answer["slots"]} == set(demo.SLOTS)


def test_spans_lie_in_the_text_do_not_overlap_and_suit_the_intent():
    for text, answer in ANSWERS:
        end = 0
        for slot in answer["slots"]:
            assert end <= slot["start"] < slot["end"] <= len(text)
            assert answer["intent"] in demo.SLOTS[slot["label"]][1]
            end = slot["end"]


def test_nearly_all_spans_are_on_morpheme_edges():
    aligned = []
    for text, answer in ANSWERS:
        edges = {edge for token in tokenise(text) for edge in (token.start, token.end)}
        aligned += [{slot["start"], slot["end"]} <= edges for slot in answer["slots"]]
    assert sum(aligned) / len(aligned) > 0.95


def test_a_few_items_have_no_majority():
    full = [record["annotations"] for record in RECORDS if len(record.get("annotations", [])) == 3]
    intents = sum(len({a["intent"] for a in answers}) == 3 for answers in full)
    edges = sum(
        len({(a["slots"][-1]["start"], a["slots"][-1]["end"]) for a in answers if a["slots"]}) == 3
        for answers in full
    )
    assert intents >= 2
    assert edges >= 2
    assert intents + edges <= 12
