"""The training labels that a model, cross-validated, most confidently disagrees with."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple, TypedDict

from django.db.models import QuerySet

from annotation.assistance.confidences import still_stored, store_confidences
from annotation.assistance.retraining import labelled_for_training
from annotation.core import Json
from annotation.core.batches import batched
from annotation.core.child_messages import TrainRequest
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import DEV, TEST, TRAIN, hold_out
from annotation.db import bulk
from annotation.files.jsonl import read_jsonl, write_jsonl
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.models import GPU
from annotation.kinds.judgments import Status
from annotation.kinds.model_spec import DEFAULT_PRESET
from annotation.kinds.records import Prediction
from annotation.projects.models import Item, Project
from annotation.quality.models import Doubt
from annotation.quality.reports import report_task, request_report
from annotation.quality.verdicts import all_verdicts
from annotation.stats.folds import deal_folds
from annotation.training.child import device_lock, run_child
from annotation.training.recipes import find_spec, resolve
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
    rows = _training_rows(project, progress)
    require_enough(len(rows))
    found: dict[int, list[Json]] = {}
    predictions: dict[int, Prediction] = {}
    for number, (rest, fold) in enumerate(deal_folds(rows, FOLDS), start=1):
        progress.report(fold=number, folds=FOLDS, curves=[])
        said = _predict_unseen(project, rest, [row | {"check": True} for row in fold], progress)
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


def _training_rows(project: Project, progress: Progress) -> list[Json]:
    kind, rows = project.kind, []
    for item, judgments, verdict in all_verdicts(project, project.items.filter(split=TRAIN)):
        progress.report()
        if verdict.status == Status.LABELLED:
            example = kind.example(judgments.content, verdict.label)
            row = {"id": str(item.pk), "version": item.version, "group": item.group_digest, "labelled": True}
            rows.append(row | example | kind.model_input(example))
    return rows


def _predict_unseen(
    project: Project, known: list[Json], unseen: list[Json], progress: Progress
) -> list[Json]:
    """Train a throwaway model on a snapshot whose test split is the fold."""
    spec = find_spec(project, project.kind.assistance.QUICK_MODEL)
    with storage.scratch() as folder:
        for split, rows in zip((TRAIN, DEV, TEST), (*hold_out(known), unseen), strict=True):
            write_jsonl(folder / f"{split}.jsonl", rows)
        (folder / "labels.json").write_text(json.dumps(project.kind.label_set(project)))
        request: TrainRequest = {
            "action": "train",
            "trainer": spec.trainer,
            "architecture": spec.architecture,
            "params": asdict(resolve(spec, DEFAULT_PRESET, {})),
            "seed": 0,
            "snapshot": str(folder),
            "output": str(folder / "output"),
        }
        with device_lock(progress):
            run_child(request, folder, progress)
        predictions = {each["id"]: each for each in read_jsonl(folder / "output" / "predictions.jsonl")}
    return [predictions[row["id"]] for row in unseen]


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
