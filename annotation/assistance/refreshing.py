"""The job that fills in the newest run's suggestions, and orders the items by it or with no model."""

from typing import TypedDict

from django.db.models import Max

from annotation.assistance.confidences import store_confidences
from annotation.assistance.models import Options
from annotation.assistance.ordering import Pool, has_seats, order_queue, prioritise
from annotation.assistance.suggesting import labels_to_suggest, store_suggestions
from annotation.core.splits import TRAIN
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, Job
from annotation.kinds.records import Content, Prediction
from annotation.projects.models import Item, Project
from annotation.training.child import device_lock
from annotation.training.models import Run
from annotation.training.predicting import predict
from annotation.training.runs import default_run
from annotation.work.models import SeatState

FEWEST_ORDERED = 10
"""A smaller project, such as someone's first try, keeps the order of its file until it has a model."""


class Basis(TypedDict, total=False):
    """All that a refresh depends on. It is empty if there is nothing to suggest or to order."""

    run: int | None
    order: bool
    suggest: str | bool
    """A digest of the label set, or False for no suggestions."""
    last_item: int | None


class Refreshed(TypedDict):
    suggested: int
    ordered: int


def basis_of(project: Project) -> Basis:
    options, run = Options.of(project), default_run(project)
    suggest = bool(run) and labels_to_suggest(project, options)
    if not suggest and not options.active_learning:
        return {}
    return {
        "run": run.pk if run else None,
        "order": options.active_learning,
        "suggest": suggest,
        "last_item": Item.objects.filter(project=project).aggregate(last=Max("pk"))["last"],
    }


def refresh(job: Job, basis: Basis, progress: Progress) -> Refreshed:
    project, predictions = job.project, {}
    result = Refreshed(suggested=0, ordered=0)
    if run := project.runs.filter(pk=basis.get("run") or 0).first():
        items = project.items.filter(has_seats(SeatState.OPEN, SeatState.LEASED), split=TRAIN).order_by("pk")
        contents = dict(items.values_list("pk", "content"))
        with device_lock(progress):
            predictions = predict_items(run, contents, progress)
        store_confidences(project, predictions)
        if basis["suggest"]:
            result["suggested"] = store_suggestions(project, run, predictions, progress)
    if basis.get("order") and (run or project.items.count() >= FEWEST_ORDERED):
        result["ordered"] = order_queue(Pool.of(project), predictions, progress)
    else:
        prioritise(project, [], progress)
    return result


REFRESH_TASK = Task("assist", GPU, refresh)


def predict_items(run: Run, contents: dict[int, Content], progress: Progress) -> dict[int, Prediction]:
    inputs = ({**content, "id": str(pk)} for pk, content in contents.items())
    return dict(zip(contents, predict(run, inputs, progress), strict=True)) if contents else {}
