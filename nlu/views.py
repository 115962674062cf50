from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotation.domain.problems import Problem
from annotation.training.runs import finished_runs
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.charts import bar_chart
from annotation.web.pages.studies import study_or_404
from nlu.domain import paper
from nlu.forms import IntentForm, NewLabelsForm, SlotForm
from nlu.labels import add_labels, delete_label
from nlu.models import Intent, Slot

SLOT_COLUMNS = ("name", "precision", "recall", "f1", "support")


@project_page(tab="labels")
def labels(request: ProjectRequest) -> HttpResponse:
    project = request.project
    forms = {}
    models: tuple[type[Intent | Slot], ...] = (Intent, Slot)
    for model in models:
        prefix = model.__name__.lower()
        form = NewLabelsForm(request.POST if f"{prefix}-names" in request.POST else None, prefix=prefix)
        if form.is_valid():
            add_labels(project, model, form.cleaned_data["names"])
            return redirect(request.path)
        forms[f"{prefix}_form"] = form
    return page(request, "nlu/labels.html", forms | {"slots": project.slots.prefetch_related("intents")})


@project_page(tab="labels")
def label(request: ProjectRequest, pk: int, form_class: type[IntentForm | SlotForm]) -> HttpResponse:
    instance = get_object_or_404(form_class.Meta.model, project=request.project, pk=pk)
    assert isinstance(instance, Intent | Slot)
    form = form_class(None if "delete" in request.POST else posted(request), instance=instance)
    if "delete" in request.POST:
        try:
            delete_label(instance)
        except Problem as problem:
            messages.error(request, problem.render(_))
            return redirect(request.path)
    elif form.is_valid():
        form.save()
    else:
        return page(request, "nlu/label_form.html", {"form": form, "label": instance})
    return redirect("nlu:labels", request.project.slug)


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
