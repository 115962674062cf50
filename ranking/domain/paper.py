"""Inaba and Takahashi's Figure 2 and Table 2."""

from collections.abc import Iterable, Mapping

from annotation.domain import Json
from annotation.domain.outcomes import Outcomes, spread
from annotation.domain.splits import TEST
from ranking.domain.metrics import ranks
from ranking.domain.predictions import counted, evaluate, random_order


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


def rank_table(example: Json, predictions: Iterable[Mapping[str, Json]]) -> list[Json]:
    """Each method's rank for each candidate of one context, in the order of the first method."""
    candidates = counted(example)
    columns = [
        ranks([predicted[example["id"]]["scores"][candidate["id"]] for candidate in candidates])
        for predicted in predictions
    ]
    rows = [{**candidate, "ranks": row} for candidate, *row in zip(candidates, *columns, strict=True)]
    return sorted(rows, key=lambda row: row["ranks"])
