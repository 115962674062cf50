"""Inaba and Takahashi's first comparison (3.2.1): three bags of words and a deep network."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.ml.model import Model, Training
from annotation.ml.vocabulary import pad
from ranking.domain.params.paper import BOW_DNN, BowDnnParams
from ranking.domain.rows import Row, Utterance
from ranking.ml.grams import Bags
from ranking.ml.ranker import RankingNetwork, as_rows, score_scale, targets_of

HIDDEN_LAYERS = 6
REPLY, LAST_TURN, EARLIER_TURNS = range(3)


class Bagged(NamedTuple):
    """Places in the input vector, which is the three bags end to end."""

    context: np.ndarray
    replies: list[np.ndarray]
    targets: list[float]


class BowDnn(RankingNetwork[Bagged]):
    params: BowDnnParams
    batch_words = 65536

    def __init__(self, params: BowDnnParams, config: Json) -> None:
        super().__init__(params, config)
        size = params.hidden_size
        self.numbers = {word: number for number, word in enumerate(config["words"])}
        self.dropout = nn.Dropout(params.dropout)
        self.first = nn.Parameter(0.05 * torch.randn(3 * len(self.numbers), size))
        self.first_bias = nn.Parameter(torch.zeros(size))
        self.rest = nn.Sequential()
        for width in [size] * (HIDDEN_LAYERS - 1) + [1]:
            layer = nn.Linear(size, width)
            # Dropout scales its input up, and six layers would compound that.
            nn.init.normal_(layer.weight, std=(2 * (1 - params.dropout) / size) ** 0.5)
            self.rest.extend([nn.ReLU(), nn.Dropout(params.dropout), layer])

    def encode(self, row: Row) -> Bagged:
        def bag(part: int, utterances: Sequence[Utterance]) -> np.ndarray:
            known = {self.numbers.get(word, -1) for each in utterances for word in each["words"]} - {-1}
            return part * len(self.numbers) + np.array(sorted(known), np.int32)

        context = np.concatenate([bag(LAST_TURN, row["turns"][-1:]), bag(EARLIER_TURNS, row["turns"][:-1])])
        return Bagged(context, [bag(REPLY, [each]) for each in row["candidates"]], targets_of(row))

    def length(self, example: Bagged) -> int:
        return len(example.context) + sum(1 + len(reply) for reply in example.replies)

    def forward(self, batch: Sequence[Bagged]) -> Tensor:
        """One score for each candidate. The first layer reads a context once for all its candidates."""
        contexts = [each.context for each in batch]
        bags = Bags.of(contexts + [reply for each in batch for reply in each.replies], self.device)
        sums = bags.sum(self.first, self.dropout(torch.ones_like(bags.numbers, dtype=torch.float32)))
        owners = torch.tensor([at for at, each in enumerate(batch) for _ in each.replies], device=self.device)
        return self.rest(sums[len(batch) :] + sums.index_select(0, owners) + self.first_bias)[:, 0].float()

    def loss(self, batch: Sequence[Bagged]) -> Tensor:
        targets = pad([[target for each in batch for target in each.targets]], self.device, 0.0)[0]
        return nn.functional.mse_loss(self(batch), targets / self.config["score_scale"])

    def score_batch(self, batch: Sequence[Bagged]) -> Tensor:
        return self.config["score_scale"] * as_rows(self(batch), [len(each.replies) for each in batch])


ARCHITECTURE = BOW_DNN.architecture
PARAMS = BowDnnParams
MODEL = BowDnn


def train(params: BowDnnParams, run: Training) -> tuple[Model, Summary]:
    rows = run.snapshot.train
    # A turn that several contexts of one dialogue repeat was still said only once.
    said = {each["text"]: each["words"] for row in rows for each in row["turns"] + row["candidates"]}
    counts = Counter(word for words in said.values() for word in words).most_common(params.vocabulary_size)
    words = [word for word, count in counts if count >= params.min_count] or [""]
    return BowDnn(params, {"words": words, "score_scale": score_scale(rows)}).learn(run)
