from django.http import HttpResponse
from django.utils.translation import gettext as _

from annotation.training.runs import finished_runs
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.charts import bar_chart
from annotation.web.pages.studies import study_or_404
from nlu.domain import paper

SLOT_COLUMNS = ("name", "precision", "recall", "f1", "support")


@project_page(tab="dashboard")
def dashboard(request: ProjectRequest) -> HttpResponse:
    runs = [run for run in finished_runs(request.project) if run.metrics]
    if not runs:
        return page(request, "annotation/no_results.html")
    run = next((run for run in runs if str(run.pk) == request.GET.get("run")), runs[0])
    assert run.metrics
    sort = request.GET.get("sort", "")
    if sort.removeprefix("-") not in SLOT_COLUMNS:
        sort = "-support"
    slots = [{"name": name, **figures} for name, figures in run.metrics["slots"].items()]
    slots.sort(key=lambda slot: slot[sort.removeprefix("-")], reverse=sort.startswith("-"))
    context = {
        "runs": runs,
        "run": run,
        "slots": slots,
        "sort": sort,
        "columns": zip(
            SLOT_COLUMNS, (_("Slot"), _("Precision"), _("Recall"), "F1", _("Support")), strict=True
        ),
        "chart": bar_chart({slot["name"]: 100 * slot["f1"] for slot in slots}, title="F1 (%)", limit=100),
    }
    return page(request, "nlu/dashboard.html", context)


@project_page(tab="runs")
def report(request: ProjectRequest, pk: int) -> HttpResponse:
    study, outcomes = study_or_404(request, pk)
    return page(request, "nlu/report.html", {"study": study, "report": paper.report(outcomes)})
