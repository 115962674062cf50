"""A model that learns by gradient descent, and so can use the shared training loop."""

import sys
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

import torch

from annotation.kinds.records import Prediction, Row
from annotation.ml.batches import by_length
from annotation.ml.model import Model

Example = TypeVar("Example")

PREDICTION_BATCH = 64
WARM_UP = 0.1


def rise_and_fall(done: float) -> float:
    """The usual `pace` for a pretrained encoder: a short warm-up, then a straight line down to zero."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


class Network(Model, Generic[Example]):
    batch_words: int
    """The most padded words in a batch, which bounds the memory that long texts take."""
    steps, smallest_batch = 1, sys.maxsize
    """Batches shrink until an epoch has that many steps, since few labels would else give too few.

    By default they keep their full size.
    """
    least_dev = 0
    """Fewer dev rows would pick an epoch by luck, so the last is kept. It suits a rate that falls to zero."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def encode(self, row: Row) -> Example:
        """Turn a row, with or without labels, into numbers. Training does it once for each row."""
        raise NotImplementedError

    def length(self, example: Example) -> int:
        raise NotImplementedError

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        """The mean over the examples."""
        raise NotImplementedError

    def predict_batch(self, batch: Sequence[Example]) -> list[Prediction]:
        raise NotImplementedError

    def score(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> float:
        """The figure that picks the epoch to keep: from 0 to 1, and higher is better."""
        raise NotImplementedError

    def learning_rate(self, name: str) -> float:
        """The full rate of the parameter with that name."""
        return self.params.learning_rate

    def batch_size(self, items: int) -> int:
        return min(self.params.batch_size, max(self.smallest_batch, items // self.steps))

    def pace(self, done: float) -> float:
        """The share of the full rates to use when `done`, from 0 to 1, of the planned epochs are over."""
        return 1.0

    def batches(self, examples: Sequence[Example]) -> list[list[int]]:
        """Batches for work that takes no gradients."""
        return by_length([self.length(each) for each in examples], PREDICTION_BATCH, self.batch_words)

    def predict_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, Prediction]]:
        examples = [self.encode(row) for row in rows]
        for batch in self.batches(examples):
            yield from zip(batch, self.predict_batch([examples[at] for at in batch]), strict=True)
