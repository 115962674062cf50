"""Runs on the same items under the same labels, read from what they stored. No model is loaded."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from django.db.models import QuerySet
from django.utils import timezone

from annotation.core.problems import Problem
from annotation.core.splits import DEV, TEST, TRAIN, digest, group_of_text
from annotation.evaluation.sheets import Sheet, fetch_sheet
from annotation.kinds.analysis import Background, Ledger
from annotation.kinds.records import Example, Metrics, Prediction, Row
from annotation.projects.models import Item, Project
from annotation.training.models import Novelty, Run, Snapshot
from annotation.training.snapshots import stored_lines, stored_rows


class Trial:
    """Runs side by side on the items that they share, under the labels of the one with the latest snapshot.

    A run stores no dev or test prediction for an item that it learnt from, so the items that every run
    predicted are ones that none of them trained on, even where they held out different parts of train.
    """

    def __init__(self, runs: Sequence[Run], split: str) -> None:
        self.runs, self.split = runs, split
        self.labels_of = max(runs, key=lambda run: (run.freeze_number, snapshot_of(run).pk, run.pk))
        project, self._snapshot = self.labels_of.project, snapshot_of(self.labels_of)
        self.analysis, self._rename = project.kind.analysis, project.kind.current_names(project)
        self._identity = project.kind.identity
        self._examples = stored_lines(f"{self._snapshot.folder}/{split}.jsonl")
        self._predictions = {run: stored_lines(predictions_file(run, split)) for run in runs}
        self._novelties = {run: novelty(snapshot_of(run)) for run in runs}

        contents = hashlib.sha256(b"".join(self._examples)).hexdigest()
        self.labels = digest(json.dumps([contents, self._snapshot.rule_values, naming(project)]))
        """A digest of the labels. It is the same for snapshots that differ only in other splits."""
        self.changed: set[str] = set()
        """The labelled items that one of the runs saw with other content under the same id."""
        self.sheets = {run: self._stored_sheet(run) or self._tally(run) for run in runs}

        self._own = self.sheets[self.labels_of]
        shared = set.intersection(*(set(sheet.lines) for sheet in self.sheets.values()))
        self.ids = [key for key in self._own.lines if key in shared]
        self.groups = [
            group for key, group in zip(self._own.lines, self._own.groups, strict=True) if key in shared
        ]
        self.left_out = self._own.labelled - len(self.ids)
        self.unseen = self.left_out - len(self.changed)
        self.ledgers = {
            run: sheet.ledger.only([key in shared for key in sheet.lines])
            for run, sheet in self.sheets.items()
        }
        repeated = {key for each in self._novelties.values() for key in each.repeated}
        self.repeated = [key for key in self.ids if key in repeated]
        """The ids of the items whose text occurs in the train split of one of the runs."""
        self.metrics: dict[Run, Metrics] = {}
        """The metrics that `measuring` had to compute anew, kept for the reader's next page."""

    def example(self, key: str) -> Example:
        return self._read(self._examples[self._own.lines[key][0]])

    def prediction(self, run: Run, key: str) -> Prediction:
        return self._read(self._predictions[run][self.sheets[run].lines[key][1]])

    def was_measured(self, run: Run) -> bool:
        """Whether the run's findings are under these very labels."""
        return (run.findings or {}).get(self.split, {}).get("labels") == self.labels

    def _read(self, line: bytes) -> Row:
        return self._rename(json.loads(line))

    def _stored_sheet(self, run: Run) -> Sheet | None:
        if run.findings and self.was_measured(run):
            with suppress(Problem):  # it can be made again
                return fetch_sheet(run.findings[self.split]["sheet"])
        return None

    def _tally(self, run: Run) -> Sheet:
        # A learning curve's point saw only a part of the snapshot's words.
        unknown = None if run.point_of_id else set(self._novelties[run].unknown_words)
        background = Background(self._snapshot.rules, unknown)
        given = {row["id"]: (at, row) for at, row in enumerate(map(self._read, self._predictions[run]))}
        seen = self._rows_seen_by(run)
        lines, groups, tallies, labelled = {}, [], [], 0
        for line, example in enumerate(map(self._read, self._examples)):
            labelled += example["labelled"]
            at, prediction = given.get(example["id"], (0, None))
            if seen is not None and example["labelled"] and prediction:
                if example["id"] not in seen:
                    continue  # an outside system's, of which nothing tells what it was made for
                if self.split == TEST and seen[example["id"]][1] == DEV:
                    continue  # it has been moved since the run was tuned on it
                if not self._is_same(example, *seen[example["id"]]):
                    self.changed.add(example["id"])
                    continue
            if example["labelled"] and prediction and not self.analysis.gap(example, prediction):
                lines[example["id"]] = line, at
                groups.append(example["group"])
                tallies.append(self.analysis.tally(example, prediction, background))
        return Sheet(lines, groups, labelled, Ledger.gather(tallies))

    def _rows_seen_by(self, run: Run) -> dict[str, tuple[Row, str]] | None:
        """The rows that a run predicted, each with its split. None if those are the very examples."""
        snapshot = snapshot_of(run)
        if snapshot == self._snapshot:
            return None
        files = {split: f"{snapshot.folder}/{split}.jsonl" for split in (DEV, TEST)}
        return {row["id"]: (row, split) for split, name in files.items() for row in stored_rows(name)}

    def _is_same(self, example: Example, seen: Example, split: str) -> bool:
        """Only test rows are whole. The others lack the parts that had no label."""
        is_whole = self.split == split == TEST
        return self.analysis.agrees(example, seen) and (
            not is_whole or self._identity(example) == self._identity(seen)
        )


