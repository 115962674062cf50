from itertools import pairwise, product

import numpy as np
import pytest
import torch

from nlu.ml.crf import Crf
from nlu.ml.likely_spans import likely_spans
from nlu.ml.scheme import UNLABELLED, Scheme

TAGS = Scheme([], {"a": [], "b": []}).tags
PRESENT = torch.tensor([[True] * 3 + [False] * 2])
INTENT = torch.tensor([1])


@pytest.fixture
def crf():
    torch.manual_seed(0)
    crf = Crf(2, len(TAGS)).requires_grad_(False)
    for weight in crf.parameters():
        weight.normal_()
    return crf


def by_counting(crf, scores):
    """The probability of every valid path through three words."""
    weights = {}
    for path in product(range(len(TAGS)), repeat=3):
        steps = list(pairwise([0, *path, 0]))
        if all(TAGS[after][0] != "I" or TAGS[after][1:] == TAGS[before][1:] for before, after in steps):
            emitted = sum(scores[0, at, tag] + crf.by_intent[1, tag] for at, tag in enumerate(path))
            weights[path] = float((emitted + sum(crf.transitions[step] for step in steps)).exp())
    return {path: weight / sum(weights.values()) for path, weight in weights.items()}


@pytest.mark.parametrize("tags", [(1, 2, 0), (0, 3, 3), (1, UNLABELLED, 0), (UNLABELLED,) * 3])
def test_the_loss_sums_over_the_paths_that_fit_the_labels(crf, tags):
    scores = torch.randn(1, 5, len(TAGS))
    fitting = sum(
        chance
        for path, chance in by_counting(crf, scores).items()
        if all(wanted in (tag, UNLABELLED) for tag, wanted in zip(path, tags, strict=True))
    )
    loss = crf.loss(scores, PRESENT, INTENT, torch.tensor([[*tags, UNLABELLED, UNLABELLED]]))
    assert loss.item() == pytest.approx(-np.log(fitting), abs=1e-4)


def test_marginals_sum_over_valid_paths_whatever_the_padding(crf):
    scores, expected = torch.randn(1, 5, len(TAGS)), torch.zeros(3, len(TAGS))
    for path, chance in by_counting(crf, scores).items():
        expected[range(3), path] += chance
    torch.testing.assert_close(crf.marginals(scores, PRESENT, INTENT)[0, :3], expected)


def test_a_span_under_even_odds_is_kept_but_not_one_that_overlaps_a_likelier():
    marginals = np.array([[0.6, 0.4, 0, 0, 0], [1, 0, 0, 0, 0], [0, 0.45, 0, 0.55, 0], [0, 0, 0.45, 0, 0.55]])
    assert likely_spans(marginals) == [(pytest.approx(0.55), 2, 3, 1), (pytest.approx(0.4), 0, 0, 0)]


@pytest.mark.parametrize(
    ("intents", "label", "confidence"), [([0.9, 0.1], "to", 0.54), ([0.2, 0.8], "date", 0.32)]
)
def test_the_intent_decides_which_spans_may_be_chosen(intents, label, confidence):
    scheme = Scheme(["go", "forecast"], {"to": ["go"], "date": []})
    marginals = np.array([[0, 0.6, 0, 0.4, 0], [0, 0, 0.6, 0, 0.4]])
    chosen = scheme.choose([[0, 2], [2, 3]], np.array(intents), marginals, max(intents))
    assert chosen["slots"] == [{"start": 0, "end": 3, "label": label}]
    assert chosen["confidence"] == pytest.approx(confidence)
