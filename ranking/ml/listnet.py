"""The deployed system's method (3.2.2): ListNet (Cao et al. 2007), linear in pairs of words."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.ml.model import Model, Training
from annotation.ml.vocabulary import pad
from ranking.domain.params.paper import LISTNET, ListNetParams
from ranking.domain.rows import Row, Utterance
from ranking.ml.losses import list_loss
from ranking.ml.ranker import RankingNetwork, as_rows, score_scale, targets_of


class Hashed(NamedTuple):
    last: np.ndarray
    earlier: np.ndarray
    replies: list[np.ndarray]
    targets: list[float]


class ListNet(RankingNetwork[Hashed]):
    params: ListNetParams
    batch_words = 2_000_000  # pairs, here

    def __init__(self, params: ListNetParams, config: Json) -> None:
        super().__init__(params, config)
        self.pairs = nn.Parameter(torch.zeros(2**params.hash_bits))
        # All pairs of a word with itself also share a weight, which holds for unseen words too.
        self.same = nn.Parameter(torch.zeros(2))

    def encode(self, row: Row) -> Hashed:
        def hashed(utterances: Sequence[Utterance]) -> np.ndarray:
            words = (word for each in utterances for word in each["words"][: self.params.max_words])
            # Pairs with the empty word are the features of a word alone.
            return np.array(sorted({crc32(word.encode()) for word in ("", *words)}), np.uint32)

        turns = row["turns"][-self.params.max_turns :]
        replies = [hashed([each]) for each in row["candidates"]]
        return Hashed(hashed(turns[-1:]), hashed(turns[:-1]), replies, targets_of(row))

    def length(self, example: Hashed) -> int:
        return (len(example.last) + len(example.earlier)) * sum(map(len, example.replies))

    def score_batch(self, batch: Sequence[Hashed]) -> Tensor:
        pairs, sizes, same = (
            torch.from_numpy(np.concatenate(parts)).to(self.device)
            for parts in zip(*map(self._features, batch), strict=True)
        )
        owners = torch.repeat_interleave(sizes, output_size=len(pairs))
        sums = self.pairs.new_zeros(len(sizes)).index_add(0, owners, self.pairs.index_select(0, pairs))
        scores = sums * sizes.rsqrt() + (same * self.same).sum(1)
        return as_rows(scores, [len(each.replies) for each in batch])

    def loss(self, batch: Sequence[Hashed]) -> Tensor:
        targets = pad([each.targets for each in batch], self.device, -math.inf)
        return list_loss(self.score_batch(batch), targets, self.config["score_scale"]).mean()

    def _features(self, example: Hashed) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pairs of all the replies, how many each has, and how many of its words the context has."""
        words, lengths = np.concatenate(example.replies), np.array([len(each) for each in example.replies])
        heard = np.concatenate([example.last, ~example.earlier])
        mixed = (words[:, None] * np.uint32(0x85EBCA6B) ^ heard) * np.uint32(0x9E3779B1)
        pairs = (mixed >> np.uint32(32 - self.params.hash_bits)).astype(np.int32).ravel()
        shared = np.column_stack(
            [(words[:, None] == part).any(1) for part in (example.last, example.earlier)]
        )
        same = np.add.reduceat(shared.astype(np.float32), lengths.cumsum() - lengths)
        return pairs, lengths * len(heard), (same / np.sqrt(lengths)[:, None]).astype(np.float32)


ARCHITECTURE = LISTNET.architecture
PARAMS = ListNetParams
MODEL = ListNet


def train(params: ListNetParams, run: Training) -> tuple[Model, Summary]:
    return ListNet(params, {"score_scale": score_scale(run.snapshot.train)}).learn(run)
