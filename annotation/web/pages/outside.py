"""Uploading another system's predictions."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.domain.problems import Problem
from annotation.jobs.models import UNFINISHED
from annotation.operations import audit
from annotation.training.models import OUTSIDE
from annotation.training.outside import queue_outside, remove_outside
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.forms.training import OutsideForm


@project_page(tab="runs")
def upload(request: ProjectRequest) -> HttpResponse:
    form = OutsideForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            run = queue_outside(request.project, **form.cleaned_data, user=request.user)
            return redirect("run", request.project.slug, run.pk)
        except Problem as problem:
            form.add_error(None, problem.render(_))
    return page(request, "annotation/outside.html", {"form": form})


@project_page()
@require_POST
def remove(request: ProjectRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(request.project.runs.exclude(job__state__in=UNFINISHED), pk=pk, model=OUTSIDE)
    audit.record(request.user, "delete", request.project, run.title)
    remove_outside(run)
    return redirect("runs", request.project.slug)
