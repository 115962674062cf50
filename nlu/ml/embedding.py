"""Nagai et al.'s remedy for unknown words (4.2): an embedding that starts from general word vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from annotation.files.general_vectors import NO_ROW
from annotation.files.word_vectors import Vectors
from annotation.ml.lexicon import Lexicon
from annotation.ml.vocabulary import Vocabulary
from nlu.domain.rows import Input

SPREAD = 0.3
"""The standard deviation of a random start."""
GENERAL_LENGTH = 5.0
"""A general vector is stretched to about the length of a random one."""


class WordEmbedding(nn.Module):
    """Rows that learn, for the unknown word and the words of train, then fixed rows for all other words.

    Two tables, so that a step of the optimiser costs the same however many vectors there are.
    With a lexicon, the fixed rows are its own.
    `held` and `mapped` are the paper's future work: see `drift` and `forward`.
    """

    fixed: Tensor
    start: Tensor

    def __init__(
        self,
        seen: list[str],
        unseen: list[str],
        size: int,
        lexicon: Lexicon | None = None,
        *,
        held: bool = False,
        mapped: bool = False,
    ) -> None:
        super().__init__()
        self.vocabulary, self.lexicon = Vocabulary(seen + unseen), lexicon
        self.learned = nn.Parameter(SPREAD * torch.randn(1 + len(seen), size))
        self.register_buffer("fixed", torch.zeros(len(unseen), size))
        # The general vectors of the rows that learn, and zeros for a word that has none.
        self.register_buffer("start", torch.zeros_like(self.learned) if held or mapped else None)
        self.to_task = nn.Parameter(torch.zeros(size, size)) if mapped else None

    def encode(self, row: Input) -> tuple[int, ...]:
        numbers = self.vocabulary.encode(row["words"])
        if not (self.lexicon and row["words"]):
            return numbers
        general = self.lexicon.encode(row["words"], row["grammar"]).tolist()
        return tuple(own or (at and at + len(self.learned)) for own, at in zip(numbers, general, strict=True))

    @torch.no_grad()
    def start_from(self, vectors: Vectors) -> None:
        table = torch.tensor(vectors.table, dtype=torch.float32)
        numbers = torch.tensor(self.vocabulary.encode(vectors.words))
        seen = numbers < len(self.learned)
        self.learned[numbers[seen]] = table[seen]
        self.fixed[numbers[~seen] - len(self.learned)] = table[~seen]
        if self.start is not None:
            self.start[numbers[seen]] = table[seen]

    def drift(self) -> Tensor:
        """The mean squared distance from their start of the words that had a general vector."""
        general = self.start.any(dim=1)
        return ((self.learned - self.start).square().sum(dim=1) * general).sum() / general.sum().clamp(min=1)

    def forward(self, numbers: Tensor) -> Tensor:
        vectors = self._look_up(numbers, self.learned)
        if self.to_task is None:
            return vectors
        # One map for all words, so what the task does to the words of train it does to unseen ones too.
        return vectors + self._look_up(numbers, self.start) @ self.to_task / len(self.to_task) ** 0.5

    def _look_up(self, numbers: Tensor, seen_rows: Tensor) -> Tensor:
        unseen = numbers >= len(self.learned)
        vectors = nn.functional.embedding(numbers.masked_fill(unseen, 0), seen_rows)
        if self.lexicon or len(self.fixed):
            rows = (numbers - len(self.learned)).clamp(min=0)
            fixed = GENERAL_LENGTH * self.lexicon(rows) if self.lexicon else self.fixed[rows]
            vectors = torch.where(unseen[..., None], fixed, vectors)
        return vectors


def general_start(lexicon: Lexicon, rows: Sequence[Input]) -> Vectors:
    """The general vectors of those rows' words."""
    found = {
        word: at
        for row in rows
        for word, at in zip(row["words"], lexicon.encode(row["words"], row["grammar"]), strict=True)
        if at != NO_ROW
    }
    return Vectors(list(found), GENERAL_LENGTH * lexicon.general.table[list(found.values())])
