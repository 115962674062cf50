"""Freezing a project's labels, so that a training reads nothing that can change under it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from django.db.models import Max

from annotation.changes.reading import between_changes
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import DEV, SPLITS, TEST, TRAIN, hold_out, named_group
from annotation.files.jsonl import read_jsonl, to_line, write_jsonl
from annotation.files.sources import Source
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Status
from annotation.kinds.records import Example, Row
from annotation.privacy.screening import choices_of
from annotation.projects.models import Project
from annotation.quality.merging import training_verdicts
from annotation.quality.models import UNSEEN_SOURCES, Decision
from annotation.training.corpus import write_corpus
from annotation.training.models import Snapshot
from annotation.training.unlabelled import unlabelled_rows

MIN_TRAINING_ITEMS = 20


def require_enough(labelled: int) -> None:
    if labelled < MIN_TRAINING_ITEMS:
        raise Problem(
            "Training needs at least {needed} labelled items in the train split, and there are {labelled}. "
            "About 50 labelled items in all are enough to start.",
            needed=MIN_TRAINING_ITEMS,
            labelled=labelled,
        )


def freeze(
    project: Project,
    folder: Path,
    progress: Progress,
    corpus: Source | None = None,
    *,
    is_for_training: bool = True,
) -> Snapshot:
    """Write the snapshot's files into `folder`, and store them unless the same ones are stored already."""
    with TemporaryFile(dir=folder.parent) as spool:
        with between_changes(project, progress):
            progress.begin(_("Freezing the data"))
            rows, label_set = _tokenised_rows(project, progress, spool), project.kind.frozen_labels(project)
            held = (
                list(project.items.exclude(split=TRAIN).values_list("group_digest", "content"))
                if corpus
                else []
            )
            mask = choices_of(project).mask
            unlabelled = list(unlabelled_rows(project, {row["text_digest"] for row in rows[TRAIN]}))
        if is_for_training:
            require_enough(len(rows[TRAIN]))
        dev_is_held_out = not rows[DEV]
        if dev_is_held_out:
            rows[TRAIN], rows[DEV] = hold_out(rows[TRAIN])

        folder.mkdir()
        for split in SPLITS:
            with (folder / f"{split}.jsonl").open("wb") as file:
                for row in rows[split]:
                    spool.seek(row["offset"])
                    file.write(spool.readline())
    (folder / "labels.json").write_text(json.dumps(label_set))
    if unlabelled:
        write_jsonl(folder / "unlabelled.jsonl", unlabelled)
    dialogues = None
    if corpus:
        held_out = (
            [(row["group"], row) for row in read_jsonl(folder / f"{DEV}.jsonl")] if dev_is_held_out else []
        )
        path = folder / "corpus.jsonl"
        dialogues = write_corpus(corpus, project.kind, [*held, *held_out], path, progress, mask)
    digest, rule_values = _digest(folder), asdict(project.rules)
    for same in project.snapshots.filter(digest=digest, dev_is_held_out=dev_is_held_out):
        if (same.corpus, same.rule_values) == (dialogues, rule_values):
            return same
    name = storage.new_name("snapshots")
    storage.store(folder, name)
    counts = {split: len(labelled(rows[split])) for split in SPLITS}
    return project.snapshots.create(
        digest=digest,
        folder=name,
        counts=counts,
        dev_is_held_out=dev_is_held_out,
        corpus=dialogues,
        rule_values=rule_values,
    )


def next_freeze_number(project: Project) -> int:
    return project.runs.aggregate(last=Max("freeze_number", default=0))["last"] + 1


def _tokenised_rows(project: Project, progress: Progress, spool: IO[bytes]) -> dict[str, list[Json]]:
    """The rows go to the spool. Memory keeps only what places each one, and its `offset` there."""
    kind, total, marks = project.kind, project.items.count(), unchecked_marks(project)
    rows: dict[str, list[Json]] = {split: [] for split in SPLITS}
    for done, (item, judgments, verdict) in enumerate(training_verdicts(project)):
        progress.report(fraction=min(1, done / total))
        is_labelled = verdict.status == Status.LABELLED
        if item.split == TEST:
            # All of it is predicted, labelled or not, so that later labels can judge this run too.
            example = kind.example(judgments.content, verdict.label, keep_unlabelled=True)
        elif is_labelled:
            example = kind.example(judgments.content, verdict.label)
        else:
            continue
        row = {"id": item.key, "group": item.group_digest, "labelled": is_labelled} | marks.get(item.pk, {})
        rows[item.split].append(row | {"offset": spool.tell(), "text_digest": item.text_digest})
        spool.write(to_line(row | example | kind.inference.model_input(example)).encode())
    return rows


def unchecked_marks(project: Project) -> dict[int, Json]:
    """What a row gains, by item, if no person has seen its label."""
    unseen = Decision.objects.filter(item__project=project, source__in=UNSEEN_SOURCES)
    return {pk: {"is_unchecked": True} for pk in unseen.values_list("item", flat=True)}


def shrink(folder: Path, size: int) -> None:
    """Cut a fetched snapshot's train rows to `size`, group by group. A larger cut holds a smaller one."""
    rows = read_jsonl(folder / f"{TRAIN}.jsonl")
    order = sorted(range(len(rows)), key=lambda at: named_group(rows[at]["group"]))
    write_jsonl(folder / f"{TRAIN}.jsonl", (rows[at] for at in sorted(order[:size])))


def labelled(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["labelled"]]


def stored_examples(snapshot: Snapshot, split: str) -> list[Example]:
    """The labelled rows, under the labels' present names."""
    rename = snapshot.project.kind.current_names(snapshot.project)
    return [rename(row) for row in stored_rows(f"{snapshot.folder}/{split}.jsonl") if row["labelled"]]


def stored_rows(name: str) -> Iterator[Row]:
    with storage.scratch() as folder, storage.fetch(name, folder / "rows").open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def stored_lines(name: str) -> list[bytes]:
    """For a reader who wants only a few of the rows."""
    with storage.scratch() as folder, storage.fetch(name, folder / "rows").open("rb") as file:
        return file.readlines()


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
