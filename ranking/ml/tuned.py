"""A pretrained encoder, fine-tuned to rank. Each distinct utterance of a batch is encoded once."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from annotation.core import Json
from annotation.ml.batches import by_length
from annotation.ml.encoder import Encoder
from annotation.ml.network import rise_and_fall
from annotation.ml.vocabulary import pad
from ranking.domain.params.recommended import AccurateParams
from ranking.domain.rows import Row, Utterance
from ranking.ml.lists import Context, Reply, Words, draw_lists
from ranking.ml.losses import BORROWED, top_one_loss
from ranking.ml.ranker import RankingNetwork, targets_of

CPU_CHUNK = 16
HEAD_RATE = 1e-3
SHARPNESS = 6
"""In the list loss, how many logits part the worst possible score from the best."""


class TunedRanker(RankingNetwork[Context]):
    params: AccurateParams
    cosine: Tensor
    batch_words = 8192

    def __init__(self, params: AccurateParams, config: Json) -> None:
        super().__init__(params, config)
        self.encoder = Encoder(config["encoder"])
        self.encoder.requires_grad_(False)
        stack = max((each for each in self.encoder.modules() if isinstance(each, nn.ModuleList)), key=len)
        stack[-params.tuned_layers :].requires_grad_(True)
        self.dropout = nn.Dropout(0.1)
        # Weights for the reply alone, and for its product with each turn. At first they give the cosine.
        self.head = nn.Parameter(torch.zeros(1 + params.max_turns, self.encoder.width))
        self.register_buffer("cosine", torch.tensor([2.0] + [0.5] * (params.max_turns - 1))[:, None])
        self.bias = nn.Parameter(torch.zeros(()))

    def encode(self, row: Row) -> Context:
        def pieces(utterance: Utterance) -> Words:
            most = min(self.params.max_pieces, self.encoder.room)
            ids = self.encoder.split(utterance["text"]).ids
            # How an utterance ends matters as much as how it begins.
            return tuple(ids if len(ids) <= most else ids[: most // 2] + ids[-(most // 2) :])

        replies = [
            Reply(pieces(each), target, bool(each.get("correct")))
            for each, target in zip(row["candidates"], targets_of(row), strict=True)
        ]
        return Context([pieces(turn) for turn in row["turns"][-self.params.max_turns :]], replies)

    def learning_rate(self, name: str) -> float:
        return self.params.learning_rate if name.startswith("encoder.") else HEAD_RATE

    def pace(self, done: float) -> float:
        return rise_and_fall(done)

    def length(self, example: Context) -> int:
        return sum(map(len, example.turns)) + sum(len(reply.words) for reply in example.replies)

    def chunks(self, batch: Sequence[Context]) -> list[list[Words]]:
        """The distinct utterances, in groups of similar length."""
        said = (each.turns + [reply.words for reply in each.replies] for each in batch)
        distinct = list(dict.fromkeys(words for group in said for words in group))
        size = CPU_CHUNK if self.device.type == "cpu" else len(distinct)
        groups = by_length([len(words) for words in distinct], size, self.batch_words)
        return [[distinct[at] for at in group] for group in groups]

    def score_batch(self, batch: Sequence[Context]) -> Tensor:
        chunks = self.chunks(batch)
        rows = {words: row for row, words in enumerate((each for chunk in chunks for each in chunk), start=1)}
        vectors = torch.cat(
            [self.encoder.embed([self.encoder.frame(each) for each in chunk]) for chunk in chunks]
        )
        vectors = nn.functional.pad(normalize(vectors.float()), (0, 0, 1, 0))  # row 0 stands for nothing

        def look_up(groups: list[list[Words]]) -> Tensor:
            numbers = pad([[rows[words] for words in group] for group in groups], self.device)
            return vectors.index_select(0, numbers.flatten()).unflatten(0, numbers.shape)

        turns = look_up([each.turns[::-1] for each in batch])
        replies = look_up([[reply.words for reply in each.replies] for each in batch])
        scale = math.sqrt(self.encoder.width)
        paired = (self.cosine + scale * self.head[1:])[: turns.shape[1]]
        wanted = scale * self.head[0] + (self.dropout(turns) * paired).sum(1)
        return (replies * wanted[:, None]).sum(-1) + scale * self.bias

    def loss(self, batch: Sequence[Context]) -> Tensor:
        if self.training:
            batch = draw_lists(batch, self.params.list_size, self.params.negatives)
        return self.graded_loss(self.score_batch(batch), batch)

    def graded_loss(self, logits: Tensor, batch: Sequence[Context]) -> Tensor:
        """Each logit should give its candidate's place on the people's scale, and each list their order."""
        low, high = self.config["score_range"]
        targets = pad([[reply.target for reply in each.replies] for each in batch], logits.device, -math.inf)
        judged = targets > BORROWED
        shares = torch.where(judged, (targets - low) / (high - low or 1), targets)
        errors = binary_cross_entropy_with_logits(logits, shares.clamp(0, 1), reduction="none")
        return (
            (errors * judged).sum(1) / judged.sum(1) + top_one_loss(logits, SHARPNESS * shares) / 4
        ).mean()
