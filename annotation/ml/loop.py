"""The training loop that every model shares, and how a network learns in it."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, Protocol

import torch

from annotation.core import Json
from annotation.core.child_messages import CurvePoint, Summary
from annotation.core.problems import Problem
from annotation.ml.batches import by_length
from annotation.ml.descent import Descent, LoopParams, assign
from annotation.ml.events import Reporter
from annotation.ml.model import Training, predict
from annotation.ml.network import Network

MIN_ITEMS = 450
MIN_STEPS = 24


class Learner(Protocol):
    """Whatever learns an epoch at a time."""

    items: int
    """How far an epoch advances the progress."""

    def learn(self, epoch: int, progress: Reporter) -> CurvePoint: ...

    def is_over(self, epoch: int) -> bool:
        """Whether to stop early after that epoch."""

    def state(self) -> Json:
        """All that the next epoch depends on, for a checkpoint."""

    def restore(self, state: Json, curve: Sequence[CurvePoint]) -> None: ...


def run_epochs(learner: Learner, epochs: int, run: Training) -> list[CurvePoint]:
    """Go on from the run's checkpoint, if it has one, offer a new one between epochs, and give the curve."""
    curve: list[CurvePoint] = []
    if state := run.checkpoints.resume():
        curve = state["curve"]
        learner.restore(state, curve)
    for point in curve:
        run.report({"event": "epoch", **point})
    progress = Reporter(run.report, "training", epochs * learner.items, done=len(curve) * learner.items)
    while (epoch := len(curve)) < epochs and not (epoch and learner.is_over(epoch)):
        if epoch:
            run.checkpoints.offer({"epoch": epoch, "curve": curve, **learner.state()})
        curve.append(learner.learn(epoch + 1, progress))
        run.report({"event": "epoch", **curve[-1]})
    return curve


def fit(network: Network[Any], run: Training) -> Summary:
    """Train on the run's device, stop early on dev, and leave the best epoch's weights in `network`."""
    learner = _NetworkLearner(network.to(run.device), run)
    curve = run_epochs(learner, network.params.epochs, run)
    run.checkpoints.finish({"epoch": len(curve), "curve": curve, "best": learner.best})
    assign(learner.descent.weights, learner.best)
    network.zero_grad()
    parameters = sum(weight.numel() for weight in learner.descent.weights)
    return {"best_epoch": learner.stopping.best_epoch, "epochs": len(curve), "parameters": parameters}


class _NetworkLearner:
    def __init__(self, network: Network[Any], run: Training) -> None:
        params: LoopParams = network.params
        self.network, self.dev_rows = network, run.snapshot.dev
        self.train = [network.encode(row) for row in run.snapshot.train]
        self.dev = [network.encode(row) for row in run.snapshot.dev]
        self.lengths = [network.length(example) for example in self.train]
        size = network.batch_size(len(self.train))
        self.rounds, self.size = _plan_epoch(self.lengths, size, network.batch_words)
        self.items = self.rounds * len(self.train)
        self.descent = Descent(network, params, steps_per_epoch=math.ceil(self.items / self.size))
        self.stopping = EarlyStopping(params.patience, keeps_last=len(self.dev) < network.least_dev)
        self.random = Random(run.seed)
        self.best: list[torch.Tensor] = []

    def learn(self, epoch: int, progress: Reporter) -> CurvePoint:
        network, train_loss = self.network, self._descend(progress)
        with self.descent.averaged():
            loss = _dev_loss(network, self.dev, progress)
            score = network.score(
                self.dev_rows, predict(network, self.dev_rows, lambda _: progress.advance(0))
            )
            if self.stopping.is_best(epoch, score, loss):
                self.best = [weight.detach().to("cpu", copy=True) for weight in self.descent.weights]
        return {"epoch": epoch, "train_loss": train_loss, "dev_loss": loss, "dev_score": score}

    def _descend(self, progress: Reporter) -> float:
        """Take an epoch's steps, and give their mean loss."""
        self.network.train()
        # The loss and its count. They are read once an epoch, since a read makes a GPU wait.
        sums = torch.zeros(2, device=self.network.device)
        for _ in range(self.rounds):
            for batch in by_length(self.lengths, self.size, self.network.batch_words, self.random):
                done = (progress.done + len(batch) / 2) / progress.total
                loss = self.descent.step([self.train[at] for at in batch], done)
                # In float16 a step may overflow. The scaler then skips it, and so does the mean.
                sums += len(batch) * torch.stack([loss.nan_to_num(0, 0, 0), loss.isfinite().float()])
                progress.advance(len(batch))
        total, counted = sums.tolist()
        return finite(total / counted if 2 * counted > self.items else math.nan)

    def is_over(self, epoch: int) -> bool:
        return self.stopping.is_over(epoch)

    def state(self) -> Json:
        return {"best": self.best, "descent": self.descent.state(), "random": self.random.getstate()}

    def restore(self, state: Json, curve: Sequence[CurvePoint]) -> None:
        self.best = state["best"]
        for point in curve:
            self.stopping.is_best(point["epoch"], point["dev_score"], point["dev_loss"])
        if "descent" in state:  # a finished stage keeps only its outcome
            self.descent.restore(state["descent"])
            self.random.setstate(state["random"])


class EarlyStopping:
    """The best epoch has the best score, then the least loss.

    A gain in either renews the patience: on a small dev set the score may stand still while the loss falls.
    """

    def __init__(self, patience: int, *, keeps_last: bool = False) -> None:
        self.patience, self.keeps_last = patience, keeps_last
        self.best = (-math.inf, -math.inf)
        self.least_loss = math.inf
        self.best_epoch = self.last_gain = 0

    def is_best(self, epoch: int, score: float, loss: float) -> bool:
        if loss < self.least_loss:
            self.least_loss, self.last_gain = loss, epoch
        if (score, -loss) > self.best:
            self.best, self.best_epoch, self.last_gain = (score, -loss), epoch, epoch
        if self.keeps_last:
            self.best_epoch = epoch
        return self.best_epoch == epoch

    def is_over(self, epoch: int) -> bool:
        return epoch - self.last_gain >= self.patience


def _plan_epoch(lengths: Sequence[int], batch_size: int, batch_words: int) -> tuple[int, int]:
    """How often an epoch goes round the data, and in batches of what size.

    A small project would run out of epochs before it learns, so it goes round until it has seen about
    MIN_ITEMS, unless its texts are long, and in batches small enough to make MIN_STEPS.
    """
    wanted = round(MIN_ITEMS / max(MIN_STEPS, len(lengths)))
    rounds = max(1, min(wanted, 4 * batch_words // sum(lengths)))
    return rounds, min(batch_size, math.ceil(rounds * len(lengths) / MIN_STEPS))


@torch.no_grad()
def _dev_loss(network: Network[Any], dev: Sequence[Any], progress: Reporter) -> float:
    network.eval()
    total = 0.0
    for batch in network.batches(dev):
        total += len(batch) * network.loss([dev[at] for at in batch]).item()
        progress.advance(0)
    return finite(total / len(dev))


def finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise Problem("The loss is no longer a finite number. Lower learning_rate and train again.")
    return loss
