from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _

from annotation.domain import Json
from annotation.domain.text import normalise
from annotation.training.runs import finished_runs
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.charts import Line, line_chart
from ranking.comparison import Comparison, compare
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
    return page(request, "ranking/dashboard.html", context | _one_context(request, comparison))


def _one_context(request: ProjectRequest, comparison: Comparison) -> Json:
    query = normalise(request.GET.get("q", ""))
    kind = request.project.kind
    found = [
        example
        for example in comparison.examples
        if not query or query in normalise("\n".join([example["id"], *kind.texts(example)]))
    ]
    shown = Paginator(found, 1).get_page(request.GET.get("page"))
    if not found:
        return {"page": shown}
    return {"page": shown, "example": shown[0], "rank_table": comparison.rank_table(shown[0])}
