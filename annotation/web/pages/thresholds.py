"""Choosing below which chance a run says that it is unsure."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotation.core.problems import Problem
from annotation.core.tables import Cell, Table
from annotation.evaluation import pins, thresholds
from annotation.forms.inference import ThresholdForm
from annotation.inference.promoting import live_run
from annotation.results.cells import number_cell
from annotation.results.numbers import percent
from annotation.training.runs import finished_runs
from annotation.web.access import ProjectRequest, posted, project_page
from annotation.web.charts import Point, point_chart
from annotation.web.tables import page_with_tables

FEW_ITEMS = 100


@project_page(tab="runs")
def threshold(request: ProjectRequest, pk: int) -> HttpResponse:
    project, kind = request.project, request.project.kind
    run = get_object_or_404(finished_runs(project), pk=pk)
    try:
        found = thresholds.tradeoff(run)
        form = ThresholdForm(posted(request), initial={"threshold": found["threshold"] or 0})
        if form.is_valid():
            thresholds.choose(run, form.cleaned_data["threshold"], request.user)
            messages.success(request, _("The threshold is saved."))
            return redirect(request.path)
    except Problem as problem:
        messages.error(request, problem.render(_))
        return redirect("runs", project.slug)
    caption = _(kind.analysis.FIGURES[kind.inference.SURE_OF].caption)
    points = [each for each in found["points"] if each["coverage"]]
    now = [each for each in found["points"] if each["threshold"] == (found["threshold"] or 0)]
    lines = {"dev": points, _("Now"): [each for each in now if each["coverage"]]}
    chart = point_chart(
        {name: list(map(_on_chart, own)) for name, own in lines.items()},
        _("Coverage (%)"),
        caption,
        is_percent=True,
    )
    outcomes = pins.outcomes(run, pins.cases(project))
    context = {
        "run": run,
        "is_live": run == live_run(project),
        "form": form,
        "found": found,
        "is_few": found["items"] < FEW_ITEMS,
        "now": now and now[0],
        "caption": caption,
        "chart": chart,
        "broken": sum(each.state == pins.State.BROKEN for each in outcomes),
    }
    columns = [_("Threshold"), _("Coverage"), caption]
    table = Table("thresholds", _("All thresholds"), columns, list(map(_as_row, points)))
    return page_with_tables(request, "annotation/threshold.html", context, [table])


def _on_chart(point: thresholds.Point) -> Point:
    """Its name is the threshold, which a click puts into the form."""
    return Point(round(100 * point["coverage"], 1), f"{point['threshold']:g}", point["accuracy"])


def _as_row(point: thresholds.Point) -> list[Cell | str]:
    value, low, high = point["accuracy"]["value"], point["accuracy"]["low"], point["accuracy"]["high"]
    interval = "" if low is None else f"{percent(low)}–{percent(high)}"
    return [
        f"{point['threshold']:g}",
        number_cell(point["coverage"], percent),
        Cell(percent(value), numbers={"": value, "low": low, "high": high}, note=interval),
    ]
