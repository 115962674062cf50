"""A logistic regression on n-grams for the intent, and a linear CRF on windows of words for the slots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from annotation.core import Json
from annotation.ml.lexicon import Lexicon
from annotation.ml.vocabulary import pad
from nlu.domain.rows import Row
from nlu.ml.bags import BagEmbedding, Bags, commonest
from nlu.ml.classifier import Classifier, Terms
from nlu.ml.features import utterance_features, window_features
from nlu.ml.tagger import Tagger

MOST_FEATURES = 100_000
RATES = {"from_general": 0.2, "to_tags": 0.1, "crf": 0.3}


@dataclass(frozen=True)
class LinearParams:
    epochs: int = 6
    patience: int = 6
    batch_size: int = 64
    optimiser: str = "adagrad"
    averaging: bool = False
    label_smoothing: float = 0.0


class Inputs(NamedTuple):
    utterance: Terms | Bags
    windows: Bags
    words: np.ndarray
    """Their rows among the general vectors."""


def learn_window_features(rows: Sequence[Row]) -> list[str]:
    return commonest((bag for row in rows for bag in window_features(row)), MOST_FEATURES)


class LinearTagger(Tagger):
    def __init__(self, config: Json) -> None:
        super().__init__(LinearParams(), config)
        lexicon = Lexicon.for_config(config)
        self.to_intent: Classifier | BagEmbedding = (
            Classifier(config["intent_features"], self.intent_count, lexicon)
            if "intent_features" in config
            else BagEmbedding(config["utterance_features"], self.intent_count, 0, 0.5)  # stored by 0.2
        )
        self.from_general = (
            nn.Conv1d(lexicon.width, self.tag_count, 3, padding=1, bias=False) if lexicon else None
        )
        if self.from_general:
            nn.init.zeros_(self.from_general.weight)
        self.to_tags = BagEmbedding(config["window_features"], self.tag_count, 0, 0.3, sparse=True)

    @property
    def lexicon(self) -> Lexicon | None:
        return self.to_intent.lexicon if isinstance(self.to_intent, Classifier) else None

    def learning_rate(self, name: str) -> float:
        return RATES[name.partition(".")[0]]

    def pace(self, done: float) -> float:
        return 1 - done

    def read(self, row: Row) -> Inputs:
        windows = self.to_tags.encode(window_features(row))
        if isinstance(self.to_intent, BagEmbedding):
            return Inputs(self.to_intent.encode([utterance_features(row)]), windows, np.zeros(0))
        terms = self.to_intent.read(row)
        return Inputs(terms, windows, terms.words)

    def forward(self, batch: Sequence[Inputs]) -> tuple[Tensor, Tensor]:
        utterances, windows, words = zip(*batch, strict=True)
        logits, scores = self.to_intent(utterances), self.to_tags(windows)
        if isinstance(self.to_intent, BagEmbedding):
            counts = torch.tensor([[max(1, len(each.numbers))] for each in utterances], device=self.device)
            logits = logits[:, 0] / counts.sqrt()
        if self.lexicon and self.from_general:
            vectors = dropout(
                self.lexicon(pad([each.tolist() or [0] for each in words], self.device)), 0.3, self.training
            )
            scores = scores + self.from_general(vectors.mT).mT
        return logits, scores
