from itertools import permutations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranking.domain.metrics import DEPTHS, average_precisions, mean_average_precision, random_order, ranks


def in_order(flags):
    return [(-place, correct) for place, correct in enumerate(flags)]


def test_case_25_the_divisor_is_the_lesser_of_depth_and_correct():
    precisions = average_precisions(in_order([1, 1, 1, 0, 0, 1, 1]))
    assert precisions[:3] == [1, 1, 1]
    assert precisions[9] == pytest.approx((3 + 4 / 6 + 5 / 7) / 5)


@pytest.mark.parametrize("correct", range(4))
def test_case_26_ties_give_the_mean_over_their_orders(correct):
    assert average_precisions([(0.5, place == correct) for place in range(4)])[3] == pytest.approx(25 / 48)


@given(
    st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=6).filter(
        lambda r: any(c for _, c in r)
    )
)
def test_the_closed_form_equals_trying_every_order(ranked):
    orders = [sorted(order, key=lambda pair: -pair[0]) for order in permutations(ranked)]
    each = [average_precisions(in_order([correct for _, correct in order])) for order in orders]
    assert average_precisions(ranked) == pytest.approx([fmean(column) for column in zip(*each, strict=True)])


def test_case_27_a_context_with_no_correct_candidate_is_counted_but_not_scored():
    metrics = mean_average_precision([in_order([1, 0]), in_order([0, 0])])
    assert (metrics["map"]["1"], metrics["contexts"], metrics["contexts_without_correct"]) == (1, 1, 1)


def test_nothing_to_score_is_null():
    assert mean_average_precision([in_order([0])])["map"] == {str(depth): None for depth in DEPTHS}


def test_map_agrees_with_ranx_where_the_definitions_coincide(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling would take a minute
    from ranx import Qrels, Run, evaluate

    random = Random(0)
    contexts = [[(random.random(), place < correct) for place in range(12)] for correct in [1, 2, 3] * 20]
    qrels = Qrels(
        {f"q{q}": {f"d{d}": 1 for d, (_, ok) in enumerate(each) if ok} for q, each in enumerate(contexts)}
    )
    run = Run(
        {f"q{q}": {f"d{d}": score for d, (score, _) in enumerate(each)} for q, each in enumerate(contexts)}
    )
    ours = mean_average_precision(contexts)["map"]
    assert ours["1"] == pytest.approx(evaluate(qrels, run, "precision@1"))
    for depth in range(3, 11):  # ranx always divides by the number correct
        assert ours[str(depth)] == pytest.approx(evaluate(qrels, run, f"map@{depth}"))


def test_equal_scores_share_a_rank():
    assert ranks([0.1, 0.9, 0.9, 0.5]) == [4, 1, 1, 3]


def test_the_random_floor_is_the_mean_over_every_order():
    shapes = {(4, 2): 2, (3, 1): 1, (2, 0): 5}
    means = []
    for size, correct in [(4, 2), (4, 2), (3, 1)]:
        orders = [
            [(score, at < correct) for at, score in enumerate(each)] for each in permutations(range(size))
        ]
        means.append(mean_average_precision(orders)["map"]["2"])
    floor = random_order(shapes)
    assert floor["map"]["2"] == pytest.approx(sum(means) / 3)
    assert (floor["contexts"], floor["contexts_without_correct"]) == (3, 5)
