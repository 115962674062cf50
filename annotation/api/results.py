"""Comparisons, the examples behind a figure, learning curves and the method report."""

from typing import Literal

from django.shortcuts import get_object_or_404
from pydantic import RootModel
from rest_framework import serializers

from annotation.api.bodies import Body, Id, Query, Split
from annotation.api.figures import Comparison, Method
from annotation.api.jobs import CurrentFigures, JobSerializer, current_figures
from annotation.api.operations import Call, Rows, operation
from annotation.api.replies import OfKind, typed
from annotation.api.runs import RunSerializer, measured
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.splits import TRAIN
from annotation.evaluation import comparing, curves
from annotation.evaluation.examples import examples_behind, queue_train_predictions, send_to_review
from annotation.evaluation.method import METHOD_TASK
from annotation.evaluation.trials import trial
from annotation.jobs.models import Job, State
from annotation.privacy.showing import Veil
from annotation.training.models import Run
from annotation.training.runs import find_measured, finished_runs, measured_runs


class ByRun(RootModel[dict[str, OfKind]]):
    """By the run's number."""


class ExampleSerializer(serializers.Serializer):
    example = typed(OfKind, help_text="The labelled item, as the run's snapshot has it.")
    predictions = typed(ByRun)


class Pair(Query):
    first: Id
    second: Id
    split: Literal["dev", "test"] = "test"


class Selection(Query):
    split: Split = "test"
    figure: list[str] = []
    """A figure's name, then its labels if it has any."""
    beside: Id | None = None
    """A run to set against this one."""
    only: Literal["", "changed", "fixed", "broken", "repeated"] = ""


class Doubted(Body):
    id: str
    """The example's id."""


@operation(Comparison)
def compare(call: Call, query: Pair) -> comparing.ComparedRuns:
    """Two runs on the same items: `figures` and `by_label` with a paired test, `fixed` and `broken`."""
    first, second = (find_measured(call.project, number) for number in (query.first, query.second))
    return comparing.compare(first, second, query.split).to_json()


@operation(ExampleSerializer, paged=True)
def examples(call: Call, pk: int, query: Selection) -> Rows:
    """The examples behind a figure, the most harmful first."""
    runs, known = [get_object_or_404(measured_runs(call.project), pk=pk)], call.project.kind.analysis.FIGURES
    if query.figure and query.figure[0] not in known:
        problem = Problem(
            "“{value}” is not one of {choices}.", value=query.figure[0], choices=", ".join(known)
        )
        raise problem.at(field="figure")
    if query.split == TRAIN:
        if not (runs[0].train_predictions and runs[0].train_predictions.state == State.DONE):
            raise Problem("This run has not predicted its training items yet.").at(field="split")
    elif query.beside is not None:
        runs.append(find_measured(call.project, query.beside))
    tried, veil = trial(runs, query.split), Veil(call.project)

    def describe(key: str) -> Json:
        return {
            "example": veil.example(tried.example(key)),
            "predictions": {run.pk: veil.prediction(tried.prediction(run, key)) for run in runs},
        }

    found = examples_behind(tried, runs[0], tuple(query.figure), query.only)
    return Rows(found, lambda page: list(map(describe, page)))


@operation(JobSerializer, status=202)
def predict_train(call: Call, pk: int) -> Job | None:
    """Have a run predict its training items, so that their examples can be read."""
    run = _run(call, pk)
    queue_train_predictions(run)
    return run.train_predictions


@operation()
def review_example(call: Call, pk: int, body: Doubted) -> None:
    """Send a train or dev example to review."""
    send_to_review(call.member, get_object_or_404(measured_runs(call.project), pk=pk), body.id)


@operation(RunSerializer, paged=True)
def curve(call: Call, pk: int) -> list[Run]:
    """The points of a run's learning curve, by `train_size`. The run itself is the last."""
    run = _run(call, pk)
    return measured([*run.points.select_related("job", "snapshot").order_by("train_size"), run])


@operation(status=202)
def start_curve(call: Call, pk: int) -> None:
    """Train the run's recipe again on parts of its data."""
    curves.queue_curve(_run(call, pk), call.user)


@operation(Method)
def method(call: Call) -> CurrentFigures:
    """The counts for a paper's method section: workers, exclusions, votes and agreement."""
    return current_figures(call.project, METHOD_TASK)


def _run(call: Call, pk: int) -> Run:
    return get_object_or_404(finished_runs(call.project), pk=pk)
