"""Dawid and Skene's method, against crowd-kit's."""

import numpy as np
import pytest
from crowdkit.aggregation import DawidSkene
from pandas import DataFrame

from annotation.stats.reliability import ROUNDS, dawid_skene


@pytest.mark.parametrize(("people", "labels", "right"), [(4, 3, 0.7), (60, 12, 0.8), (3, 2, 1), (5, 1, 1)])
def test_the_true_labels_are_those_of_crowd_kit(people, labels, right):
    random = np.random.default_rng(0)
    votes = np.array(
        [
            (7 * thing, 3 * person, thing % labels if random.random() < right else random.integers(labels))
            for thing in range(80)
            for person in random.choice(people, random.integers(2, 4), replace=False)
        ]
    )
    table = DataFrame(votes, columns=["task", "worker", "label"])
    theirs = DawidSkene(n_iter=ROUNDS, tol=-np.inf).fit_predict_proba(table)
    by_vote = theirs.loc[votes[:, 0], list(range(labels))].to_numpy()
    assert dawid_skene(*votes.T) == pytest.approx(by_vote, abs=1e-7)
