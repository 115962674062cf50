"""The training labels that a model, cross-validated, most confidently disagrees with."""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from django.db.models import QuerySet

from annotation.assistance.confidences import still_stored, store_confidences
from annotation.assistance.retraining import labelled_for_training
from annotation.assistance.throwaway import labelled_rows, predict_unseen
from annotation.core import Json
from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.db import bulk
from annotation.jobs.attempts import Progress
from annotation.jobs.models import GPU
from annotation.kinds.records import Prediction
from annotation.projects.models import Item, Project
from annotation.quality.models import Doubt
from annotation.quality.reports import report_task, request_report
from annotation.stats.folds import deal_folds
from annotation.training.snapshots import require_enough

FOLDS = 3


class Checked(TypedDict):
    checked: int
    doubted: int
    """How many of those labels have a doubt."""


class Row(NamedTuple):
    item: Item
    part: str
    confidence: float
    labelled: list[str]
    predicted: list[str]
    has_changed: bool


def request_doubts(project: Project) -> None:
    require_enough(labelled_for_training(project).count())
    request_report(project, DOUBTS_TASK)


def find_doubts(project: Project, progress: Progress) -> Checked:
    progress.begin(_("Freezing the data"))
    rows = labelled_rows(project, project.items.filter(split=TRAIN), progress)
    require_enough(len(rows))
    labels = project.kind.label_set(project)  # no dictionary, which may hold the very spans to check
    found: dict[int, list[Json]] = {}
    predictions: dict[int, Prediction] = {}
    for number, (rest, fold) in enumerate(deal_folds(rows, FOLDS), start=1):
        progress.report(fold=number, folds=FOLDS, curves=[])
        said = predict_unseen(project, rest, [row | {"check": True} for row in fold], labels, progress)
        for row, prediction, doubts in zip(
            fold, said, project.kind.assistance.doubts(fold, said), strict=True
        ):
            pk = int(row["id"])
            predictions[pk] = prediction
            if doubts:
                found[pk] = [{"item_id": pk, "version": row["version"], **each._asdict()} for each in doubts]
    bulk.delete(Doubt.objects.filter(item__project=project))
    for batch in batched(found):
        with still_stored(project, batch) as pks:
            bulk.insert(Doubt, [each for pk in pks for each in found[pk]])
    store_confidences(project, predictions)
    return {"checked": len(rows), "doubted": len(found)}


DOUBTS_TASK = report_task("doubts", find_doubts, GPU)


def strongest_first(project: Project) -> QuerySet[Doubt]:
    """From the last check, without the items that have left the training split."""
    doubts = Doubt.objects.filter(item__project=project, item__withdrawn=False, item__split=TRAIN)
    return doubts.select_related("item").order_by("-confidence", "pk")


def rows_of(project: Project, doubts: Iterable[Doubt]) -> list[Row]:
    """Stored doubts as they read today."""
    rename, describe = project.kind.current_names(project), project.kind.assistance.describe
    rows = []
    for doubt in doubts:
        item = doubt.item
        item.project = project  # for its title, without a query
        labelled, predicted = (
            describe(item.content, rename(side)) for side in (doubt.labelled, doubt.predicted)
        )
        rows.append(
            Row(item, doubt.part, doubt.confidence, labelled, predicted, item.version != doubt.version)
        )
    return rows