def trial(runs: Sequence[Run], split: str) -> Trial:
    """A trial, kept while a reader goes from a table to its examples and through their pages."""
    ordered, project = tuple(sorted(set(runs), key=lambda run: run.pk)), runs[0].project
    return _kept(ordered, split, (project.slug, naming(project), *(run.folder for run in ordered)))


@lru_cache(maxsize=2)
def _kept(runs: tuple[Run, ...], split: str, circumstances: tuple[str, ...]) -> Trial:
    return Trial(runs, split)  # stored rows never change


forget = _kept.cache_clear


def naming(project: Project) -> str:
    """A digest of what tallies are filed under. It changes when a label is renamed or a figure is added."""
    return digest(json.dumps([project.kind.label_set(project), sorted(project.kind.analysis.FIGURES)]))


def snapshot_of(run: Run) -> Snapshot:
    assert run.snapshot, "a run that has predictions has a snapshot"
    return run.snapshot


def items_of(run: Run) -> QuerySet[Item]:
    """The items that a run's examples may stand for. One that was imported later only has the same id."""
    return run.project.items.exclude(origin__created_at__gt=run.job.finished_at or timezone.now())


def predictions_file(run: Run, split: str) -> str:
    return f"{run.folder}/{'train-predictions' if split == TRAIN else 'predictions'}.jsonl"


def stored_predictions(run: Run, split: str = TEST) -> dict[str, Prediction]:
    """A run's predictions by id, under the labels' present names. Dev and test come together."""
    rename = run.project.kind.current_names(run.project)
    return {row["id"]: rename(row) for row in stored_rows(predictions_file(run, split))}


def novelty(snapshot: Snapshot) -> Novelty:
    if known := Novelty.objects.filter(snapshot=snapshot).first():
        return known
    kind = snapshot.project.kind
    texts, words = set(), set[str]()
    for row in stored_rows(f"{snapshot.folder}/{TRAIN}.jsonl"):
        texts.add(group_of_text(kind.default_group(row)))
        words.update(kind.analysis.words(row))
    repeated, unknown = [], set[str]()
    for split in (DEV, TEST):
        for row in stored_rows(f"{snapshot.folder}/{split}.jsonl"):
            unknown.update(word for word in kind.analysis.words(row) if word not in words)
            if group_of_text(kind.default_group(row)) in texts:
                repeated.append(row["id"])
    found = {"unknown_words": sorted(unknown), "repeated": repeated}
    return Novelty.objects.get_or_create(snapshot=snapshot, defaults=found)[0]
