"""The intent from character n-grams and general word vectors.

The vectors give a text's mean meaning, and how near it comes to each of the project's commonest words, so
that a telling word counts in a long text too, and so does its synonym.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, normalize, pad

from annotation.files.general_vectors import NO_ROW
from annotation.ml.lexicon import Lexicon
from nlu.domain.rows import Row
from nlu.ml.bags import commonest
from nlu.ml.features import intent_features
from nlu.ml.margins import Points

MOST_FEATURES = 60_000
MOST_LANDMARKS = 600
SPARSE_SHARE, MEAN_SHARE, LANDMARK_SHARE = 0.45, 0.15, 0.4
CONSTANT = 0.5


class Terms(NamedTuple):
    """An utterance as the classifier reads it."""

    numbers: np.ndarray
    counts: np.ndarray
    words: np.ndarray
    """Their rows among the general vectors."""


class Classifier(nn.Module):
    rarity: Tensor
    landmarks: Tensor
    centre: Tensor
    weights: Tensor

    def __init__(self, names: list[str], intents: int, lexicon: Lexicon | None) -> None:
        super().__init__()
        self.names, self.lexicon = names, lexicon
        self.numbers = {name: number for number, name in enumerate(names)}
        width = lexicon.width + MOST_LANDMARKS if lexicon else 0
        self.register_buffer("landmarks", torch.zeros(MOST_LANDMARKS, lexicon.width if lexicon else 0))
        self.register_buffer("rarity", torch.zeros(len(names)))
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("weights", torch.zeros(len(names) + width + 1, intents))

    @classmethod
    def for_texts(
        cls, rows: Sequence[Row], intents: int, lexicon: Lexicon | None
    ) -> tuple[Self, list[Terms]]:
        """One that has learnt no label yet, only which features are common in these texts."""
        classifier = cls(
            commonest((set(intent_features(row)) for row in rows), MOST_FEATURES), intents, lexicon
        )
        read = [classifier.read(row) for row in rows]
        found = np.bincount(np.concatenate([each.numbers for each in read]), minlength=len(classifier.names))
        classifier.rarity[:] = torch.from_numpy(1 + np.log((1 + len(rows)) / (1 + found)))
        if lexicon:
            counts = Counter(row for each in read for row in set(each.words.tolist()) - {NO_ROW})
            common = torch.tensor([row for row, _ in counts.most_common(MOST_LANDMARKS)], dtype=torch.long)
            classifier.landmarks[: len(common)] = lexicon(common)
        classifier.centre[:] = classifier._meanings(read).mean(0)
        return classifier, read

    def read(self, row: Row) -> Terms:
        counts = Counter(self.numbers[name] for name in intent_features(row) if name in self.numbers)
        words = self.lexicon.encode(row["words"], row["grammar"]) if self.lexicon else np.zeros(0, np.int64)
        return Terms(np.fromiter(counts, np.int64), np.fromiter(counts.values(), np.float32), words)

    def points(self, batch: Sequence[Terms]) -> Points:
        """TF-IDF, the meanings, and a constant."""
        numbers, counts, _ = zip(*batch, strict=True)
        columns, ends = self._joined(numbers)
        values = (1 + self._joined(counts)[0].log()) * self.rarity[columns]
        owners = torch.repeat_interleave(ends.diff())
        lengths = values.new_zeros(len(batch)).index_add_(0, owners, values.square()).sqrt()
        meanings = self._meanings(batch)
        centred = (meanings - self.centre) * meanings.any(1, keepdim=True)
        parts = zip(
            centred.tensor_split([self.landmarks.shape[1]], 1), (MEAN_SHARE, LANDMARK_SHARE), strict=True
        )
        weighed = torch.cat([normalize(part) * math.sqrt(share) for part, share in parts], 1)
        share, dense = SPARSE_SHARE if self.lexicon else 1, pad(weighed, (0, 1), value=CONSTANT)
        return Points(columns, values / lengths[owners] * math.sqrt(share), ends, dense)

    def forward(self, batch: Sequence[Terms]) -> Tensor:
        """The logits, (batch, intents)."""
        return self.points(batch).times(self.weights)

    def _meanings(self, batch: Sequence[Terms]) -> Tensor:
        if not self.lexicon:
            return self.centre.new_zeros(len(batch), 0)
        words, ends = self._joined([each.words for each in batch])
        used, places = words.unique(return_inverse=True)
        vectors, pool = (
            self.lexicon(used),
            partial(embedding_bag, places, offsets=ends, include_last_offset=True),
        )
        mean, nearness = pool(vectors, mode="sum"), pool(vectors @ self.landmarks.T, mode="max")
        return torch.cat([normalize(mean), normalize(nearness)], 1)

    def _joined(self, arrays: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        ends = np.cumsum([0, *map(len, arrays)])
        return torch.from_numpy(np.concatenate(arrays)).to(self.rarity.device), torch.from_numpy(ends).to(
            self.rarity.device
        )
