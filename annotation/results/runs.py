"""Runs as the rows of a table."""

from collections.abc import Sequence
from dataclasses import asdict

from django.utils.translation import gettext as _

from annotation.core import Json
from annotation.core.splits import DEV, SPLITS, TEST
from annotation.core.tables import Cell, Row, Table
from annotation.evaluation.curves import finished_points, train_size
from annotation.evaluation.measuring import findings_of
from annotation.results.cells import Examples, count_cell, figure_cells, run_cell
from annotation.training.models import Run


def headline_cells(run: Run, split: str = TEST) -> dict[str, Cell]:
    found = findings_of(run, split)["figures"]
    return figure_cells(found, run.project.kind.analysis.HEADLINE, Examples(run, split))


def split_summary(run: Run, split: str) -> Json:
    found, examples = findings_of(run, split), Examples(run, split)
    return {
        "split": split,
        "headline": headline_cells(run, split),
        "items": count_cell(found["items"], examples()),
        "repeated": count_cell(found["repeated"], examples(only="repeated")),
    }


def figures_table(run: Run) -> Table:
    analysis = run.project.kind.analysis
    names = [*analysis.HEADLINE, *analysis.FURTHER]
    test, dev = (
        figure_cells(findings_of(run, each)["figures"], names, Examples(run, each)) for each in (TEST, DEV)
    )
    rows: list[Row] = [[caption, test[caption], dev[caption]] for caption in test]
    return Table("figures", _("Figures with their intervals"), [_("Figure"), TEST, DEV], rows)


def describe_recipe(run: Run) -> str:
    """Its preset, and whatever departs from it."""
    if run.is_outside:
        return _("Outside predictions")
    usual = asdict(run.spec.resolve(run.preset, {}))
    changed = {name: value for name, value in run.params.items() if usual.get(name) != value}
    if run.vectors:
        changed["vectors"] = run.vectors.name
    if run.snapshot and run.snapshot.corpus:
        changed["corpus"] = run.snapshot.corpus["kept"]
    return " ".join([run.preset, *(f"{name}={value}" for name, value in changed.items())])


def runs_table(runs: Sequence[Run]) -> Table:
    def row(run: Run) -> Row:
        snapshot = run.snapshot
        return [
            run_cell(run),
            describe_recipe(run),
            "" if run.is_outside else Cell(str(run.seed), numbers={"": run.seed}),
            snapshot.digest[:12] if snapshot else "",
            *(count_cell(snapshot.counts[split] if snapshot else None) for split in SPLITS),
            *headline_cells(run).values(),
        ]

    figures = headline_cells(runs[0]) if runs else {}
    columns = [_("Run"), _("Parameters"), _("Seed"), _("Snapshot"), *SPLITS, *figures]
    return Table("runs", _("Runs, each on its own test items"), columns, list(map(row, runs)))


def curve_table(run: Run, split: str) -> Table:
    rows: list[Row] = [
        [count_cell(train_size(point), run_cell(point).url), *headline_cells(point, split).values()]
        for point in finished_points(run)
    ]
    title = _("Learning curve") + f": {run.title}, {split}"
    return Table("curve", title, [_("Training items"), *headline_cells(run)], rows)
