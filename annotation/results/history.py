"""The headline figures from run to run."""

from django.utils.translation import gettext as _

from annotation.core.tables import Row, Table
from annotation.evaluation.curves import train_size
from annotation.evaluation.measuring import findings_of
from annotation.projects.models import Project
from annotation.results.cells import count_cell, run_cell
from annotation.results.runs import headline_cells
from annotation.training.models import Run
from annotation.training.runs import finished_runs

MOST_RUNS = 30


def runs_in_history(project: Project) -> list[Run]:
    """The newest, oldest first. A study's many seeds, and models that learn nothing, would hide the trend."""
    learning = [name for name, spec in project.kind.models.items() if spec.learns]
    return list(finished_runs(project).filter(model__in=learning, study=None)[:MOST_RUNS])[::-1]


def history_table(runs: list[Run], split: str) -> Table:
    rows: list[Row] = [
        [
            run_cell(run),
            count_cell(train_size(run)),
            count_cell(findings_of(run, split)["items"]),
            *headline_cells(run, split).values(),
        ]
        for run in runs
    ]
    columns = [_("Run"), _("Training items"), _("Items measured"), *headline_cells(runs[0], split)]
    title = _("From run to run")  # xgettext does not look into an f-string
    return Table("history", f"{title}: {split}", columns, rows)
