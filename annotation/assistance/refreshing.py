"""The job that predicts the open training items, to fill in their suggestions and to order them."""

from collections.abc import Sequence
from typing import TypedDict

from django.db import transaction
from django.db.models import Case, Exists, OuterRef, QuerySet, When

from annotation.assistance.confidences import store_confidences
from annotation.assistance.models import Options
from annotation.assistance.retraining import labelled_for_training
from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.corrections.states import PICKED
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, Job
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Content, Prediction
from annotation.projects.models import Item, Project
from annotation.stats.selection import interleave, order_by_worth
from annotation.training.child import device_lock
from annotation.training.predicting import predict
from annotation.work.models import Assignment, SeatState, Suggestion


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


def refresh(job: Job, basis: Basis, progress: Progress) -> Refreshed:
    project = job.project
    run = project.runs.filter(pk=basis.get("run") or 0).first()
    waiting = (
        _with_seats(project, SeatState.OPEN, SeatState.LEASED).filter(split=TRAIN)
        if basis
        else Item.objects.none()
    )
    contents = dict(waiting.values_list("pk", "content"))
    predictions = {}
    if run and contents:
        with device_lock(progress):
            found = predict(run, ({**content, "id": str(pk)} for pk, content in contents.items()), progress)
        predictions = dict(zip(contents, found, strict=True))
        store_confidences(project, predictions)

    suggested = 0
    if run and basis["suggest"]:
        progress.begin(_("Saving the suggestions"))
        for batch in batched(predictions.items()):
            suggested += _suggest(project, run.pk, batch)
            progress.report()
        Suggestion.objects.filter(item__project=project).exclude(run_number=run.pk).delete()

    progress.begin(_("Ordering the items"))
    order = _order(project, contents, predictions) if basis.get("order") else []
    _prioritise(project, order, progress)
    return {"suggested": suggested, "ordered": len(order)}


REFRESH_TASK = Task("assist", GPU, refresh)


def _with_seats(project: Project, *states: SeatState) -> QuerySet[Item]:
    seats = Assignment.objects.filter(item=OuterRef("pk"), state__in=states, gold_use="")
    return project.items.filter(Exists(seats)).order_by("pk")


@transaction.atomic
def _suggest(project: Project, run_number: int, predictions: Sequence[tuple[int, Prediction]]) -> int:
    """The switch, the run and the labels are read under the lock, since any may have changed meanwhile."""
    project.lock()
    kind = project.kind
    if not (kind.suggestions and Options.of(project).suggest and project.runs.filter(pk=run_number).exists()):
        return 0
    sample = Item.objects.get(pk=predictions[0][0])
    layout = kind.lay_out(Judgments(sample.content), sample.overlap, project.rules)
    rename, screen = kind.current_names(project), kind.present(project, sample.content, layout)
    rows = [
        Suggestion(item_id=pk, value=value, run_number=run_number)
        for pk, prediction in predictions
        if (value := kind.suggestions.suggest(rename(prediction), screen))
    ]
    Suggestion.objects.filter(item__in=[pk for pk, prediction in predictions]).delete()
    return len(Suggestion.objects.bulk_create(rows))


def _order(project: Project, contents: dict[int, Content], predictions: dict[int, Prediction]) -> list[int]:
    """The items with open seats. Dev and test keep their share, and their order owes nothing to a model."""
    kind, ids = project.kind, list(contents)
    labelled = labelled_for_training(project).values_list("content", flat=True)
    places = order_by_worth(
        [kind.texts(content) for content in contents.values()],
        [kind.assistance.uncertainty(predictions[pk]) if predictions else 1 for pk in ids],
        [kind.texts(content) for content in labelled.iterator()],
    )
    held_out = _with_seats(project, SeatState.OPEN).exclude(split=TRAIN).values_list("pk", flat=True)
    return interleave([ids[place] for place in places], list(held_out))


def _prioritise(project: Project, order: Sequence[int], progress: Progress) -> None:
    """Priorities are below zero, so items that come later wait for the next refresh."""
    earlier = project.assignments.filter(state=SeatState.OPEN, priority__lt=0).values_list("item", flat=True)
    priorities = {pk: place - len(order) for place, pk in enumerate(order)}
    priorities |= dict.fromkeys(set(earlier) - priorities.keys(), 0)
    for batch in batched(priorities, 100):
        priority = Case(*(When(item=pk, then=priorities[pk]) for pk in batch))
        # Seats are found by their item, or SQLite would go through all the project's open ones each time.
        with transaction.atomic():
            project.lock()
            free = Assignment.objects.filter(item__in=batch, state=SeatState.OPEN)
            free.exclude(priority__lte=PICKED).update(priority=priority)
        progress.report()
