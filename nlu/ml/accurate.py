"""`accurate`: a fine-tuned encoder under a BiLSTM-CRF, advised by `fast`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.ml.encoder import Encoder, Pretrained, fetch_encoder
from annotation.ml.lstm import TwoWayLstm
from annotation.ml.model import Model, Training
from annotation.ml.network import rise_and_fall
from annotation.ml.phases import phase
from nlu.domain.params import ACCURATE, AccurateParams, FastParams
from nlu.domain.rows import Row
from nlu.ml.bags import BagEmbedding, Bags
from nlu.ml.fast import SPREAD, FastTagger, train_fast
from nlu.ml.features import word_features
from nlu.ml.pieces import Reading, cut, read_words
from nlu.ml.tagger import CRF_RATE, Tagger, Utterance, with_hints

HEAD_SIZE = 128
FEATURE_DROPOUT = 0.25
SMALL_RATE, LARGE_RATE, LARGE_WIDTH = 1e-4, 3e-5, 768
"""At the rate of a small encoder, one of BERT-base's width loses 20 points."""
FAST_SHARE = 0.2
"""The fast tagger's share of the training time."""


class EncoderTagger(Tagger):
    params: AccurateParams
    batch_words = 2048
    boldness = 1.25
    steps, smallest_batch = 150, 8

    def __init__(self, params: AccurateParams, config: Json, adviser: Tagger | None = None) -> None:
        super().__init__(params, config, adviser or FastTagger(FastParams(**config["fast"]), config))
        self.encoder = Encoder(config["encoder"])
        # A piece may cover several words, and it takes their own features to tell them apart.
        self.features = BagEmbedding(config["word_features"], HEAD_SIZE, SPREAD, FEATURE_DROPOUT)
        self.lstm = TwoWayLstm(HEAD_SIZE + self.encoder.width, HEAD_SIZE, layers=1, dropout=0)
        self.dropout = nn.Dropout(params.dropout)
        self.to_intent = nn.Linear(self.encoder.width, self.intent_count)
        self.to_tags = nn.Linear(2 * HEAD_SIZE, self.tag_count)

    def learning_rate(self, name: str) -> float:
        if name.startswith("encoder."):
            return self.params.learning_rate or (
                SMALL_RATE if self.encoder.width < LARGE_WIDTH else LARGE_RATE
            )
        return self.params.head_learning_rate * (CRF_RATE if name.startswith("crf.") else 1)

    def pace(self, done: float) -> float:
        return rise_and_fall(done)

    def read(self, row: Row) -> tuple[Bags, Reading]:
        return self.features.encode(word_features(row)), cut(self.encoder, row)

    def length(self, example: Utterance) -> int:
        return example.inputs[1].size

    def forward(self, batch: Sequence[tuple[Bags, Reading]]) -> tuple[Tensor, Tensor]:
        features, readings = zip(*batch, strict=True)
        # Encoders differ severalfold in the scale of their states, and one learning rate must suit all.
        texts, words = (layer_norm(each, each.shape[-1:]) for each in read_words(self.encoder, readings))
        lengths = torch.tensor([len(each.words) for each in readings], device=self.device)
        states = self.lstm(self.dropout(torch.cat([self.features(features), words / 2], dim=-1)), lengths)
        return self.to_intent(self.dropout(texts)), self.to_tags(self.dropout(states))


ARCHITECTURE = ACCURATE.architecture
PARAMS = AccurateParams
MODEL = EncoderTagger


def _embed(pretrained: Pretrained, run: Training, rows: Sequence[Row]) -> Tensor:
    encoder = Encoder(pretrained.config)
    encoder.start_from(pretrained)
    return encoder.to(run.device).embed_texts([row["text"] for row in rows], phase(run, 0, 0).report)


def train(params: AccurateParams, run: Training) -> tuple[Model, Summary]:
    pretrained = fetch_encoder(params.encoder)  # first, so that a wrong name wastes no training
    run, labels = with_hints(run)
    early = phase(run, 0, FAST_SHARE, curves=False)
    fast, _ = train_fast(
        FastParams(epochs=params.fast_epochs), early, labels, partial(_embed, pretrained, early)
    )
    config = {**fast.config, "fast": asdict(fast.params), "encoder": pretrained.config}
    network = EncoderTagger(params, config, fast)
    network.encoder.start_from(pretrained)
    del pretrained
    return network, network.learn(phase(run, FAST_SHARE, 1))
