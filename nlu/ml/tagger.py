"""What the taggers of `fast` and `accurate` share: a CRF, a loss, and predicting as a panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from annotation.core import Json
from annotation.core.child_messages import Summary
from annotation.ml.confidence import Curve, confidence, fit_curve
from annotation.ml.loop import fit
from annotation.ml.model import Training
from annotation.ml.network import Network
from annotation.ml.vocabulary import pad
from nlu.domain.rows import Row
from nlu.domain.types import Prediction
from nlu.ml.crf import Crf
from nlu.ml.finishing import Finisher, learn_finishing
from nlu.ml.likely_spans import WORTHWHILE
from nlu.ml.listing import leanings, training_rows, with_evidence
from nlu.ml.scheme import ENOUGH_DEV, UNLABELLED, Scheme, dev_score, learn_labels

LIKELY_INTENTS = 3
CRF_RATE = 5
"""The CRF has few weights and far to go, so it learns this many times as fast as a network."""


class Utterance(NamedTuple):
    row: Row
    inputs: Any
    intent: int
    tags: list[int]


class Tagging(NamedTuple):
    share: float
    crf: Crf
    scores: Tensor


class Opinions(NamedTuple):
    logits: Tensor
    """Of the intents, as the whole panel sees them."""
    taggings: list[Tagging]


class Tagger(Network[Utterance]):
    """A tagger learns alone, but predicts with its adviser, a finished tagger that errs in other ways."""

    batch_words = 8192
    least_dev = ENOUGH_DEV
    intent_share = 0.5
    """Its part of the vote on the intent. On the slots it always has half."""
    boldness = 1.0
    """How much surer the panel may be than the classifier, on which a few labels' confidence is fitted."""

    def __init__(self, params: Any, config: Json, adviser: "Tagger | None" = None) -> None:
        super().__init__(params, config)
        self.scheme = Scheme(config["intents"], config["slots"], config.get("worthwhile", WORTHWHILE))
        self.finisher = Finisher(config)
        # With no intents this is a choice of one, which has no loss.
        self.intent_count, self.tag_count = max(1, len(self.scheme.intents)), len(self.scheme.tags)
        self.crf = Crf(self.intent_count, self.tag_count)
        self.adviser = adviser.requires_grad_(False) if adviser else None

    def read(self, row: Row) -> Any:
        """The inputs of `forward`, from a row that has its hints."""
        raise NotImplementedError

    def forward(self, batch: Sequence[Any]) -> tuple[Tensor, Tensor]:
        """The logits of the intents, (batch, intents), and the scores of the tags, (batch, words, tags)."""
        raise NotImplementedError

    def encode(self, row: Row) -> Utterance:
        if "hints" not in row:
            row = with_evidence(row, self.config["gazetteer"], self.finisher.dictionary)
        tags = self.scheme.tag_targets(row) or [UNLABELLED]
        return Utterance(row, self.read(row), self.scheme.intent_target(row), tags)

    def length(self, example: Utterance) -> int:
        return len(example.tags)

    def loss(self, batch: Sequence[Utterance]) -> Tensor:
        return self.loss_of(batch, *self([each.inputs for each in batch]))

    def loss_of(self, batch: Sequence[Utterance], logits: Tensor, scores: Tensor) -> Tensor:
        intents = torch.tensor([each.intent for each in batch], device=self.device)
        tags = pad([each.tags for each in batch], self.device, UNLABELLED)
        # A sum, because a mean over no labelled target would be NaN.
        loss = cross_entropy(logits, intents, reduction="sum", label_smoothing=self.params.label_smoothing)
        return (loss + self.crf.loss(scores, self._present(batch), intents, tags)) / len(batch)

    def predict_batch(self, batch: Sequence[Utterance]) -> list[Prediction]:
        logits, taggings = self._opinions([each.row for each in batch], [each.inputs for each in batch])
        intents, present = logits.softmax(-1), self._present(batch)
        listed = torch.zeros(*present.shape, self.tag_count)
        for number, each in enumerate(batch):
            for word, tag, lean in leanings(each.row, self.scheme.tags, self.config):
                listed[number, word, tag] = lean
        listed = listed.to(self.device)
        # Slots are often right though the intent is wrong, so they are weighed over the likeliest few.
        top, likely = logits.topk(min(LIKELY_INTENTS, self.intent_count))
        votes = [
            share * weight[:, None, None] * crf.marginals(scores + listed, present, intent)
            for share, crf, scores in taggings
            for weight, intent in zip(top.softmax(-1).T, likely.T, strict=True)
        ]
        found = zip(
            batch,
            intents.cpu().numpy(),
            torch.stack(votes).sum(0).cpu().numpy(),
            self._levels(logits),
            strict=True,
        )
        return [self._predict(each.row, chances, tags, levels) for each, chances, tags, levels in found]

    def _predict(
        self, row: Row, intents: np.ndarray, marginals: np.ndarray, levels: list[float]
    ) -> Prediction:
        curve = self.config.get("intent_curve")  # a model that 0.3 or earlier stored has none
        sure = confidence(levels, curve) if curve else float(intents.max())
        prediction = self.scheme.choose(row["tokens"], intents, marginals, sure)
        if row.get("check"):
            prediction["against"] = self.scheme.against(row, intents, marginals)
        return self.finisher.finish(row, prediction)

    def learn(self, run: Training) -> Summary:
        """Train, and where dev is large enough, fit the confidence to the whole panel."""
        summary = fit(self, run)
        dev = [self.encode(row) for row in run.snapshot.dev if row.get("intent") is not None]
        if len(dev) >= ENOUGH_DEV and self.intent_count > 1:
            levels, wanted = [], []
            self.eval()
            for places in self.batches(dev):
                rows, inputs, intents, _ = zip(*(dev[at] for at in places), strict=True)
                with torch.no_grad():
                    levels += self._levels(self._opinions(rows, inputs).logits)
                wanted += intents
            self.config["intent_curve"] = fit_intent_curve(levels, wanted)
        return summary

    def _levels(self, logits: Tensor) -> list[list[float]]:
        return (self.boldness * logits).log_softmax(-1).tolist()

    def score(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> float:
        return dev_score(rows, predictions)

    def _opinions(self, rows: Sequence[Row], inputs: Sequence[Any]) -> Opinions:
        logits, scores = self(inputs)
        if not self.adviser:
            return Opinions(logits, [Tagging(1.0, self.crf, scores)])
        advice, taggings = self.adviser._opinions(rows, [self.adviser.read(row) for row in rows])
        halved = [each._replace(share=each.share / 2) for each in taggings]
        return Opinions(advice.lerp(logits, self.intent_share), [Tagging(0.5, self.crf, scores), *halved])

    def _present(self, batch: Sequence[Utterance]) -> Tensor:
        return pad([[1] * len(each.tags) for each in batch], self.device).bool()


def fit_intent_curve(levels: Sequence[Sequence[float]], wanted: Sequence[int]) -> Curve:
    """From the log-probabilities of held-out rows' intents, and the true ones."""
    return fit_curve(levels, np.equal.outer(wanted, range(len(levels[0]))).tolist())


def with_hints(run: Training) -> tuple[Training, Json]:
    """Give the training rows their hints, and make the part of the config that all taggers need."""
    rows, gazetteer = training_rows(run.snapshot, run.seed)
    config = {**learn_labels(run.snapshot), **learn_finishing(run.snapshot), "gazetteer": gazetteer}
    return replace(run, snapshot=replace(run.snapshot, train=rows)), config
