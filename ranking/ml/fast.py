"""`fast`: matchers that learn from dialogues, and a combiner that learns from the labelled lists."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from annotation.core import Json
from annotation.core.child_messages import CurvePoint, Summary
from annotation.ml.events import Reporter
from annotation.ml.lexicon import Lexicon
from annotation.ml.loop import run_epochs
from annotation.ml.model import Model, Training
from annotation.ml.phases import phase
from annotation.ml.vocabulary import pad
from ranking.domain.params.recommended import FAST, FastParams
from ranking.domain.rows import Row, last_turns
from ranking.domain.types import Prediction
from ranking.ml import meanings
from ranking.ml.combiner import Combiner, Evidence, gather, sample
from ranking.ml.exchanges import HISTORY, Exchanges
from ranking.ml.grams import GramTable, OnCpu, grams_of
from ranking.ml.losses import list_loss, pair_accuracy
from ranking.ml.matcher import MATCHES, Matcher
from ranking.ml.matching import Matching
from ranking.ml.ranker import Ranker, as_rows, score_scale, targets_of

MAX_FOLDS = 4
WATCHED = 300
"""The dev contexts that are scored after each epoch. They only draw the learning curve."""


class Fast(OnCpu, Ranker):
    params: FastParams

    def __init__(
        self, params: FastParams, config: Json, table: GramTable | None = None, lexicon: Lexicon | None = None
    ) -> None:
        super().__init__(params, config)
        self.table = table or GramTable(config["grams"])
        self.matchers = nn.ModuleList(
            Matcher(self.table.rarity, config["size"], params.dropout) for _ in range(config["folds"])
        )
        lexicon = lexicon or Lexicon.for_config(config)
        self.meanings = meanings.Meanings(lexicon) if lexicon else None
        self.combiner = Combiner(MATCHES + meanings.MATCHES, lexicon.width) if lexicon else Combiner(MATCHES)

    @torch.no_grad()
    def match(self, row: Row, fold: int | None = None) -> Tensor:
        """What one fold's matcher makes of the candidates, or the mean of all."""
        turns, replies = (
            [self.table.known(grams_of(each)) for each in part]
            for part in (row["turns"][-HISTORY:], row["candidates"])
        )
        matchers = self.matchers if fold is None else [self.matchers[fold]]
        return torch.stack([matcher(turns, replies) for matcher in matchers]).mean(0)

    def evidence(self, row: Row, fold: int | None = None) -> Evidence:
        if not self.meanings:
            return gather(row, self.table, self.match(row, fold))
        matches, vectors = self.meanings(row)
        return gather(row, self.table, torch.cat([self.match(row, fold), matches], 1), vectors)

    def score_each(self, rows: Sequence[Row]) -> Iterator[tuple[int, list[float]]]:
        return enumerate(self.combiner(self.evidence(row)).tolist() for row in rows)


ARCHITECTURE = FAST.architecture
PARAMS = FastParams
MODEL = Fast


def train(params: FastParams, run: Training) -> tuple[Model, Summary]:
    snapshot = run.snapshot
    if len({row["group"] for row in snapshot.train}) < MAX_FOLDS:
        # A matcher that is kept from the only group would have nothing left to learn from.
        snapshot = replace(snapshot, train=[row | {"group": row["id"]} for row in snapshot.train])
        run = replace(run, snapshot=snapshot)
    exchanges = Exchanges(snapshot.train, snapshot.dialogues(), params.corpus_turns, phase(run, 0, 0).report)
    table = GramTable.count(exchanges.grams, params.max_grams)
    rows = sample(run)
    folds = _deal(rows, exchanges)
    # Width follows the data: a wide matcher only learns a small project by heart, and slowly.
    size = min(params.size, 32 * math.ceil(math.sqrt(1 + len(exchanges.table)) / 64 + 1))
    lexicon = run.lexicon(last_turns(rows))
    config = {"grams": table.size, "size": size, "folds": 1 + max(folds.values())}
    model = Fast(params, config | {"general": lexicon and lexicon.shape}, table, lexicon)
    run_epochs(_MatcherLearner(model, exchanges, folds, run), params.epochs, phase(run, 0, 0.9))
    model.matchers.cpu()

    progress, gathered = Reporter(phase(run, 0.9, 0.95).report, "reading", len(rows)), []
    for row in rows:
        gathered.append(model.evidence(row, folds[row["group"]]))
        progress.advance(1)
    model.combiner.fit(rows, gathered, phase(run, 0.95, 1))
    model.calibrate(run)
    parameters = sum(each.numel() for name, each in model.state_dict().items() if "lexicon" not in name)
    return model, {"best_epoch": params.epochs, "epochs": params.epochs, "parameters": parameters}


def _deal(rows: Sequence[Row], exchanges: Exchanges) -> dict[str, int]:
    """For each group, the matcher that must not see it.

    A matcher knows the replies that it was trained on, and a combiner would then trust it too much. There
    are just enough matchers that each keeps three quarters of the exchanges: with much data, one.
    """
    groups = list(dict.fromkeys(row["group"] for row in rows))
    share = exchanges.revealing(groups).sum() / max(1, len(exchanges.table))
    count = max(1, math.ceil(MAX_FOLDS * share))
    return {group: at % count for at, group in enumerate(groups)}


class _MatcherLearner:
    """Trains every fold's matcher, side by side."""

    def __init__(self, model: Fast, exchanges: Exchanges, folds: dict[str, int], run: Training) -> None:
        self.model, self.dev = model, run.snapshot.dev[:WATCHED]
        bags = [model.table.known(grams) for grams in exchanges.grams]
        self.trainings = []
        for fold, matcher in enumerate(model.matchers):
            assert isinstance(matcher, Matcher)
            kept = ~exchanges.revealing(group for group in folds if folds[group] == fold)
            self.trainings.append(Matching(matcher.to(run.device), model.params, exchanges.table[kept], bags))
        self.items = sum(len(each.table) for each in self.trainings)

    def learn(self, epoch: int, progress: Reporter) -> CurvePoint:
        train_loss = float(np.mean([each.epoch(progress) for each in self.trainings]))
        loss, score = _watch(self.model, self.dev)
        return {"epoch": epoch, "train_loss": train_loss, "dev_loss": loss, "dev_score": score}

    def is_over(self, epoch: int) -> bool:
        return False

    def state(self) -> Json:
        return {"trainings": [each.state() for each in self.trainings]}

    def restore(self, state: Json, curve: Sequence[CurvePoint]) -> None:
        for training, own in zip(self.trainings, state["trainings"], strict=True):
            training.restore(own)


def _watch(model: Fast, dev: Sequence[Row]) -> tuple[float, float]:
    """The loss and the score of the matchers alone."""
    cosines = [model.match(row)[:, 0] for row in dev]
    scores = 10 * as_rows(torch.cat(cosines), [len(each) for each in cosines])
    loss = list_loss(
        scores, pad([targets_of(row) for row in dev], scores.device, -math.inf), score_scale(dev)
    )
    predictions: list[Prediction] = [
        {"scores": {each["id"]: score for each, score in zip(row["candidates"], own.tolist(), strict=True)}}
        for row, own in zip(dev, cosines, strict=True)
    ]
    return loss.mean().item(), pair_accuracy(dev, predictions)
