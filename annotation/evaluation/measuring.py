"""A run's figures. They are kept in its row, so that a table of runs opens no file."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NotRequired, TypedDict

from django.core.files.storage import default_storage

from annotation.core.problems import Problem
from annotation.core.splits import DEV, TEST
from annotation.evaluation.trials import Trial, naming
from annotation.jobs import storage
from annotation.jobs.models import State
from annotation.kinds.analysis import Analysis, Background, Key, Ledger, Tally
from annotation.kinds.records import Example, Metrics, Prediction
from annotation.projects.models import Project
from annotation.stats.significance import Estimate, estimates
from annotation.training.models import Run

CATCH_UP_SECONDS = 0.5


class Findings(TypedDict):
    """What a run's row keeps about one split."""

    figures: dict[str, Estimate]
    totals: list[tuple[Key, float, float]]
    items: int
    repeated: int
    """How many of the items have a text that is in train too."""
    labels: NotRequired[str]
    """The `Trial.labels` that it was measured under."""
    sheet: NotRequired[str]
    """The stored name of its tallies."""


def measure(project: Project, examples: Sequence[Example], predictions: Mapping[str, Prediction]) -> Metrics:
    """The kind's metrics, and under `figures` the headline and further ones with their 95% intervals."""
    pairs = [(example, predictions[example["id"]]) for example in examples]
    analysis, background = project.kind.analysis, Background(project.rules)
    ledger = Ledger.gather(analysis.tally(*pair, background) for pair in pairs)
    return _derive(analysis, ledger, [example["group"] for example in examples], pairs)[0]


def _derive(
    analysis: Analysis, ledger: Ledger, groups: Sequence[str], pairs: Iterable[tuple[Example, Prediction]]
) -> tuple[Metrics, dict[str, Estimate]]:
    """The metrics of a set of predictions, and its figures with those that need the training data."""
    names = [*analysis.HEADLINE, *analysis.FURTHER]
    figures = dict(zip(names, estimates(ledger.by_group([(name,) for name in names], groups)), strict=True))
    public = {name: each for name, each in figures.items() if not analysis.FIGURES[name].needs_training_data}
    return analysis.metrics(ledger.totals(), pairs) | {"figures": public}, figures


def metrics_in(tried: Trial, run: Run) -> Metrics:
    """A run's metrics on the items that it shares with the trial's other runs."""
    stored = {TEST: run.metrics, DEV: run.dev_metrics}.get(tried.split)
    if stored and tried.was_measured(run) and len(tried.ids) == findings_of(run, tried.split)["items"]:
        return stored
    if run not in tried.metrics:
        tried.metrics[run] = _measure_in(tried, run)[0]
    return tried.metrics[run]


def _measure_in(tried: Trial, run: Run) -> tuple[Metrics, dict[str, Estimate]]:
    pairs = ((tried.example(key), tried.prediction(run, key)) for key in tried.ids)
    return _derive(tried.analysis, tried.ledgers[run], tried.groups, pairs)


def measure_run(run: Run) -> None:
    """Compute and save a run's figures, from the predictions and the snapshot that it stored."""
    findings: dict[str, Findings | str] = {"naming": naming(run.project)}
    metrics, earlier = {}, [findings_of(run, split).get("sheet") for split in (TEST, DEV)]
    for split in (TEST, DEV):
        tried = Trial([run], split)
        if tried.ids:
            metrics[split], figures = _measure_in(tried, run)
            tried.sheets[run].store(sheet := storage.new_name(f"{run.folder}/sheets"))
            findings[split] = {
                "figures": figures,
                "totals": sorted((key, *pair) for key, pair in tried.ledgers[run].totals().items()),
                "items": len(tried.ids),
                "repeated": len(tried.repeated),
                "labels": tried.labels,
                "sheet": sheet,
            }
    run.metrics, run.dev_metrics, run.findings = metrics.get(TEST), metrics.get(DEV), findings
    run.save(update_fields=["metrics", "dev_metrics", "findings"])
    for name in filter(None, earlier):
        default_storage.delete(name)


def bring_up_to_date(runs: Iterable[Run], seconds: float = CATCH_UP_SECONDS) -> bool:
    """Measure again the runs from before a label was renamed, or from an older version. Tell if all are done.

    No more is begun after `seconds`, so that a page can show what there is and ask again.
    """
    finished = [run for run in runs if run.job.state == State.DONE]
    names = naming(finished[0].project) if finished else ""
    deadline = time.monotonic() + seconds
    for run in finished:
        if not _is_current(run, names):
            if time.monotonic() > deadline:
                return False
            try:
                measure_run(run)
            except Problem:
                continue  # its files are gone, so it keeps the figures that it has
    return True


def _is_current(run: Run, names: str) -> bool:
    return bool(run.findings and run.findings["naming"] == names)


def findings_of(run: Run, split: str) -> Findings:
    return (run.findings or {}).get(split, {"figures": {}, "totals": [], "items": 0, "repeated": 0})


def totals_of(run: Run, split: str) -> Tally:
    return {tuple(key): (above, below) for key, above, below in findings_of(run, split)["totals"]}
