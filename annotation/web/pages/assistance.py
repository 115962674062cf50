"""A model's help: its switches, the effect of its suggestions, and the labels that it doubts."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.assistance import quiet, retraining, watching
from annotation.assistance.doubts import DOUBTS_TASK, request_doubts, rows_of, strongest_first
from annotation.assistance.effect import EFFECT_TASK
from annotation.assistance.models import Options
from annotation.assistance.refreshing import REFRESH_TASK
from annotation.bulk import sampling
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.forms.assistance import AssistanceForm, SampleForm
from annotation.forms.editing import editing
from annotation.forms.filling import fill
from annotation.projects.models import Role
from annotation.quality.reports import current_report
from annotation.training.runs import default_run
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.pages.changes import tell

PER_PAGE = 50


@project_page(tab="assistance")
def assistance(request: ProjectRequest) -> HttpResponse:
    project = request.project
    with editing(project, request.method == "POST"):
        form = AssistanceForm(posted(request), Options.of(project))
        if form.is_valid():
            watching.save_options(form.instance)
            messages.success(request, _("Saved."))
            return redirect(request.path)
    context: Json = {
        "form": form,
        "run": default_run(project),
        "refresh": REFRESH_TASK.latest(project),
    }
    options = Options.of(project)
    if options.retrain_every or quiet.is_on(options):
        context["labelled"] = retraining.labelled_for_training(project).count()
    if quiet.is_on(options):
        context["quiet"] = quiet.QUIET_TASK.latest(project)
        context["quiet_at"] = quiet.next_quiet_retrain_at(project)
    if options.retrain_every:
        context["retrain_at"] = retraining.next_retrain_at(project, options)
    if project.kind.suggestions:
        effect, busy, outdated = current_report(project, EFFECT_TASK)
        context |= {"effect": effect, "busy": busy, "outdated": outdated}
        context["measuring"] = EFFECT_TASK.latest(project)
    return page(request, "annotation/assistance.html", context)


@project_page()
@require_POST
def refresh(request: ProjectRequest) -> HttpResponse:
    watching.request_refresh(request.project)
    return redirect("assistance", request.project.slug)


@project_page()
@require_POST
def queue_sample(request: ProjectRequest) -> HttpResponse:
    try:
        split = fill(SampleForm(), {"split": request.POST.get("split")}).cleaned_data["split"]
        tell(request, sampling.queue_sample(request.member, split))
    except Problem as problem:
        messages.error(request, problem.render(_))
    return redirect("overview", request.project.slug)


@project_page(Role.REVIEWER, tab="review")
def doubts(request: ProjectRequest) -> HttpResponse:
    project = request.project
    done = DOUBTS_TASK.latest_done(project)
    found, part = strongest_first(project), request.GET.get("part")
    parts = project.kind.assistance.PARTS
    shown = Paginator(found.filter(part=part) if part in parts else found, PER_PAGE).get_page(
        request.GET.get("page")
    )
    context = {
        "job": DOUBTS_TASK.latest(project),
        "done": done,
        "page": shown,
        "rows": rows_of(project, shown),
        "parts": parts,
        "part": part if part in parts else None,
    }
    return page(request, "annotation/doubts.html", context)


@project_page()
@require_POST
def find_doubts(request: ProjectRequest) -> HttpResponse:
    try:
        request_doubts(request.project)
    except Problem as problem:
        messages.error(request, problem.render(_))
    return redirect("doubts", request.project.slug)
