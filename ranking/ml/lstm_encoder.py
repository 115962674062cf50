"""Inaba and Takahashi's ranker (section 2)."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.files.general_vectors import NO_ROW
from annotation.ml.batches import by_length
from annotation.ml.lexicon import Lexicon
from annotation.ml.lstm import TwoWayLstm
from annotation.ml.model import Model, Training
from annotation.ml.vocabulary import Vocabulary, pad
from ranking.domain.params.paper import LSTM_ENCODER, LstmEncoderParams
from ranking.domain.rows import Row, Utterance, last_turns, lemmas_of
from ranking.ml.dialogue import DialogueRanker
from ranking.ml.lists import Context, Words, draw_lists, encode_context
from ranking.ml.losses import list_loss, matching_loss
from ranking.ml.ranker import RankingNetwork, score_scale
from ranking.ml.word_vectors import standardise, vectors_from_train

CPU_CHUNK = 40
"""Utterances that a CPU encodes at once. With more, padding costs more than the larger products save."""


class Encoded(NamedTuple):
    """A batch, with each distinct utterance encoded once. Row 0 of both tables is the zero vector."""

    users: Tensor
    systems: Tensor
    user_turns: Tensor
    """(contexts, pairs) of rows of `users`, padded on the left. An even context begins with row 0."""
    system_turns: Tensor
    """(contexts, pairs − 1) of rows of `systems`: the answer to each of the user's turns but the last."""
    replies: Tensor
    """(contexts, replies) of rows of `systems`, padded on the right."""


