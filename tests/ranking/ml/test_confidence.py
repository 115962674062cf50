import numpy as np
import pytest

from annotation.ml.confidence import confidence, fit_curve


@pytest.mark.parametrize("length", [1, 5])
def test_confidence_is_the_share_of_top_candidates_that_are_correct(length):
    random = np.random.default_rng(0)
    logits = random.normal(-1, 2, (3000, length))
    correct = random.random(logits.shape) < 1 / (1 + np.exp(-logits))
    scores = (1000 * logits + 7).tolist()
    curve = fit_curve(scores, correct.tolist())
    stated = np.array([confidence(each, curve) for each in scores])
    assert np.abs(stated - 1 / (1 + np.exp(-logits.max(1)))).mean() < 0.03


def test_a_few_lucky_lists_give_no_certainty():
    curve = fit_curve([[1.0, 0.0]] * 3, [[True, False]] * 3)
    assert 0.5 < confidence([1.0, 0.0], curve) < 0.95


def test_candidates_that_tie_share_the_outcome():
    curve = fit_curve([[0.0] * 4] * 500, [[True, False, False, False]] * 500)
    assert confidence([0.0] * 4, curve) == pytest.approx(0.25, abs=0.01)
