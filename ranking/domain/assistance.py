"""What a model's predictions say about the labelling.

It suggests no grade: a grade is an opinion, and the score needs each person's own.
"""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from annotation.core import Json
from annotation.kinds.assistance import Doubt
from ranking.domain.params.recommended import FAST
from ranking.domain.types import (
    Content,
    Example,
    ExampleCandidate,
    Prediction,
)

QUICK_MODEL = FAST.name
ORDERS_BY_DEFAULT = False
PARTS: Mapping[str, str] = {}


def uncertainty(prediction: Prediction) -> float:
    """`confidence` is the chance that the top candidate is correct. A lone one may be surely wrong."""
    chance = prediction["confidence"]
    return 1 - chance if len(prediction["scores"]) > 1 else 1 - abs(2 * chance - 1)


def doubts(examples: Sequence[Example], predictions: Sequence[Prediction]) -> list[list[Doubt]]:
    """In each context, the candidate whose verdict the model finds least likely."""
    lists = [
        np.array([prediction["scores"][each["id"]] for each in example["candidates"]])
        for example, prediction in zip(examples, predictions, strict=True)
    ]
    correct = np.array([each["correct"] for example in examples for each in example["candidates"]])
    if correct.all() or not correct.any():
        return [[] for _ in examples]
    against = iter(np.abs(correct - _chances(lists, correct)).tolist())
    return [_doubt(each["candidates"], list(islice(against, len(each["candidates"])))) for each in examples]


def _chances(lists: Sequence[np.ndarray], correct: np.ndarray) -> np.ndarray:
    """Scores have no scale, so the chance of being correct is fitted to each, and to its lead in its list."""
    from sklearn.linear_model import LogisticRegression  # slow to load, and only a worker needs it

    evidence = np.concatenate([np.stack([scores, scores - scores.mean()], axis=1) for scores in lists])
    evidence = (evidence - evidence.mean(0)) / (evidence[:, 0].std() or 1)
    return LogisticRegression().fit(evidence, correct).predict_proba(evidence)[:, 1]


def _doubt(candidates: Sequence[ExampleCandidate], against: Sequence[float]) -> list[Doubt]:
    confidence, candidate = max(zip(against, candidates, strict=True), key=lambda pair: pair[0])
    if confidence <= 0.5:
        return []
    labelled = {"id": candidate["id"], "correct": candidate["correct"]}
    return [Doubt("grade", confidence, labelled, labelled | {"correct": not candidate["correct"]})]


def describe(content: Content, side: Json) -> list[str]:
    [text] = (each["text"] for each in content["candidates"] if each["id"] == side["id"])
    return ["○" if side["correct"] else "△ / ×", text]
