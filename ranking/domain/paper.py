"""Inaba and Takahashi's Figure 2."""

from annotation.domain import Json
from annotation.domain.outcomes import Outcomes, spread
from annotation.domain.splits import TEST
from ranking.domain.predictions import evaluate, random_order


def report(outcomes: Outcomes) -> Json:
    """Each method's MAP@n over its seeds, beside the exact expectation of a random order."""
    test = outcomes.examples[TEST]
    floor = random_order(test)
    methods = {}
    for arm, seeds in outcomes.predictions.items():
        curves = [evaluate(test, predictions)["map"] for predictions in seeds]
        methods[arm] = {
            "seeds": len(seeds),
            "map": {n: spread(curve[n] for curve in curves) for n in floor["map"]},
        }
    return {"methods": methods, "floor": floor}
