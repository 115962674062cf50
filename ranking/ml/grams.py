"""An utterance as a set of hashed n-grams, and the table of those that training saw."""

from collections.abc import Sequence
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from ranking.domain.rows import Utterance

FAMILIES = WORD, WORD_PAIR, CHARACTER, CHARACTER_PAIR, CHARACTER_TRIPLE, MARK, ENDING = range(7)
MAX_CHARACTERS = 400
MAX_WORDS = 200

_FAMILY_BITS = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)


def grams_of(utterance: Utterance) -> np.ndarray:
    """Sorted, distinct keys. Characters are not normalised: how a person punctuates tells who they are."""
    text = utterance["text"]
    if len(text) > MAX_CHARACTERS:
        text = text[: MAX_CHARACTERS // 2] + text[-MAX_CHARACTERS // 2 :]
    words = _hashes(["", *utterance["words"][:MAX_WORDS], ""])
    characters = np.frombuffer(f"\n{text}\n".encode("utf-32-le"), np.uint32).astype(np.uint64)
    pairs = characters[:-1] * _MIX + characters[1:]
    families = [
        words[1:-1],
        words[:-1] * _MIX + words[1:],
        characters[1:-1],
        pairs,
        pairs[:-1] * _MIX + characters[2:],
        _hashes([character for character in set(text) if not character.isalnum()]),
        _hashes([text[-1:], text[-2:], text[-4:]]),
    ]
    keys = (np.concatenate(families) * _MIX >> np.uint64(33 + _FAMILY_BITS)).astype(np.int32)
    tags = np.arange(len(families), dtype=np.int32).repeat([len(each) for each in families])
    keys = np.sort(keys << _FAMILY_BITS | tags)
    return keys[np.concatenate([[True], keys[1:] != keys[:-1]])]


def family_of(keys: np.ndarray) -> np.ndarray:
    return keys & (1 << _FAMILY_BITS) - 1


def _hashes(texts: list[str]) -> np.ndarray:
    return np.array([crc32(text.encode()) for text in texts], np.uint64)


class OnCpu(nn.Module):
    """A part that stays behind when its model moves to a GPU: its work is too small to repay the trip."""

    def _apply(self, fn: object, recurse: bool = True) -> Self:
        return self


class GramTable(OnCpu):
    """Numbers the n-grams that are frequent enough to learn from, and knows how rare each is."""

    keys: Tensor
    rarity: Tensor
    """Inverse document frequency, scaled so that an unknown n-gram has 1. That one is the last entry."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("keys", torch.full((size + 1,), np.iinfo(np.int32).max, dtype=torch.int32))
        self.register_buffer("rarity", torch.ones(size + 1))

    @classmethod
    def count(cls, utterances: Sequence[np.ndarray], most: int) -> Self:
        """The commonest n-grams of those that two utterances or more have."""
        keys, counts = np.unique(np.concatenate(utterances), return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[: max(1, min(most, int((counts > 1).sum())))])
        table = cls(len(kept))
        table.keys[:-1] = torch.from_numpy(keys[kept])
        table.rarity[:-1] = torch.from_numpy(1 - np.log(counts[kept]) / np.log(len(utterances) + 1))
        return table

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The number of each key, or `size` for an unknown one."""
        known = self.keys.numpy()
        places = known.searchsorted(keys)
        return np.where(known[places] == keys, places, self.size).astype(np.int32)

    def known(self, keys: np.ndarray) -> np.ndarray:
        numbers = self.find(keys)
        return numbers[numbers < self.size]


class Bags(NamedTuple):
    """Several bags of numbers, end to end, as `embedding_bag` wants them."""

    numbers: Tensor
    owners: Tensor
    offsets: Tensor

    @classmethod
    def of(cls, bags: Sequence[np.ndarray], device: torch.device) -> Self:
        lengths = np.array([len(bag) for bag in bags])
        parts = np.concatenate(bags), np.arange(len(bags)).repeat(lengths), lengths.cumsum() - lengths
        return cls(*(torch.from_numpy(part.astype(np.int64)).to(device) for part in parts))

    def thinned(self, share: float) -> Self:
        """Without a random share of the numbers."""
        kept = (torch.rand(len(self.numbers), device=self.numbers.device) >= share).nonzero()[:, 0]
        return type(self)(self.numbers[kept], self.owners[kept], torch.searchsorted(kept, self.offsets))

    def sum(self, table: Tensor, weights: Tensor | None = None) -> Tensor:
        return nn.functional.embedding_bag(
            self.numbers, table, self.offsets, mode="sum", per_sample_weights=weights
        )

    def unit(self, weights: Tensor) -> Tensor:
        """The weights, scaled so that each bag has length 1."""
        squares = self._replace(numbers=torch.arange(len(weights), device=weights.device))
        return weights * (squares.sum(weights[:, None] ** 2)[self.owners, 0] + 1e-9).rsqrt()
