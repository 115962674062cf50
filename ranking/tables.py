"""The tables of the dashboard and of the paper's report."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from annotation.core import Json
from annotation.core.tables import Cell, Row, Table
from annotation.results.cells import Examples, count_cell, figure_cell, figure_cells, run_cell, spread_cell
from annotation.results.numbers import decimal
from annotation.stats.significance import Estimate
from annotation.training.models import Run
from ranking.domain.analysis import FIGURES, FURTHER, HEADLINE, Metrics
from ranking.domain.metrics import DEPTHS, MeanAveragePrecision
from ranking.domain.paper import Report


class Measured(Metrics):
    figures: dict[str, Estimate]


def map_table(metrics: Mapping[Run, Measured], floor: MeanAveragePrecision) -> Table:
    rows: list[Row] = []
    for run, own in metrics.items():
        examples = Examples(run, beside=list(metrics))
        cells = (
            figure_cell(FIGURES[f"map@{n}"], value, examples(f"map@{n}")) for n, value in own["map"].items()
        )
        rows.append([run_cell(run), *cells])
    rows.append([_("Random order"), *map(_plain, floor["map"].values())])
    return Table("map", _("Mean average precision"), ["MAP@n", *map(str, DEPTHS)], rows)


def figures_table(metrics: Mapping[Run, Measured]) -> Table:
    columns = []
    for run, own in metrics.items():
        examples = Examples(run, beside=list(metrics))
        columns.append(
            figure_cells(own["figures"], [*HEADLINE, *FURTHER], examples)
            | {_("Spearman over all candidates"): _plain(own["spearman"], examples())}
        )
    rows: list[Row] = [[caption, *(column[caption] for column in columns)] for caption in columns[0]]
    return Table("figures", _("Figures with their intervals"), [_("Figure"), *map(run_cell, metrics)], rows)


def paper_table(report: Report, first_seeds: Mapping[str, Run]) -> Table:
    rows: list[Row] = []
    for arm, method in report["methods"].items():
        examples = Examples(first_seeds[arm])
        cells = (
            spread_cell(FIGURES[f"map@{n}"], each, examples(f"map@{n}")) for n, each in method["map"].items()
        )
        rows.append([arm, count_cell(method["seeds"]), *cells])
    rows.append([_("Random order"), "", *map(_plain, report["floor"]["map"].values())])
    return Table("map", _("Mean average precision"), ["MAP@n", _("Seeds"), *map(str, DEPTHS)], rows)


def rank_table(columns: Sequence[str], shown: Json) -> Table:
    rows: list[Row] = [
        [row["text"], *map(count_cell, row["ranks"]), _plain(row.get("circle_share")), _plain(row["score"])]
        for row in shown["rank_table"]
    ]
    title = _("Ranks in one test context")
    return Table("ranks", title, [_("Candidate"), *columns, _("○ share"), _("Score")], rows)


def _plain(value: float | None, url: str = "") -> Cell:
    return Cell(decimal(value), "" if value is None else url, {"": value})
