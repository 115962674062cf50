"""Runs on the same items under the same labels, read from what they stored. No model is loaded."""

import json
from collections.abc import Sequence
from functools import lru_cache

from annotation.domain import Json
from annotation.domain.analysis import Background, Ledger
from annotation.domain.splits import DEV, TEST, TRAIN, digest, group_of_text
from annotation.projects.models import Project
from annotation.training.models import Novelty, Run, Snapshot
from annotation.training.snapshots import stored_examples, stored_rows


class Trial:
    """The labels are those of the newest snapshot.

    A run stores no dev or test prediction for an item that it learnt from, so the items that every run
    predicted are ones that none of them trained on, even where they held out different parts of train.
    """

    def __init__(self, runs: Sequence[Run], split: str) -> None:
        self.runs, self.split = runs, split
        self.labels_of = max(runs, key=lambda run: (snapshot_of(run).pk, run.pk))
        self.analysis = self.labels_of.project.kind.analysis
        self.predictions = {run: stored_predictions(run, split) for run in runs}
        labelled = stored_examples(snapshot_of(self.labels_of), split)
        self.examples = [example for example in labelled if self._is_shared(example)]
        self.left_out = len(labelled) - len(self.examples)
        self.groups = [example["group"] for example in self.examples]
        self._novelties = {run: novelty(snapshot_of(run)) for run in runs}
        repeated = {key for each in self._novelties.values() for key in each.repeated}
        self.repeated = [example["id"] for example in self.examples if example["id"] in repeated]
        """Those whose text occurs in the train split of one of the runs."""
        self._ledgers: dict[Run, Ledger] = {}

    def _is_shared(self, example: Json) -> bool:
        given = [each.get(example["id"]) for each in self.predictions.values()]
        return all(prediction and self.analysis.fits(example, prediction) for prediction in given)

    def ledger(self, run: Run) -> Ledger:
        if run not in self._ledgers:
            background = Background(
                snapshot_of(self.labels_of).rules, set(self._novelties[run].unknown_words)
            )
            predicted = self.predictions[run]
            self._ledgers[run] = Ledger(
                self.analysis.tally(example, predicted[example["id"]], background)
                for example in self.examples
            )
        return self._ledgers[run]


def trial(runs: Sequence[Run], split: str) -> Trial:
    """The same one again while a reader goes from a table to its examples and through their pages."""
    ordered = tuple(sorted(set(runs), key=lambda run: run.pk))
    return _kept(ordered, split, tuple(run.folder for run in ordered), naming(runs[0].project))


@lru_cache(maxsize=2)
def _kept(runs: tuple[Run, ...], split: str, folders: tuple[str, ...], names: str) -> Trial:
    return Trial(runs, split)  # a stored folder never changes


forget = _kept.cache_clear


def naming(project: Project) -> str:
    """It changes whenever a label is renamed or merged."""
    return digest(json.dumps(project.kind.label_set(project)))


def snapshot_of(run: Run) -> Snapshot:
    assert run.snapshot, "a run that has predictions has a snapshot"
    return run.snapshot


def predictions_file(run: Run, split: str) -> str:
    return f"{run.folder}/{'train-predictions' if split == TRAIN else 'predictions'}.jsonl"


def stored_predictions(run: Run, split: str = TEST) -> dict[str, Json]:
    """By id, under the labels' present names. Those for dev and for test come together."""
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
