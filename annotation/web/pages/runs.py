"""Starting, following and cancelling a retrain."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotation.core.options import options_of
from annotation.core.problems import Problem
from annotation.core.splits import DEV, TEST
from annotation.evaluation import pins
from annotation.evaluation.experiments import queue_run
from annotation.evaluation.measuring import bring_up_to_date
from annotation.forms.training import ParamsForm, RunForm
from annotation.inference import pinning
from annotation.jobs.models import State
from annotation.kinds.model_spec import DEFAULT_PRESET
from annotation.quality.progress import split_counts
from annotation.results.runs import figures_table, runs_table, split_summary
from annotation.training.recipes import Recipe, find_spec, resolve
from annotation.training.runs import tested_runs
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.charts import Line, line_chart
from annotation.web.tables import page_with_tables

PER_PAGE = 25


@project_page(tab="runs")
def runs(request: ProjectRequest) -> HttpResponse:
    listed = request.project.runs.filter(point_of=None).select_related("job", "snapshot", "vectors")
    shown = Paginator(listed, PER_PAGE).get_page(request.GET.get("page"))
    busy = not bring_up_to_date(shown) or any(run.job.unfinished for run in shown)
    table = runs_table(list(listed.filter(job__state=State.DONE) if "download" in request.GET else []))
    return page_with_tables(request, "annotation/runs.html", {"page": shown, "busy": busy}, [table])


@project_page(tab="runs")
def new_run(request: ProjectRequest) -> HttpResponse:
    project = request.project
    preset = request.GET.get("preset", DEFAULT_PRESET)
    try:
        spec = find_spec(project, request.GET.get("model") or next(iter(project.kind.models)))
        params = ParamsForm(posted(request), resolve(spec, preset, {}))
    except Problem:
        raise Http404 from None
    form = RunForm(posted(request), request.FILES, project, spec)
    if form.is_valid() and params.is_valid():
        try:
            run = queue_run(
                project, Recipe(spec.name, preset, params.cleaned_data, **form.cleaned_data), request.user
            )
            return redirect("run", project.slug, run.pk)
        except Problem as problem:
            form.add_error(None, problem.render(_))
    context = {
        "spec": spec,
        "preset": preset,
        "form": form,
        "params": params,
        "splits": split_counts(project),
    }
    return page(request, "annotation/new_run.html", context)


@project_page(tab="runs")
def run(request: ProjectRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.project.runs, pk=pk)
    bring_up_to_date([run])
    curves = run.job.progress.get("curves", [])
    epochs = [point["epoch"] for point in curves]

    def line(name: str, key: str) -> Line:
        return Line(name, [point[key] for point in curves])

    options = {} if run.is_outside else options_of(run.spec.params)
    context = {
        "run": run,
        "job": run.job,
        "shows_curves": bool(curves) or (run.job.unfinished and not run.is_outside),
        "loss_chart": line_chart(
            epochs, [line("train", "train_loss"), line("dev", "dev_loss")], _("Epoch"), _("Loss")
        ),
        "score_chart": line_chart(epochs, [line("dev", "dev_score")], _("Epoch"), _("Dev score")),
        "params": [
            (options[name].label if name in options else name, name, value)
            for name, value in run.params.items()
        ],
        "pins": run.has_model and pinning.counts(pins.outcomes(run, pins.cases(request.project))),
        "is_newest": not tested_runs(request.project).filter(pk__gt=pk).exists(),
        "summaries": [split_summary(run, split) for split in (TEST, DEV)],
    }
    return page_with_tables(request, "annotation/run.html", context, [figures_table(run)])
