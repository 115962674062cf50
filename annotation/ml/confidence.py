"""From scores on any scale to the chance that the top one, of candidates or of intents, is right."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np


class Curve(TypedDict):
    centre: float
    spread: float
    weights: list[float]


UNFITTED: Curve = {"centre": 0.0, "spread": 1.0, "weights": [0.0, 0.0, 0.0]}
_PENALTY = 1.0


def confidence(scores: Sequence[float], curve: Curve) -> float:
    return float(_sigmoid(_evidence(scores, curve) @ curve["weights"]))


def fit_curve(lists: Sequence[Sequence[float]], correct: Sequence[Sequence[bool]]) -> Curve:
    """A logistic regression on held-out lists. Its penalty keeps a handful of them from giving certainty."""
    pooled = np.concatenate(lists)
    curve = Curve(centre=float(pooled.mean()), spread=float(pooled.std()) or 1.0, weights=[])
    evidence = np.array([_evidence(scores, curve) for scores in lists])
    # Candidates that tie at the top share the outcome.
    hits = [
        np.mean(flags, where=np.equal(each, max(each))) for each, flags in zip(lists, correct, strict=True)
    ]
    weights = np.zeros(3)
    for _ in range(25):  # Newton's method
        chances = _sigmoid(evidence @ weights)
        curvature = evidence.T * (chances * (1 - chances)) @ evidence + _PENALTY * np.eye(3)
        weights -= np.linalg.solve(curvature, evidence.T @ (chances - hits) + _PENALTY * weights)
    return curve | {"weights": weights.tolist()}


def _evidence(scores: Sequence[float], curve: Curve) -> np.ndarray:
    """A constant, the top score, and its lead over the second, which a lone candidate does not have."""
    top = (np.sort(scores)[-2:] - curve["centre"]) / curve["spread"]
    return np.array([1, top[-1], top[-1] - top[0]])


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
