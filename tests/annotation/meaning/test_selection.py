import numpy as np
import pytest

from annotation.meaning import selection
from annotation.meaning.selection import interleave, order_by_worth, order_vectors
from annotation.meaning.vectors import unit


@pytest.fixture
def order(tmp_path):
    def run(texts, uncertainties=None, labelled=(), copies=None):
        items, known = ([[text] for text in each] for each in (texts, labelled))
        return list(order_by_worth(items, copies or [1] * len(texts), uncertainties, known, tmp_path))

    return run


def clumps(*sizes):
    groups = np.repeat(range(len(sizes)), sizes)
    return groups, unit(np.eye(40)[groups] + np.random.default_rng(0).normal(0, 0.03, (len(groups), 40)))


def test_of_unlike_items_the_least_certain_comes_first(order):
    assert order(["abc", "def", "ghi"], [0.2, 0.9, 0.5]) == [1, 2, 0]


def test_another_spelling_of_a_chosen_item_comes_last(order):
    assert order(["abc", "ＡＢＣ", "xyz", "mno"], [0.9, 0.9, 0.3, 0.3])[-1] in (0, 1)


def test_an_item_like_the_labelled_ones_waits(order):
    assert order(["abc", "xyz"], [0.6, 0.5], labelled=["ABC"]) == [1, 0]


def test_an_item_with_many_copies_comes_sooner(order):
    assert order(["abc", "def", "ghi"], [0.5] * 3, copies=[1, 1, 9])[0] == 2


@pytest.mark.parametrize("doubt", [None, 0.5])
def test_one_large_template_does_not_crowd_out_the_small_groups(doubt):
    groups, vectors = clumps(300, 20, 20, 20)
    ones = np.ones(len(groups))
    found = list(order_vectors(vectors, vectors[:0], ones, ones, doubt and doubt * ones))
    assert sorted(found) == list(range(360))
    assert set(groups[found[: 4 if doubt else 25]]) == {0, 1, 2, 3}


def test_every_item_gets_a_place(order, monkeypatch):
    monkeypatch.setattr(selection, "_EXACT_FOR", 1)
    assert (order([]), order(["a"])) == ([], [0])
    for uncertainties in (None, [0, 0, 0, 0]):
        assert sorted(order(["a", "A", " ", "?"], uncertainties)) == [0, 1, 2, 3]


def test_two_orders_are_spread_evenly():
    assert interleave([6, 5, 4, 3, 2, 1], [7, 8]) == [6, 5, 7, 4, 3, 2, 8, 1]
    assert interleave([], [1, 2]) == [1, 2]
