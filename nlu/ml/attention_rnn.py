"""Liu and Lane's attention-based RNN, as Nagai et al. describe it (4.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.ml.lexicon import Lexicon
from annotation.ml.loop import fit
from annotation.ml.lstm import TwoWayLstm
from annotation.ml.model import Model, Training
from annotation.ml.network import Network
from annotation.ml.vocabulary import UNKNOWN, by_frequency, pad
from nlu.domain.params import ATTENTION_RNN, AttentionRnnParams
from nlu.domain.rows import Row
from nlu.domain.types import Prediction
from nlu.ml.attention import RecurrentAttention
from nlu.ml.embedding import WordEmbedding, general_start
from nlu.ml.finishing import Finisher, learn_finishing
from nlu.ml.scheme import UNLABELLED, Scheme, dev_score, learn_labels

TAG_WEIGHT = 0.5
"""The loss of one word's tag, against that of the intent."""


class Utterance(NamedTuple):
    words: tuple[int, ...]
    row: Row
    intent: int
    tags: list[int]


class AttentionRnn(Network[Utterance]):
    params: AttentionRnnParams
    batch_words = 8192

    def __init__(self, params: AttentionRnnParams, config: Json, lexicon: Lexicon | None = None) -> None:
        super().__init__(params, config)
        self.scheme, self.finisher = Scheme(config["intents"], config["slots"]), Finisher(config)
        self.embedding = WordEmbedding(
            config["words"],
            config["unseen_words"],
            config["vector_size"],
            lexicon or Lexicon.for_config(config),
            held=params.embedding_penalty > 0,
            mapped=params.embedding_map,
        )
        self.lstm = TwoWayLstm(config["vector_size"], params.hidden_size, layers=1, dropout=0)
        self.attention = RecurrentAttention(
            2 * params.hidden_size, params.attention_size, params.attention_span
        )
        self.dropout = nn.Dropout(params.dropout)
        # With no intents this is a choice of one, which has no loss.
        self.to_intent = nn.Linear(4 * params.hidden_size, max(1, len(self.scheme.intents)))
        self.to_tag = nn.Linear(4 * params.hidden_size, len(self.scheme.tags))

    def encode(self, row: Row) -> Utterance:
        words = self.embedding.encode(row)
        tags = self.scheme.tag_targets(row) or [UNLABELLED]
        return Utterance(words, row, self.scheme.intent_target(row), tags)

    def length(self, example: Utterance) -> int:
        return len(example.words)

    def forward(self, batch: Sequence[Utterance]) -> tuple[Tensor, Tensor]:
        """The logits of the intents, (batch, intents), and of the tags, (batch, words, tags)."""
        words = pad([each.words for each in batch], self.device)
        lengths = torch.tensor([len(each.words) for each in batch], device=self.device)
        present = torch.arange(words.shape[1], device=self.device) < lengths[:, None]
        if self.training:
            # Train has no unknown words, so this is how the model learns what to do with one.
            words = words.masked_fill(
                torch.rand_like(words, dtype=torch.float) < self.params.word_dropout, UNKNOWN
            )
        states = self.lstm(self.dropout(self.embedding(words)), lengths)
        features = torch.cat([states, self.attention(states, present)], dim=-1)
        pooled = features.masked_fill(~present[..., None], -torch.inf).amax(dim=1)
        return self.to_intent(self.dropout(pooled)), self.to_tag(self.dropout(features))

    def loss(self, batch: Sequence[Utterance]) -> Tensor:
        intent_logits, tag_logits = self(batch)
        intents = torch.tensor([each.intent for each in batch], device=self.device)
        tags = pad([each.tags for each in batch], self.device, UNLABELLED)
        # Sums, because a mean over no labelled target would be NaN.
        smoothing = self.params.label_smoothing
        intent_loss = cross_entropy(intent_logits, intents, reduction="sum", label_smoothing=smoothing)
        tag_loss = cross_entropy(tag_logits.flatten(0, 1), tags.flatten(), reduction="sum")
        loss = (intent_loss + TAG_WEIGHT * tag_loss) / len(batch)
        if self.training and self.params.embedding_penalty:
            loss = loss + self.params.embedding_penalty * self.embedding.drift()
        return loss

    def predict_batch(self, batch: Sequence[Utterance]) -> list[Prediction]:
        intents, tags = (logits.log_softmax(-1).cpu().numpy() for logits in self(batch))
        rows = [each.row for each in batch]
        return [
            self.finisher.finish(row, self.scheme.decode(row["tokens"], intent, own[: len(row["tokens"])]))
            for row, intent, own in zip(rows, intents, tags, strict=True)
        ]

    def score(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> float:
        return dev_score(rows, predictions)


ARCHITECTURE = ATTENTION_RNN.architecture
PARAMS = AttentionRnnParams
MODEL = AttentionRnn


def train(params: AttentionRnnParams, run: Training) -> tuple[Model, Summary]:
    rows, vectors, lexicon = run.snapshot.train, run.vectors, None
    words = by_frequency(row["words"] for row in rows)
    config = {
        **learn_labels(run.snapshot),
        **learn_finishing(run.snapshot),
        "untrained_slots": {},  # the paper's model takes only values from a dictionary
        "words": words,
        "unseen_words": [],
        "vector_size": params.vector_size,
    }
    if params.general_vectors and not vectors and (lexicon := run.lexicon([row["text"] for row in rows])):
        vectors, config["general"] = general_start(lexicon, rows), lexicon.shape
    if vectors:
        seen = set(words)
        config["unseen_words"] = [word for word in vectors.words if word not in seen]
        config["vector_size"] = vectors.table.shape[1]
    network = AttentionRnn(params, config, lexicon)
    if vectors:
        network.embedding.start_from(vectors)
    return network, fit(network, run)
