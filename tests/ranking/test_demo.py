from collections import Counter

from ranking.demo import chat as demo

RECORDS = demo.records()


def labels(candidate):
    return [vote["label"] for vote in candidate.get("votes", [])]


def test_records_are_distinct_synthetic_and_the_same_every_time():
    assert len(RECORDS) == len({record["id"] for record in RECORDS}) == 300
    assert len({record["context"][-1]["text"] for record in RECORDS}) == 300
    assert all(record["meta"] == {"synthetic": True} and "split" not in record for record in RECORDS)
    assert demo.records() == RECORDS


def test_contexts_alternate_and_end_with_the_user():
    shapes = {tuple(turn["speaker"] for turn in record["context"]) for record in RECORDS}
    assert shapes == {("user", "system", "user", "system", "user")[start:] for start in range(5)}


def test_lists_repeat_nothing_and_have_the_used_reply_on_the_first_page():
    assert {len(record["candidates"]) for record in RECORDS} == {10, 20, 25}
    for record in RECORDS:
        candidates = record["candidates"]
        assert len({c["id"] for c in candidates}) == len({c["text"] for c in candidates}) == len(candidates)
        [used] = [place for place, candidate in enumerate(candidates) if candidate.get("used")]
        assert used < 10


def test_part_is_labelled_and_part_waits():
    assert Counter(len(labels(record["candidates"][0])) for record in RECORDS) == {3: 225, 2: 12, 1: 3, 0: 60}
    for record in RECORDS:
        assert len({len(labels(candidate)) for candidate in record["candidates"][:10]}) == 1
        assert not any(labels(candidate) for candidate in record["candidates"][10:])


def test_position_does_not_give_the_grade_away():
    correct = Counter(
        place
        for record in RECORDS
        for place, candidate in enumerate(record["candidates"])
        if labels(candidate).count("O") >= 2
    )
    assert len(correct) == 10
    assert max(correct.values()) < 2 * min(correct.values())


def test_the_used_reply_is_usually_but_not_always_good():
    used = [labels(c) for record in RECORDS for c in record["candidates"] if c.get("used")]
    good = [votes.count("O") >= 2 for votes in used if len(votes) == 3]
    assert 0.5 < sum(good) / len(good) < 0.8