class LstmEncoder(RankingNetwork[Context]):
    params: LstmEncoderParams
    vectors: Tensor
    batch_words = 32768

    def __init__(self, params: LstmEncoderParams, config: Json, lexicon: Lexicon | None = None) -> None:
        super().__init__(params, config)
        self.lexicon = lexicon or Lexicon.for_config(config)
        self.vocabulary = Vocabulary(config["words"])
        self.register_buffer("vectors", torch.zeros(1 + len(config["words"]), config["vector_size"]))
        self.dropout = nn.Dropout(params.dropout)
        self.user = TwoWayLstm(config["vector_size"], params.encoder_size, 2, params.dropout)
        self.system = copy.deepcopy(self.user)  # from one start, shared words give close vectors
        self.ranker = DialogueRanker(2 * params.encoder_size, params.ranker_size, params.dropout)

    def encode(self, row: Row) -> Context:
        return encode_context(row, self._numbers, self.params.max_turns, self.params.max_words)

    def length(self, example: Context) -> int:
        return sum(map(len, example.turns)) + sum(len(reply.words) for reply in example.replies)

    def forward(self, batch: Sequence[Context]) -> tuple[Tensor, Encoded]:
        """The scores, (contexts, replies), and what they were computed from."""
        encoded = users, systems, user_turns, system_turns, replies = self._encode_batch(batch)
        earlier = torch.cat([_rows(users, user_turns[:, :-1]), _rows(systems, system_turns)], dim=-1)
        state = self.ranker.read(earlier, present=system_turns > 0)
        # Scoring each distinct pair once also gives equal texts exactly equal scores.
        offsets = len(systems) * torch.arange(len(batch), device=self.device)[:, None]
        keys, places = (offsets + replies).unique(return_inverse=True)
        pairs = torch.stack([keys // len(systems), keys % len(systems)], dim=1)
        scores = self.ranker(state, _rows(users, user_turns[:, -1]), systems, pairs)
        return _rows(scores, places), encoded

    def loss(self, batch: Sequence[Context]) -> Tensor:
        if self.training:
            batch = draw_lists(batch, self.params.list_size, self.params.negatives)
        scores, encoded = self(batch)
        targets = pad([[reply.target for reply in each.replies] for each in batch], self.device, -math.inf)
        loss = list_loss(scores, targets, self.config["score_scale"]).mean()
        if self.training and self.params.matching:
            loss = loss + self.params.matching * self._matching_loss(batch, encoded)
        return loss

    def score_batch(self, batch: Sequence[Context]) -> Tensor:
        return self(batch)[0]

    def _numbers(self, utterance: Utterance) -> Words:
        if self.lexicon:
            return tuple(self.lexicon.encode(lemmas_of(utterance)).tolist()) or (NO_ROW,)
        return self.vocabulary.encode(utterance["words"])

    def _look_up(self, numbers: Tensor) -> Tensor:
        return self.lexicon(numbers) * self.lexicon.width**0.5 if self.lexicon else self.vectors[numbers]

    def _encode_batch(self, batch: Sequence[Context]) -> Encoded:
        # Latest first, so that padding on the right and turning round aligns the contexts at their ends.
        user_turns = [each.turns[::-2] for each in batch]
        system_turns = [each.turns[-2::-2] for each in batch]
        replies = [[reply.words for reply in each.replies] for each in batch]
        users, user_rows = self._encode_utterances(self.user, user_turns)
        systems, system_rows = self._encode_utterances(self.system, system_turns + replies)
        pairs = 1 + max(map(len, system_turns))
        user_rows = nn.functional.pad(user_rows, (0, pairs - user_rows.shape[1]))
        return Encoded(
            users,
            systems,
            user_turns=user_rows.flip(1),
            system_turns=system_rows[: len(batch), : pairs - 1].flip(1),
            replies=system_rows[len(batch) :, : max(map(len, replies))],
        )

    def _encode_utterances(self, encoder: TwoWayLstm, groups: list[list[Words]]) -> tuple[Tensor, Tensor]:
        """A table of the distinct utterances' vectors, and each group as rows of that table."""
        distinct = list(dict.fromkeys(words for group in groups for words in group))
        size = CPU_CHUNK if self.device.type == "cpu" else len(distinct)
        rows: dict[Words, int] = {}
        vectors = []
        for positions in by_length([len(words) for words in distinct], size, self.batch_words):
            chunk = [distinct[at] for at in positions]
            lengths = torch.tensor([len(words) for words in chunk], device=self.device)
            vectors.append(encoder.summarise(self.dropout(self._look_up(pad(chunk, self.device))), lengths))
            rows |= {words: row for row, words in enumerate(chunk, start=1 + len(rows))}
        table = nn.functional.pad(torch.cat(vectors), (0, 0, 1, 0))
        return table, pad([[rows[words] for words in group] for group in groups], self.device)

    def _matching_loss(self, batch: Sequence[Context], encoded: Encoded) -> Tensor:
        """A user's turn should be close to the turns beside it, and the last to a correct reply."""
        correct = torch.tensor([each.replies[0].correct for each in batch], device=self.device)
        after = torch.cat([encoded.system_turns, (encoded.replies[:, 0] * correct)[:, None]], dim=1)
        users = torch.cat([encoded.user_turns, encoded.user_turns[:, 1:]], dim=1)
        systems = torch.cat([after, encoded.system_turns], dim=1)
        both = (users > 0) & (systems > 0)
        return matching_loss(_rows(encoded.users, users[both]), encoded.systems, systems[both])


def _rows(table: Tensor, numbers: Tensor) -> Tensor:
    """`table[numbers]`, whose own gradient is summed in no fixed order on several threads."""
    return table.index_select(0, numbers.flatten()).reshape(*numbers.shape, *table.shape[1:])


ARCHITECTURE = LSTM_ENCODER.architecture
PARAMS = LstmEncoderParams
MODEL = LstmEncoder


def train(params: LstmEncoderParams, run: Training) -> tuple[Model, Summary]:
    rows = run.snapshot.train
    scale = score_scale(rows)
    if params.general_vectors and not run.vectors and (lexicon := run.lexicon(last_turns(rows))):
        config = {"words": [], "general": lexicon.shape, "vector_size": lexicon.width, "score_scale": scale}
        return LstmEncoder(params, config, lexicon).learn(run)
    vectors = run.vectors or vectors_from_train(run, params.vector_size)
    config = {"words": vectors.words, "vector_size": vectors.table.shape[1], "score_scale": scale}
    network = LstmEncoder(params, config)
    network.vectors[1:] = standardise(vectors)
    return network.learn(run)
