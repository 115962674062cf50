"""The labels that a tagger knows, and how its probabilities become a valid prediction."""

from collections.abc import Sequence

import numpy as np

from annotation.core import Json
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.metrics import score_predictions
from nlu.domain.rows import Row
from nlu.domain.spans import OUTSIDE, Offsets, Span, as_slots, as_spans, from_tags, to_tags
from nlu.domain.types import Prediction
from nlu.ml.likely_spans import WORTHWHILE, likely_spans

UNLABELLED = -100
"""The target that a loss skips."""
ENOUGH_DEV = 300
"""Fewer dev rows can neither pick an epoch nor calibrate a confidence."""


def learn_labels(snapshot: SnapshotFiles) -> Json:
    """The intents and slots that occur in train, and the intents that each of those slots is tied to."""
    intents = {row["intent"] for row in snapshot.train if row.get("intent") is not None}
    slots = {slot["label"] for row in snapshot.train for slot in row.get("slots") or ()}
    ties = snapshot.labels.get("slots", {})
    return {"intents": sorted(intents), "slots": {slot: ties.get(slot, []) for slot in sorted(slots)}}


def dev_score(rows: Sequence[Row], predictions: Sequence[Prediction]) -> float:
    """The mean of intent accuracy and slot F1, or whichever of them can be scored."""
    metrics = score_predictions(zip(rows, predictions, strict=True))
    figures = [each for each in (metrics["intent_accuracy"], metrics["slot_f1"]) if each is not None]
    return sum(figures) / len(figures) if figures else 0.0


class Scheme:
    def __init__(
        self, intents: list[str], slots: dict[str, list[str]], worthwhile: float = WORTHWHILE
    ) -> None:
        self.worthwhile = worthwhile
        self.intents = intents
        self.slots = slots
        self.tags = [OUTSIDE, *(f"{prefix}-{slot}" for slot in slots for prefix in "BI")]
        self._intent_numbers = {intent: number for number, intent in enumerate(intents)}
        self._tag_numbers = {tag: number for number, tag in enumerate(self.tags)}

    def intent_target(self, row: Row) -> int:
        return self._intent_numbers.get(row.get("intent", ""), UNLABELLED)

    def tag_targets(self, row: Row) -> list[int]:
        if row.get("slots") is None:
            return [UNLABELLED] * len(row["tokens"])
        tags = to_tags(row["tokens"], as_spans(row["slots"]))
        return [self._tag_numbers.get(tag, UNLABELLED) for tag in tags]

    def decode(self, tokens: Offsets, intents: np.ndarray, tags: np.ndarray) -> Prediction:
        """The likeliest intent, then the likeliest valid tags that it allows, from log-probabilities."""
        intent, allowed = self._likeliest(intents)
        path, likelihood = best_path(np.where(allowed, tags, -np.inf))
        spans = from_tags(tokens, [self.tags[number] for number in path])
        confidence = np.exp(likelihood + (intents.max() if self.intents else 0))
        return _prediction(intent, spans, float(confidence), np.exp(intents) if self.intents else np.ones(1))

    def choose(self, tokens: Offsets, intents: np.ndarray, marginals: np.ndarray, sure: float) -> Prediction:
        """The likeliest intent, then the likely spans that it allows, from a CRF's probabilities.

        `sure` is the chance that this intent is right.
        """
        intent, allowed = self._likeliest(intents)
        chances, labels, spans = marginals[: len(tokens), 0].copy(), list(self.slots), []
        for chance, first, last, slot in likely_spans(marginals[: len(tokens)] * allowed, self.worthwhile):
            spans.append(Span(tokens[first][0], tokens[last][1], labels[slot]))
            chances[first : last + 1] = [chance] + [1] * (last - first)
        confidence = min(1.0, float(sure * chances.prod()))
        others = np.sort(intents)[:-1] * (1 - sure) / max(1 - intents.max(), 1e-6)
        return _prediction(intent, spans, confidence, np.append(others.clip(max=min(sure, 1 - sure)), sure))

    def against(self, row: Row, intents: np.ndarray, marginals: np.ndarray) -> dict[str, float]:
        """For each part of the row's label, the model's chance of being right if either it or the label is.

        A tagging is as weak as its weakest word. An intent that the model never learnt counts as its least
        likely one, and such a slot is passed over.
        """
        intent = self.intent_target(row)
        labelled = intents.min() if intent == UNLABELLED else intents[intent]
        words = [(each, tag) for each, tag in zip(marginals, self.tag_targets(row), strict=False) if tag >= 0]
        return {
            "intent": _lead(intents.max(), labelled),
            "slots": max((_lead(each.max(), each[tag]) for each, tag in words), default=0.5),
        }

    def _likeliest(self, intents: np.ndarray) -> tuple[str | None, np.ndarray]:
        """The intent, and which tags it allows."""
        intent = self.intents[intents.argmax()] if self.intents else None
        allowed = [intent is None or not ties or intent in ties for ties in self.slots.values()]
        return intent, np.array([True, *np.repeat(allowed, 2)])


def _lead(own: float, other: float) -> float:
    return float(own) / (float(own) + float(other))  # float32 would round the strongest all to 1


def _prediction(
    intent: str | None, spans: Sequence[Span], confidence: float, intents: np.ndarray
) -> Prediction:
    """`intent_chances` are those of the two likeliest intents."""
    chances = np.sort(np.append(intents, 0))[:-3:-1].tolist()
    return {"intent": intent, "slots": as_slots(spans), "confidence": confidence, "intent_chances": chances}


def best_path(scores: np.ndarray) -> tuple[list[int], float]:
    """Viterbi over (words, tags) in the order O, B-x, I-x, B-y…, where I-x must follow B-x or I-x."""
    inside = np.arange(2, scores.shape[1], 2)
    totals = np.full(scores.shape[1], -np.inf)
    totals[0] = 0  # a text begins as if after an O
    origins = np.empty(scores.shape, dtype=np.int32)
    for origin, row in zip(origins, scores, strict=True):
        origin[:] = totals.argmax()
        origin[inside] = inside - (totals[inside - 1] >= totals[inside])
        totals = totals[origin] + row
    path = [int(totals.argmax())]
    for origin in origins[::-1]:
        path.append(int(origin[path[-1]]))
    return path[-2::-1], float(totals.max())
