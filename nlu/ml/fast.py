"""`fast`: a BiLSTM-CRF on bags of word features, advised by a linear model. It needs no download."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.files.general_vectors import NO_ROW
from annotation.files.word_vectors import Vectors
from annotation.ml.loop import fit
from annotation.ml.lstm import TwoWayLstm
from annotation.ml.model import Model, Training
from annotation.ml.network import rise_and_fall
from annotation.ml.phases import phase
from annotation.ml.vocabulary import Vocabulary, pad
from nlu.domain.params import FAST, FastParams
from nlu.domain.rows import Row
from nlu.ml.bags import BagEmbedding, Bags, commonest
from nlu.ml.features import word_features
from nlu.ml.likely_spans import worthwhile_with
from nlu.ml.linear_tagger import LinearTagger, learn_window_features
from nlu.ml.scheme import Scheme
from nlu.ml.spreading import Embed, train_classifier
from nlu.ml.tagger import CRF_RATE, Tagger, Utterance, with_hints

MOST_FEATURES = 30_000
SPREAD = 0.03
GENERAL_WEIGHT = 3.0
ENOUGH_ITEMS = 3000
"""From fewer, the linear model learns intents far better than the network does."""
CLASSIFIER_SHARE, LINEAR_SHARE = 0.15, 0.3
"""How far the training is when each of them has learnt."""


class Words(NamedTuple):
    features: Bags
    vectors: tuple[int, ...]
    general: list[int]


class FastTagger(Tagger):
    params: FastParams
    adviser: LinearTagger
    vectors: Tensor
    steps, smallest_batch = 100, 24

    def __init__(self, params: FastParams, config: Json, adviser: LinearTagger | None = None) -> None:
        super().__init__(params, config, adviser or LinearTagger(config))
        # A model that 0.3 or earlier stored keeps the share that it had.
        self.intent_share = config.get("intent_share", config["items"] / (config["items"] + 1000) / 2)
        size, width = params.vector_size, 2 * params.hidden_size
        self.features = BagEmbedding(config["word_features"], size, SPREAD, params.feature_dropout)
        self.vocabulary = Vocabulary(config["vector_words"])
        self.register_buffer("vectors", torch.zeros(1 + len(config["vector_words"]), config["vector_size"]))
        self.from_vectors = (
            nn.Linear(config["vector_size"], size, bias=False) if config["vector_words"] else None
        )
        lexicon = self.adviser.lexicon
        self.from_general = nn.Linear(lexicon.width, size, bias=False) if lexicon else None
        self.lstm = TwoWayLstm(size, params.hidden_size, layers=1, dropout=0)
        self.dropout = nn.Dropout(params.dropout)
        self.to_intent = nn.Linear(width, self.intent_count)
        self.to_tags = nn.Linear(width, self.tag_count)

    def start_from(self, vectors: Vectors) -> None:
        """The vectors stay fixed, so that a word which train lacks is as useful as any other."""
        table = torch.from_numpy(vectors.table.astype(np.float32))
        self.vectors[1:] = normalize(table - table.mean(0))

    def learning_rate(self, name: str) -> float:
        return self.params.learning_rate * (CRF_RATE if name.startswith("crf.") else 1)

    def pace(self, done: float) -> float:
        return rise_and_fall(done)

    def read(self, row: Row) -> Words:
        lexicon = self.adviser.lexicon
        general = lexicon.encode(row["words"], row["grammar"]).tolist() if lexicon else []
        return Words(
            self.features.encode(word_features(row)),
            self.vocabulary.encode(row["words"]),
            general or [NO_ROW],
        )

    def forward(self, batch: Sequence[Words]) -> tuple[Tensor, Tensor]:
        return self._tag(*self._embed(batch))

    def loss(self, batch: Sequence[Utterance]) -> Tensor:
        """In training, the batch is learned again with its embeddings pushed the way that hurts most."""
        words, lengths = self._embed([each.inputs for each in batch])
        loss = self.loss_of(batch, *self._tag(words, lengths))
        if not (self.training and self.params.adversary):
            return loss
        with torch.autocast(self.device.type, enabled=False):  # the CRF's gradient overflows float16
            (slope,) = torch.autograd.grad(loss, words, retain_graph=True)
        push = normalize(slope.flatten(1)) * words.detach().flatten(1).norm(dim=1, keepdim=True)
        pushed = words + self.params.adversary * push.view_as(words)
        return (loss + self.loss_of(batch, *self._tag(pushed, lengths))) / 2

    def _embed(self, batch: Sequence[Words]) -> tuple[Tensor, Tensor]:
        words = self.features([each.features for each in batch])
        if self.from_vectors:
            words = words + self.from_vectors(
                self.vectors[pad([each.vectors for each in batch], self.device)]
            )
        if self.adviser.lexicon and self.from_general:
            general = self.adviser.lexicon(pad([each.general for each in batch], self.device))
            words = words + GENERAL_WEIGHT * self.from_general(self.dropout(general))
        if self.training:
            words = words * (torch.rand_like(words[..., :1]) >= self.params.word_dropout)
        return words, torch.tensor([len(each.vectors) for each in batch], device=self.device)

    def _tag(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        states = self.lstm(self.dropout(words), lengths)
        padding = torch.arange(states.shape[1], device=self.device) >= lengths[:, None]
        pooled = states.masked_fill(padding[..., None], -torch.inf).amax(dim=1)
        return self.to_intent(self.dropout(pooled)), self.to_tags(self.dropout(states))


ARCHITECTURE = FAST.architecture
PARAMS = FastParams
MODEL = FastTagger


def train(params: FastParams, run: Training) -> tuple[Model, Summary]:
    return train_fast(params, *with_hints(run))


def train_fast(
    params: FastParams, run: Training, labels: Json, embed: Embed | None = None
) -> tuple[FastTagger, Summary]:
    rows = run.snapshot.train
    lexicon = run.lexicon([row["text"] for row in rows])
    scheme = Scheme(labels["intents"], labels["slots"])
    classifier, curve = train_classifier(phase(run, 0, CLASSIFIER_SHARE), scheme, lexicon, embed)
    items = sum(not row.get("is_swapped") for row in rows)
    config = {
        **labels,
        "items": items,
        "intent_share": items**2 / (items**2 + ENOUGH_ITEMS**2) / 2,
        "worthwhile": worthwhile_with(items),
        "general": lexicon and lexicon.shape,
        "intent_features": classifier.names,
        "intent_curve": curve,
        "window_features": learn_window_features(rows),
        "word_features": commonest((bag for row in rows for bag in word_features(row)), MOST_FEATURES),
        "vector_words": run.vectors.words if run.vectors else [],
        "vector_size": run.vectors.table.shape[1] if run.vectors else 0,
    }
    linear = LinearTagger(config)
    linear.to_intent = classifier
    fit(linear, phase(run, CLASSIFIER_SHARE, LINEAR_SHARE, curves=False))
    network = FastTagger(params, config, linear)
    if run.vectors:
        network.start_from(run.vectors)
    return network, network.learn(phase(run, LINEAR_SHARE, 1))
