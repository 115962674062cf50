"""What the general word vectors say of a context and its replies."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from annotation.ml.lexicon import Lexicon
from annotation.ml.vocabulary import pad
from ranking.domain.rows import Row, lemmas_of
from ranking.ml.grams import OnCpu

TURNS, MOST_WORDS = 3, 50
MATCHES = 3 * TURNS
HALF_WEIGHT_AT = 300
"""The rows go by frequency, and a word in that row weighs half as much as a rare one."""


class Meanings(OnCpu):
    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.lexicon = lexicon

    def forward(self, row: Row) -> tuple[Tensor, Tensor]:
        """Each reply's matches with the latest turns, and vectors of the last turn and then of the replies.

        The matches are the cosine of the means, and how near each side's words come to one of the other's.
        """
        turns = (row["turns"][:1] * TURNS + row["turns"])[: -1 - TURNS : -1]
        numbers = [self.lexicon.encode(lemmas_of(each)[:MOST_WORDS]) for each in [*turns, *row["candidates"]]]
        places = pad([each.tolist() or [0] for each in numbers], torch.device("cpu"))
        words, weights = self.lexicon(places), normalize(places / (places + HALF_WEIGHT_AT), p=1)
        means = normalize((words * weights[..., None]).sum(1))
        cosines = torch.einsum("rad,tbd->rtab", words[TURNS:], words[:TURNS])
        said = (cosines.amax(3) * weights[TURNS:, None]).sum(2)
        heard = (cosines.amax(2) * weights[:TURNS]).sum(2)
        matches = torch.cat([means[TURNS:] @ means[:TURNS].T, said, heard], 1)
        return matches, torch.cat([means[:1], means[TURNS:]])
