"""Against SciPy, and against values from statsmodels 0.15.0 and ppi-python 0.2.3 for the same numbers."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from annotation.stats.means import holm, mean, powered_mean
from benchmarks.systems import JUDGES, replay_coverage

AT = np.arange(400)
VALUES = 6 * np.sin(AT * 1.7) + 3 * np.cos(AT * AT)
PREDICTIONS = 6 * np.sin(AT * 1.7) + 3 * np.sin(AT * AT * 0.3) + 2
PART = np.where(AT < 100, VALUES, np.nan)


def test_with_one_value_a_dialogue_it_is_students_test():
    expected, found = stats.ttest_1samp(VALUES[:40] + 1, 0), mean(VALUES[:40] + 1, AT[:40]).difference()
    assert [found["p"], found["low"], found["high"]] == approx(
        [expected.pvalue, *expected.confidence_interval()]
    )


def test_means_with_no_dialogue_in_common_get_welchs_test():
    first, second = VALUES[:30], 2 * VALUES[30:80] + 3
    expected = stats.ttest_ind(first, second, equal_var=False)
    found = (mean(first, AT[:30], 80) - mean(second, AT[30:80], 80)).difference()
    assert [found["p"], found["low"], found["high"]] == approx(
        [expected.pvalue, *expected.confidence_interval()]
    )


def test_dialogues_of_unequal_length_get_the_jackknifes_variance_and_fewer_degrees_of_freedom():
    found = mean(VALUES[:100], np.sqrt(AT[:100]).astype(int))
    assert found.value == approx(VALUES[:100].mean())
    assert found.variance == approx(0.0779830003)  # statsmodels: OLS on a constant, cov_type="cluster-crv3"
    assert (found.dialogues, 5 < found.freedom < 9) == (10, True)


def test_saying_each_thing_five_times_in_its_dialogue_makes_nothing_surer():
    once, often = mean(VALUES[:30], AT[:30]), mean(np.repeat(VALUES[:30], 5), np.repeat(AT[:30], 5))
    assert often.estimate(-10, 10) == approx(once.estimate(-10, 10))


def test_a_share_gets_wilsons_interval():
    found = mean((AT[:40] < 37).astype(float), AT[:40]).estimate(0, 1)
    # statsmodels: proportion_confint(0.925 * 39, 39, method="wilson"), at the level of t with 39 degrees
    assert [found["low"], found["high"]] == approx([0.7940119196, 0.9752852818])


def test_what_cannot_be_known_is_null():
    nothing, one = mean(np.array([np.nan]), AT[:1]), mean(np.array([1.0, 3.0]), np.zeros(2, int))
    assert nothing.difference(20) == {"value": None, "low": None, "high": None, "p": None}
    assert one.estimate(-10, 10) == {"value": 2, "low": None, "high": None}
    assert (one - mean(VALUES[:1], AT[:1])).difference(20)["p"] is None


def test_a_few_dialogues_that_all_agree_prove_little():
    alike = mean(np.full(3, 0.1), AT[:3])
    assert alike.difference(20)["p"] == 0.25  # as often as three coins fall alike
    assert alike.difference(20)["low"] < 0
    assert mean(np.zeros(30), AT[:30]).difference(20)["p"] == 1
    exact = stats.binomtest(30, 30).proportion_ci()
    assert mean(np.ones(30), AT[:30]).estimate(0, 1) == approx({"value": 1, "low": exact.low, "high": 1})


def test_holms_correction_passes_over_tests_that_could_not_be_made():
    # statsmodels: multipletests([0.01, 0.04, 0.03, 0.005, 0.6], method="holm")
    assert holm([0.01, 0.04, None, 0.03, 0.005, 0.6]) == approx([0.04, 0.09, None, 0.09, 0.025, 0.6])


def test_it_is_the_estimate_of_ppi_python():
    found = powered_mean(PART, PREDICTIONS, AT)
    # ppi_mean_pointestimate at the same weight, lam = slope * 300 / 400
    assert found.value == approx(0.26807165)
    # ppi_mean_ci(alpha=0.05), which tunes lam itself and takes no heed of a small sample
    interval = found.estimate(-10, 10)
    assert [interval["low"], interval["high"]] == approx([-0.4250903, 0.9609153], abs=0.03)


def test_neither_a_bias_of_the_predictions_nor_their_scale_moves_anything():
    expected = powered_mean(PART, PREDICTIONS, AT).estimate(-10, 10)
    assert powered_mean(PART, PREDICTIONS / 50 + 7, AT).estimate(-10, 10) == approx(expected)


@pytest.mark.parametrize(
    "values, predictions",
    [
        (PART, np.full(400, 10.0)),
        (PART, -PREDICTIONS),
        (PART, np.full(400, np.nan)),
        (PART, np.where(AT < 100, PREDICTIONS, np.nan)),
        (PART, np.where(AT < 100, np.nan, PREDICTIONS)),
        (PART, np.where(AT == 399, 1e12, PREDICTIONS)),
        (VALUES, PREDICTIONS),
        (np.where(AT < 6, VALUES, np.nan), VALUES),
    ],
    ids=["constant", "contrary", "none", "on the part", "off the part", "wild", "all known", "tiny part"],
)
def test_predictions_that_cannot_help_change_nothing(values, predictions):
    assert powered_mean(values, predictions, AT).estimate(-10, 10) == mean(values, AT).estimate(-10, 10)


def test_predictions_with_gaps_help_less():
    gaps = np.where(AT % 2, PREDICTIONS, np.nan)
    margins = [each.margin for each in (powered_mean(PART, PREDICTIONS, AT), powered_mean(PART, gaps, AT))]
    assert margins[0] < margins[1] < mean(PART, AT).margin


@pytest.mark.parametrize("judge", JUDGES)
def test_intervals_cover_the_truth_whatever_the_judge(judge):
    found = replay_coverage(judge, dialogues=150, turns=3, share=0.3, replays=1000, seed=3)
    assert found.coverage >= 0.93
    assert found.width <= (0.8 if judge == "good" else 1)
    assert abs(found.bias) < 0.1
