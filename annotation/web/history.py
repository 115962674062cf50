"""The part of both dashboards that follows a headline figure from run to run."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from annotation.core import Json
from annotation.core.tables import Table
from annotation.evaluation.curves import train_size
from annotation.evaluation.measuring import bring_up_to_date, findings_of
from annotation.results.history import history_table, runs_in_history
from annotation.stats.significance import NO_ESTIMATE
from annotation.training.models import Run
from annotation.web.access import ProjectRequest
from annotation.web.charts import Point, point_chart


@dataclass(frozen=True)
class History:
    """What `parts/history.html` shows."""

    figure: str
    captions: dict[str, str]
    over_runs: Json
    over_labels: Json
    newest: Run
    is_whole: bool
    """Otherwise some older runs have yet to be measured again."""


def history_of(request: ProjectRequest, split: str) -> tuple[History | None, list[Table]]:
    """For the figure that the address names as `figure`, and the table of all of them."""
    if not (runs := runs_in_history(request.project)):
        return None, []
    is_whole, analysis = bring_up_to_date(runs), request.project.kind.analysis
    figures = {run: findings_of(run, split)["figures"] for run in runs}
    captions = {
        name: _(analysis.FIGURES[name].caption)
        for name in analysis.HEADLINE
        if any(found.get(name, NO_ESTIMATE)["value"] is not None for found in figures.values())
    }
    if not captions:
        return None, []
    figure = asked if (asked := request.GET.get("figure", "")) in captions else next(iter(captions))

    def by_model(x_of: Callable[[Run], int]) -> dict[str, list[Point]]:
        lines: dict[str, list[Point]] = {run.model: [] for run in runs}
        for run in sorted(runs, key=x_of):
            lines[run.model].append(Point(x_of(run), run.title, figures[run].get(figure, NO_ESTIMATE)))
        return lines

    title, is_percent = captions[figure], analysis.FIGURES[figure].is_percent
    ticks = [f"#{run.pk}" for run in runs]
    over_runs = point_chart(by_model(runs.index), _("Run"), title, is_percent, ticks)
    over_labels = point_chart(by_model(train_size), _("Training items"), title, is_percent)
    return History(figure, captions, over_runs, over_labels, runs[-1], is_whole), [history_table(runs, split)]
