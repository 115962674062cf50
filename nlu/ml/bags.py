"""Bags of named features, each summed into one vector."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Bags(NamedTuple):
    numbers: np.ndarray
    """The features of all the bags, end to end."""
    sizes: np.ndarray


def commonest(bags: Iterable[Iterable[str]], most: int) -> list[str]:
    """The features worth a row. If there are too many, the rarest go, with all that are as rare."""
    counts = Counter(name for bag in bags for name in bag).most_common()
    too_rare = counts[most][1] if len(counts) > most else 0
    return [name for name, count in counts[:most] if count > too_rare or too_rare == counts[0][1]]


class BagEmbedding(nn.Module):
    """With `sparse`, a step costs the same however large the table is."""

    def __init__(
        self, names: list[str], size: int, spread: float, dropout: float, *, sparse: bool = False
    ) -> None:
        super().__init__()
        self.numbers = {name: number for number, name in enumerate(names)}
        self.table = nn.Parameter(spread * torch.randn(len(names), size))
        self.dropout, self.sparse = dropout, sparse

    def encode(self, bags: Iterable[Iterable[str]]) -> Bags:
        """Unknown features are left out. Never no bags, because an LSTM cannot read nothing."""
        known = [[self.numbers[name] for name in bag if name in self.numbers] for bag in bags] or [[]]
        numbers = np.array([number for bag in known for number in bag], np.int32)
        return Bags(numbers, np.array([len(bag) for bag in known]))

    def forward(self, batch: Sequence[Bags]) -> Tensor:
        """(batch, bags, size), with zeros for padding."""
        longest, device = max(len(each.sizes) for each in batch), self.table.device
        sizes = np.zeros((len(batch), longest), np.int64)
        for row, each in zip(sizes, batch, strict=True):
            row[: len(each.sizes)] = each.sizes
        numbers = torch.from_numpy(np.concatenate([each.numbers for each in batch])).long()
        ends = torch.from_numpy(np.append(0, sizes.cumsum()))
        if self.training:
            kept = torch.rand(len(numbers)) >= self.dropout
            numbers, ends = numbers[kept], F.pad(kept.cumsum(0), (1, 0))[ends]
        used, places = numbers.to(device).unique(return_inverse=True)
        rows = F.embedding(used, self.table, sparse=self.sparse)
        sums = F.embedding_bag(places, rows, ends.to(device), mode="sum", include_last_offset=True)
        return sums.view(len(batch), longest, -1) / (1 - self.dropout * self.training)
