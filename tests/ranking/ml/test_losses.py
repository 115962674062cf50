from math import exp, inf, log

import pytest
import torch

from ranking.ml.losses import BORROWED, list_loss, matching_loss, pair_accuracy


def loss_of(scores, targets):
    return list_loss(torch.tensor([scores]), torch.tensor([targets]), scale=10).item()


def test_the_top_one_loss_by_hand():
    wanted = [exp(1) / (exp(1) + 1), 1 / (exp(1) + 1)]
    assert loss_of([0, log(3)], [1.0, 0.0]) == pytest.approx(-wanted[0] * log(1 / 4) - wanted[1] * log(3 / 4))


def test_padding_takes_no_probability_and_no_gradient():
    scores = torch.tensor([[0.5, 1.0, 99.0]], requires_grad=True)
    loss = list_loss(scores, torch.tensor([[1.0, 0.0, -inf]]), scale=10)
    loss.backward()
    assert loss.item() == pytest.approx(loss_of([0.5, 1.0], [1.0, 0.0]))
    assert scores.grad.isfinite().all()
    assert scores.grad[0, 2] == 0


def test_a_lone_candidate_gets_a_squared_error():
    assert loss_of([1.5, 7.0], [-5.0, -inf]) == pytest.approx(4)


def test_a_borrowed_negative_competes_but_leaves_a_lone_candidate_lone():
    assert loss_of([3.0, 3.0], [10.0, BORROWED]) == pytest.approx(log(2) + 4)


def test_the_matching_loss_by_hand_and_with_nothing_to_match():
    keys = torch.tensor([[2.0, 0.0], [0.0, 5.0]])
    assert matching_loss(keys[:1], keys, torch.tensor([1])).item() == pytest.approx(log(1 + exp(10)))
    assert matching_loss(keys[:0], keys, torch.tensor([], dtype=torch.long)).item() == 0


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ([[(10, 3), (-5, 1), (-10, 2)]], 2 / 3),
        ([[(-5, 1), (-10, 1)]], 1 / 2),
        ([[(-5, 2), (-10, 1)], [(-5, 9), (-10, 8)]], 1),
        ([[(10, 3)], [(0, 1)], [(-10, 2)]], 2 / 3),
        ([[(10, 3), (10, 1)], [(0, 1)]], 1 / 2),
    ],
    ids=["graded", "tied scores", "none correct", "lone candidates", "no pairs"],
)
def test_pair_accuracy(lists, expected):
    rows = [{"candidates": [{"id": at, "score": pair[0]} for at, pair in enumerate(each)]} for each in lists]
    predictions = [{"scores": {at: pair[1] for at, pair in enumerate(each)}} for each in lists]
    assert pair_accuracy(rows, predictions) == pytest.approx(expected)
