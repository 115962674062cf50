from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _

from annotation.domain import Json
from annotation.domain.splits import TEST
from annotation.domain.text import normalise
from annotation.training.runs import finished_runs
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.charts import Line, line_chart
from annotation.web.pages.studies import study_or_404
from ranking.comparison import compare
from ranking.domain import analysis, paper
from ranking.domain.metrics import DEPTHS

RUNS_BY_DEFAULT = 6


@project_page(tab="dashboard")
def dashboard(request: ProjectRequest) -> HttpResponse:
    runs = [run for run in finished_runs(request.project) if run.metrics]
    chosen = [run for run in runs if str(run.pk) in request.GET.getlist("run")] or runs[:RUNS_BY_DEFAULT]
    if not chosen:
        return page(request, "annotation/no_results.html")
    comparison = compare(chosen)
    curves = {run.title: list(metrics["map"].values()) for run, metrics in comparison.metrics.items()}
    floor = list(comparison.floor["map"].values())
    lines = [Line(title, values) for title, values in curves.items()] + [
        Line(_("Random order"), floor, is_floor=True)
    ]
    context = {
        "runs": runs,
        "chosen": chosen,
        "comparison": comparison,
        "depths": DEPTHS,
        "lines": lines,
        "chart": line_chart(list(DEPTHS), lines, x_title="n", y_title="MAP@n", is_fraction=True),
    }
    predictions = {run.title: predicted for run, predicted in comparison.predictions.items()}
    return page(
        request, "ranking/dashboard.html", context | _one_context(request, comparison.examples, predictions)
    )


@project_page(tab="runs")
def report(request: ProjectRequest, pk: int) -> HttpResponse:
    study, outcomes = study_or_404(request, pk)
    tables = paper.report(outcomes)
    lines = [
        Line(arm, [each["mean"] for each in method["map"].values()])
        for arm, method in tables["methods"].items()
    ]
    lines.append(Line(_("Random order"), list(tables["floor"]["map"].values()), is_floor=True))
    context = {
        "study": study,
        "report": tables,
        "depths": DEPTHS,
        "chart": line_chart(list(DEPTHS), lines, x_title="n", y_title="MAP@n", is_fraction=True),
    }
    first_seed = {arm: seeds[0] for arm, seeds in outcomes.predictions.items()}
    return page(
        request, "ranking/report.html", context | _one_context(request, outcomes.examples[TEST], first_seed)
    )


def _one_context(
    request: ProjectRequest, examples: list[Json], predictions: dict[str, dict[str, Json]]
) -> Json:
    """The context of `rank_table.html`. `predictions` are by column, then by id."""
    query = normalise(request.GET.get("q", ""))
    kind = request.project.kind
    found = [
        each
        for each in examples
        if not query or query in normalise("\n".join([each["id"], *kind.texts(each)]))
    ]
    shown = Paginator(found, 1).get_page(request.GET.get("page"))
    if not found:
        return {"page": shown}
    table = analysis.show(shown[0], [each[shown[0]["id"]] for each in predictions.values()])["rank_table"]
    return {"page": shown, "example": shown[0], "columns": list(predictions), "rank_table": table}
