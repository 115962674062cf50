"""A logistic regression on n-grams for the intent, and a linear CRF on windows of words for the slots."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from annotation.core import Json
from nlu.domain.rows import Row
from nlu.ml.bags import BagEmbedding, Bags, commonest
from nlu.ml.features import utterance_features, window_features
from nlu.ml.tagger import Tagger

MOST_FEATURES = 100_000
RATES = {"to_intent": 0.5, "to_tags": 0.1, "crf": 0.3}


@dataclass(frozen=True)
class LinearParams:
    epochs: int = 6
    patience: int = 6
    batch_size: int = 64
    optimiser: str = "adagrad"
    averaging: bool = False
    label_smoothing: float = 0.0


def learn_linear_features(rows: Sequence[Row]) -> Json:
    windows = (bag for row in rows for bag in window_features(row))
    return {
        "utterance_features": commonest(map(utterance_features, rows), MOST_FEATURES),
        "window_features": commonest(windows, MOST_FEATURES),
    }


class LinearTagger(Tagger):
    def __init__(self, config: Json) -> None:
        super().__init__(LinearParams(), config)
        self.to_intent = BagEmbedding(config["utterance_features"], self.intent_count, 0, 0.5, sparse=True)
        self.to_tags = BagEmbedding(config["window_features"], self.tag_count, 0, 0.3, sparse=True)

    def learning_rate(self, name: str) -> float:
        return RATES[name.partition(".")[0]]

    def pace(self, done: float) -> float:
        return 1 - done

    def read(self, row: Row) -> tuple[Bags, Bags]:
        return self.to_intent.encode([utterance_features(row)]), self.to_tags.encode(window_features(row))

    def forward(self, batch: Sequence[tuple[Bags, Bags]]) -> tuple[Tensor, Tensor]:
        utterances, windows = zip(*batch, strict=True)
        counts = torch.tensor([[max(1, len(each.numbers))] for each in utterances], device=self.device)
        return self.to_intent(utterances)[:, 0] / counts.sqrt(), self.to_tags(windows)
