from types import SimpleNamespace

import pytest
import torch

from annotation.core.problems import Problem
from annotation.ml.loop import MIN_ITEMS, MIN_STEPS, EarlyStopping, fit
from annotation.ml.model import Training
from annotation.ml.network import Network, rise_and_fall
from annotation.ml.snapshot import SnapshotFiles


class Point(Network):
    """One number, drawn towards each row's `at`."""

    batch_words = 1000

    def __init__(self, **changes):
        params = {"epochs": 30, "patience": 2, "batch_size": 64, "optimiser": "adam", "learning_rate": 0.01}
        super().__init__(SimpleNamespace(**{**params, "averaging": False, **changes}), {})
        self.place = torch.nn.Parameter(torch.zeros(1))
        self.sizes = []

    def encode(self, row):
        return row["at"]

    def length(self, example):
        return 1

    def loss(self, batch):
        if self.training:
            self.sizes.append(len(batch))
        return ((self.place - torch.tensor(batch)) ** 2).mean()

    def predict_batch(self, batch):
        return [{} for _ in batch]

    def score(self, rows, predictions):
        return 0.5


def fit_point(point, train_at, dev_at):
    events = []
    snapshot = SnapshotFiles([{"id": "t", "at": train_at}] * 64, [{"id": "d", "at": dev_at}], {})
    summary = fit(point, Training(snapshot, None, 0, torch.device("cpu"), events.append))
    return summary, [event for event in events if event["event"] == "epoch"]


@pytest.mark.parametrize(
    "changes", [{}, {"averaging": True}, {"optimiser": "adagrad", "learning_rate": 0.05}], ids=str
)
def test_it_stops_early_and_restores_the_best_epoch(changes):
    point = Point(**changes)
    summary, epochs = fit_point(point, train_at=10.0, dev_at=1.0)
    best = min(epochs, key=lambda epoch: epoch["dev_loss"])
    assert 1 < summary["best_epoch"] == best["epoch"] == summary["epochs"] - 2 == len(epochs) - 2
    assert (point.place.item() - 1) ** 2 == pytest.approx(best["dev_loss"], rel=1e-4)


def test_the_network_sets_the_rate_and_its_pace():
    point, paces = Point(epochs=1), []
    point.learning_rate = {"place": 0.001}.get
    point.pace = lambda done: paces.append(rise_and_fall(done)) or paces[-1]
    fit_point(point, train_at=1000.0, dev_at=1000.0)
    assert 0 < paces[0] < max(paces) > paces[-1] > 0
    # Under a steady gradient, a step of Adam is as long as its rate.
    assert point.place.item() == pytest.approx(0.001 * sum(paces), rel=0.01)


def test_averaging_trails_the_weights_and_does_not_disturb_their_descent():
    (_, plain), (_, averaged) = (fit_point(Point(epochs=3, averaging=on), 10.0, 10.0) for on in (False, True))
    assert [epoch["train_loss"] for epoch in plain] == [epoch["train_loss"] for epoch in averaged]
    assert averaged[-1]["dev_loss"] > plain[-1]["dev_loss"]


def test_a_small_project_goes_round_its_data_in_smaller_batches():
    point = Point(epochs=1)
    fit_point(point, 1.0, 1.0)
    assert len(point.sizes) >= MIN_STEPS
    assert sum(point.sizes) == pytest.approx(MIN_ITEMS, abs=64)


def test_a_loss_that_overflows_is_a_problem():
    with pytest.raises(Problem, match="no longer a finite number"):
        fit_point(Point(), 1e30, 1.0)


def test_the_score_picks_the_epoch_and_a_falling_loss_only_renews_the_patience():
    stopping = EarlyStopping(patience=2)
    figures = [(0.8, 3.0), (0.7, 2.0), (0.7, 1.0), (0.7, 1.5), (0.7, 1.5)]
    seen = [(stopping.is_best(at, *each), stopping.is_over(at)) for at, each in enumerate(figures, start=1)]
    assert seen == [(True, False), (False, False), (False, False), (False, False), (False, True)]


@pytest.mark.parametrize(("keeps_last", "kept"), [(False, 2), (True, 3)])
def test_a_dev_set_too_small_to_pick_an_epoch_leaves_the_last(keeps_last, kept):
    stopping = EarlyStopping(patience=5, keeps_last=keeps_last)
    for epoch, score in enumerate([0.5, 0.7, 0.6], start=1):
        stopping.is_best(epoch, score, loss=1.0)
    assert stopping.best_epoch == kept
