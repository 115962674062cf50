"""Nagai et al.'s remedy for unknown words (4.2): an embedding that starts from general word vectors."""

import torch
from torch import Tensor, nn

from annotation.ml.vectors import Vectors
from annotation.ml.vocabulary import Vocabulary

SPREAD = 0.3
"""The standard deviation of a random start."""


class WordEmbedding(nn.Module):
    """Rows that learn, for the unknown word and the words of train, then fixed rows for all other words.

    Two tables, so that a step of the optimiser costs the same however many vectors there are.
    """

    fixed: Tensor

    def __init__(self, seen: list[str], unseen: list[str], size: int) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(seen + unseen)
        self.learned = nn.Parameter(SPREAD * torch.randn(1 + len(seen), size))
        self.register_buffer("fixed", torch.zeros(len(unseen), size))

    @torch.no_grad()
    def start_from(self, vectors: Vectors) -> None:
        table = torch.tensor(vectors.table, dtype=torch.float32)
        numbers = torch.tensor(self.vocabulary.encode(vectors.words))
        seen = numbers < len(self.learned)
        self.learned[numbers[seen]] = table[seen]
        self.fixed[numbers[~seen] - len(self.learned)] = table[~seen]

    def forward(self, numbers: Tensor) -> Tensor:
        unseen = numbers >= len(self.learned)
        vectors = nn.functional.embedding(numbers.masked_fill(unseen, 0), self.learned)
        if len(self.fixed):
            fixed = self.fixed[(numbers - len(self.learned)).clamp(min=0)]
            vectors = torch.where(unseen[..., None], fixed, vectors)
        return vectors
