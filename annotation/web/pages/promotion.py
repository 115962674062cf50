"""Making a run live, going back, and taking a model away."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.accounts.links import link_to
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.splits import DEV
from annotation.core.text import whole_number
from annotation.evaluation.comparing import compare
from annotation.evaluation.measuring import bring_up_to_date
from annotation.files.jsonl import to_line
from annotation.inference import packing, pinning, promoting
from annotation.results.files import bundle_response
from annotation.training.runs import default_run, finished_runs
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.pages.pins import pins_of

PER_PAGE = 25


@project_page(tab="playground")
def live(request: ProjectRequest) -> HttpResponse:
    project = request.project
    current = promoting.current(project)
    history = project.promotions.select_related("run", "by")
    context = {
        "current": current,
        "newest": default_run(project),
        "page": Paginator(history, PER_PAGE).get_page(request.GET.get("page")),
        "endpoint": link_to(reverse("api-predict", args=[project.slug]), request),
        "example": to_line(project.kind.inference.EXAMPLE).strip(),
        "usage": current and packing.usage(current.run),
    }
    return page(request, "annotation/live.html", context)


@project_page(tab="runs")
def promote(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    run = get_object_or_404(finished_runs(project), pk=pk)
    if request.method == "POST":
        try:
            pinning.check(run)  # on any that were pinned after the page was opened
            despite = [whole_number(each) for each in request.POST.getlist("despite")]
            promoting.promote(run, request.user, _seen_live(request), despite)
        except Problem as problem:
            messages.error(request, problem.render(_))
            return redirect(request.path)
        messages.success(request, _("{run} is live.").format(run=run.title))
        return redirect("live", project.slug)
    now_live = promoting.live_run(project)
    bring_up_to_date([run])
    context: Json = {"run": run, "live": now_live, "pins": pins_of(run, now_live)}
    if now_live and now_live != run:
        try:
            context["comparison"] = compare(now_live, run, DEV)
        except Problem as problem:
            context["problem"] = problem
    return page(request, "annotation/promote.html", context)


@project_page()
@require_POST
def roll_back(request: ProjectRequest) -> HttpResponse:
    try:
        run = promoting.roll_back(request.project, request.user, _seen_live(request)).run
        messages.success(request, _("{run} is live.").format(run=run.title))
    except Problem as problem:
        messages.error(request, problem.render(_))
    return redirect("live", request.project.slug)


@project_page()
def bundle(request: ProjectRequest, pk: int) -> HttpResponseBase:
    run = get_object_or_404(finished_runs(request.project), pk=pk)
    try:
        return bundle_response(run, request.user)
    except Problem as problem:
        messages.error(request, problem.render(_))
        return redirect("run", request.project.slug, run.pk)


def _seen_live(request: ProjectRequest) -> int:
    return whole_number(request.POST.get("replacing", ""))
