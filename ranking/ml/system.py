"""The order that the deployed system gave (3.2.2), read from the imported records."""

from collections.abc import Iterator, Sequence

from annotation.core.child_messages import Summary
from annotation.core.problems import Problem
from annotation.ml.model import Model, Training
from ranking.domain.params.paper import SYSTEM, NoParams
from ranking.domain.rows import Row, RowCandidate
from ranking.ml.ranker import Ranker


class System(Ranker):
    reads_text = False

    def score_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, list[float]]]:
        return enumerate(_scores(row["candidates"]) for row in rows)


def _scores(candidates: list[RowCandidate]) -> list[float]:
    """A candidate without a system_score goes first if it was used, and otherwise last."""
    given = [each["system_score"] for each in candidates if each.get("system_score") is not None] or [0.0]
    return [
        float(each["system_score"])
        if each.get("system_score") is not None
        else (max(given) + 1 if each.get("used") else min(given) - 1)
        for each in candidates
    ]


ARCHITECTURE = SYSTEM.architecture
PARAMS = NoParams
MODEL = System


def train(params: NoParams, run: Training) -> tuple[Model, Summary]:
    candidates = (each for row in run.snapshot.train + run.snapshot.dev for each in row["candidates"])
    if not any(each.get("system_score") is not None or each.get("used") for each in candidates):
        raise Problem(
            "No candidate in train or dev has a “system_score” or is marked “used”, "
            "so there is no system to compare with."
        )
    return System(params, {}).without_training(run)
