"""Below which chance a run's predictions are unsure, and what each choice would give on dev."""

from collections.abc import Callable
from functools import partial
from typing import TypedDict

from django.db import transaction

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.core.problems import Problem
from annotation.core.splits import DEV
from annotation.evaluation.models import Threshold
from annotation.evaluation.trials import trial
from annotation.kinds.analysis import Ledger
from annotation.kinds.inference import UNSURE_BELOW, with_unsure
from annotation.kinds.records import Prediction
from annotation.stats.significance import Estimate, estimates
from annotation.training.models import Run

STEPS = [step / 20 for step in range(20)]


class Point(TypedDict):
    threshold: float
    coverage: float
    """The share of the items that are not unsure."""
    accuracy: Estimate
    """On those."""


class Tradeoff(TypedDict):
    threshold: float | None
    """None for a model that never says `unsure`."""
    is_chosen: bool
    items: int
    points: list[Point]


def chosen_for(run: Run) -> float | None:
    return Threshold.objects.filter(run=run).values_list("value", flat=True).first()


def marking(run: Run) -> Callable[[Prediction], Prediction]:
    """Sets `unsure` in the run's predictions, if a threshold has been chosen."""
    return partial(with_unsure, run.project.kind.inference, chosen_for(run))


@transaction.atomic
def choose(run: Run, value: float, by: User | None) -> None:
    run.project.lock()
    if not run.project.runs.filter(pk=run.pk).exists():
        raise Problem("This project has no run {run}.", run=run.pk)
    Threshold.objects.update_or_create({"value": value}, run=run)
    log_action(by, Action.SET_THRESHOLD, run.project, f"{run.title}: {value:g}")


def inherit(run: Run) -> None:
    """A retrain starts from the threshold that was last chosen for the same model."""
    earlier = Threshold.objects.filter(run__project=run.project, run__model=run.model).order_by("-chosen_at")
    if last := earlier.first():
        Threshold.objects.get_or_create({"value": last.value}, run=run)


def tradeoff(run: Run) -> Tradeoff:
    inference, tried = run.project.kind.inference, trial([run], DEV)
    predictions = [tried.prediction(run, key) for key in tried.ids]
    pairs = tried.ledgers[run].of((inference.SURE_OF,))
    judged = [
        (chance, (right, count), group)
        for prediction, (right, count), group in zip(predictions, pairs, tried.groups, strict=True)
        if count and (chance := inference.chance(prediction)) is not None
    ]
    chosen = chosen_for(run)
    own = UNSURE_BELOW if any("unsure" in each for each in predictions) else None
    threshold = own if chosen is None else chosen
    points = []
    if judged:
        steps = sorted({*STEPS, threshold or 0.0})
        ledger = Ledger.gather(
            {(str(step),): pair for step in steps if chance >= step} for chance, pair, _ in judged
        )
        sums = ledger.by_group([(str(step),) for step in steps], [group for *_, group in judged])
        points = [
            Point(threshold=step, coverage=float(count / len(judged)), accuracy=accuracy)
            for step, count, accuracy in zip(steps, sums.sum(0)[:, 1], estimates(sums), strict=True)
        ]
    return Tradeoff(threshold=threshold, is_chosen=chosen is not None, items=len(judged), points=points)
