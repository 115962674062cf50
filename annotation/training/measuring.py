"""A run's figures. They are kept in its row, so that a table of runs opens no file."""

import time
from collections.abc import Iterable, Mapping, Sequence

from annotation.domain import Json
from annotation.domain.analysis import Background, Ledger, Tally
from annotation.domain.problems import Problem
from annotation.domain.significance import estimates
from annotation.domain.splits import DEV, TEST
from annotation.jobs.models import State
from annotation.projects.models import Project
from annotation.training.models import Run
from annotation.training.trials import Trial, naming, snapshot_of

CATCH_UP_SECONDS = 0.5


def measure(project: Project, examples: Sequence[Json], predictions: Mapping[str, Json]) -> Json:
    """The kind's metrics, and under `figures` the headline and further ones with their 95% intervals."""
    metrics = project.kind.evaluate(examples, predictions)  # it names what a prediction lacks
    tally, background = project.kind.analysis.tally, Background(project.rules)
    ledger = Ledger(tally(example, predictions[example["id"]], background) for example in examples)
    return _join(project, metrics, _figures(project, ledger, [example["group"] for example in examples]))


def _figures(project: Project, ledger: Ledger, groups: Sequence[str]) -> Json:
    names = [*project.kind.analysis.HEADLINE, *project.kind.analysis.FURTHER]
    return dict(zip(names, estimates(ledger.by_group([(name,) for name in names], groups)), strict=True))


def _join(project: Project, metrics: Json, figures: Json) -> Json:
    known = project.kind.analysis.FIGURES
    kept = {name: estimate for name, estimate in figures.items() if not known[name].needs_training_data}
    return metrics | {"figures": kept}


def metrics_in(tried: Trial, run: Run) -> Json:
    """Of one run of a trial."""
    stored = {TEST: run.metrics, DEV: run.dev_metrics}.get(tried.split)
    is_own = snapshot_of(run) == snapshot_of(tried.labels_of) and not tried.left_out
    if stored and is_own and _is_current(run, naming(run.project)):
        return stored
    return _measure_in(tried, run)[0]


def _measure_in(tried: Trial, run: Run) -> tuple[Json, Json]:
    figures = _figures(run.project, tried.ledger(run), tried.groups)
    metrics = run.project.kind.evaluate(tried.examples, tried.predictions[run])
    return _join(run.project, metrics, figures), figures


def measure_run(run: Run) -> None:
    """From the predictions and the snapshot that it stored."""
    findings: Json = {"naming": naming(run.project)}
    metrics = {}
    for split in (TEST, DEV):
        tried = Trial([run], split)
        if tried.examples:
            metrics[split], figures = _measure_in(tried, run)
            findings[split] = {
                "figures": figures,
                "totals": sorted([key, *pair] for key, pair in tried.ledger(run).totals().items()),
                "items": len(tried.examples),
                "repeated": len(tried.repeated),
            }
    run.metrics, run.dev_metrics, run.findings = metrics.get(TEST), metrics.get(DEV), findings
    run.save(update_fields=["metrics", "dev_metrics", "findings"])


def bring_up_to_date(runs: Iterable[Run], seconds: float = CATCH_UP_SECONDS) -> bool:
    """Measure again those from before a label was renamed, or from an older version. Tell if all are done.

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


def findings_of(run: Run, split: str) -> Json:
    """Its `figures` with intervals, the number of `items`, and of those `repeated` in train."""
    return (run.findings or {}).get(split, {"figures": {}, "totals": [], "items": 0, "repeated": 0})


def totals_of(run: Run, split: str) -> Tally:
    return {tuple(key): (above, below) for key, above, below in findings_of(run, split)["totals"]}
