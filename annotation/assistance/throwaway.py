"""A quick model that is trained for some predictions, and leaves no run, snapshot or file."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from django.db.models import QuerySet

from annotation.core.child_messages import TrainRequest
from annotation.core.splits import DEV, TEST, TRAIN, hold_out
from annotation.files.jsonl import read_jsonl, write_jsonl
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Status
from annotation.kinds.model_spec import DEFAULT_PRESET
from annotation.kinds.records import LabelSet, Prediction, Row
from annotation.projects.models import Item, Project
from annotation.quality.verdicts import all_verdicts
from annotation.training.child import device_lock, run_child
from annotation.training.recipes import find_spec, resolve
from annotation.training.snapshots import unchecked_marks


def labelled_rows(project: Project, items: QuerySet[Item], progress: Progress) -> list[Row]:
    """As a snapshot has them, but with the item's number for an id."""
    kind, rows, marks = project.kind, [], unchecked_marks(project)
    for item, judgments, verdict in all_verdicts(project, items):
        progress.report()
        if verdict.status == Status.LABELLED:
            example = kind.example(judgments.content, verdict.label)
            row = {"id": str(item.pk), "version": item.version, "group": item.group_digest, "labelled": True}
            rows.append(row | marks.get(item.pk, {}) | example | kind.inference.model_input(example))
    return rows


def predict_unseen(
    project: Project,
    known: list[Row],
    unseen: list[Row],
    labels: LabelSet,
    progress: Progress,
    unlabelled: Iterable[Row] = (),
) -> list[Prediction]:
    """Train on a snapshot whose test split is the unseen rows."""
    spec = find_spec(project, project.kind.assistance.QUICK_MODEL)
    with storage.scratch() as folder:
        for split, rows in zip((TRAIN, DEV, TEST), (*hold_out(known), unseen), strict=True):
            write_jsonl(folder / f"{split}.jsonl", rows)
        write_jsonl(folder / "unlabelled.jsonl", unlabelled if spec.takes_unlabelled else ())
        (folder / "labels.json").write_text(json.dumps(labels))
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
