"""Inaba and Takahashi's Figure 2."""

from collections import Counter
from typing import TypedDict

from annotation.core.splits import TEST
from annotation.kinds.outcomes import Outcomes, Spread, spread
from ranking.domain.analysis import ranking_of
from ranking.domain.metrics import MeanAveragePrecision, mean_average_precision, random_order
from ranking.domain.predictions import shape


class Method(TypedDict):
    seeds: int
    map: dict[str, Spread]
    """By depth."""


class Report(TypedDict):
    methods: dict[str, Method]
    floor: MeanAveragePrecision


def report(outcomes: Outcomes) -> Report:
    """Each method's MAP@n over its seeds, beside the exact expectation of a random order."""
    test = outcomes.examples[TEST]
    floor = random_order(Counter(map(shape, test)))
    methods: dict[str, Method] = {}
    for arm, seeds in outcomes.predictions.items():
        curves = [
            mean_average_precision(ranking_of(row, predictions[row["id"]]) for row in test)["map"]
            for predictions in seeds
        ]
        methods[arm] = {
            "seeds": len(seeds),
            "map": {n: spread(curve[n] for curve in curves) for n in floor["map"]},
        }
    return {"methods": methods, "floor": floor}
