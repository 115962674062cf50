"""Inaba and Takahashi's Figure 2."""

from collections import Counter

from annotation.domain import Json
from annotation.domain.outcomes import Outcomes, spread
from annotation.domain.splits import TEST
from ranking.domain.metrics import random_order
from ranking.domain.predictions import evaluate, shape


def report(outcomes: Outcomes) -> Json:
    """Each method's MAP@n over its seeds, beside the exact expectation of a random order."""
    test = outcomes.examples[TEST]
    floor = random_order(Counter(map(shape, test)))
    methods = {}
    for arm, seeds in outcomes.predictions.items():
        curves = [evaluate(test, predictions)["map"] for predictions in seeds]
        methods[arm] = {
            "seeds": len(seeds),
            "map": {n: spread(curve[n] for curve in curves) for n in floor["map"]},
        }
    return {"methods": methods, "floor": floor}
