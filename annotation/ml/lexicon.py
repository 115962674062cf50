"""The general word vectors as part of a model, so that a stored one predicts the same anywhere."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from annotation.core import Json
from annotation.files.general_vectors import GeneralVectors


class Lexicon(nn.Module):
    """It starts empty: `of` or a stored model fills it. It never learns."""

    table: Tensor
    hashes: Tensor
    rows: Tensor

    def __init__(self, words: int, rows: int, width: int) -> None:
        super().__init__()
        self.width, self.shape = width, [words, rows, width]
        """What it is built from, which belongs in the model's config."""
        # The same memory as the buffers have on the CPU, where words are looked up on any device.
        self.general = GeneralVectors(
            np.zeros((rows, width), np.float16), np.zeros(words, np.int64), np.zeros(words, np.int16)
        )
        for name, array in vars(self.general).items():
            self.register_buffer(name, torch.from_numpy(array))

    @classmethod
    def of(cls, general: GeneralVectors) -> Self:
        lexicon = cls(len(general.hashes), *general.table.shape)
        lexicon.load_state_dict({name: torch.tensor(array) for name, array in vars(general).items()})
        return lexicon

    @classmethod
    def for_config(cls, config: Json) -> Self | None:
        """The empty one of a model that has general vectors."""
        return cls(*config["general"]) if config.get("general") else None

    def encode(self, words: Sequence[str], grammar: Sequence[Sequence[str]] | None = None) -> np.ndarray:
        return self.general.rows_of(words, grammar)

    def forward(self, rows: Tensor) -> Tensor:
        return self.table[rows].float()
