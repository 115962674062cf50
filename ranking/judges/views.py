"""The list of judges with the form that adds one, and each judge's page."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from annotation.core.problems import Problem
from annotation.jobs.models import State
from annotation.privacy.screening import choices_of
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.tables import page_with_tables
from ranking.domain.rules import SYMBOLS
from ranking.judges import exporting, managing
from ranking.judges.comparing import compare
from ranking.judges.forms import OneSourceForm
from ranking.judges.llm.planning import preview
from ranking.judges.llm.prompts import current_opening
from ranking.judges.models import Source
from ranking.judges.orders import job_for, judging_jobs
from ranking.judges.reading import coverage
from ranking.judges.tables import tables_of

JOBS_SHOWN = UNREAD_SHOWN = 3


@project_page(tab="judges")
def all_judges(request: ProjectRequest) -> HttpResponse:
    project, source = request.project, request.GET.get("source", Source.FILE)
    if source not in Source.values:
        raise Http404
    initial = {name: request.GET.get(name, "") for name in ("name", "run", "llm")}
    form = OneSourceForm(posted(request), request.FILES or None, project, source, initial)
    if form.is_valid():
        try:
            if source == Source.LLM and (asking := _unless_confirmed(request, form)):
                return asking
            managing.start(project, request.user, **form.cleaned_data)
            return redirect(request.path)
        except Problem as problem:
            form.add_error(None, problem.render(_))
    latest = {job.payload["name"]: job for job in judging_jobs(project)}
    newest = sorted(latest.values(), key=lambda job: -job.pk)
    jobs = [
        job
        for at, job in enumerate(newest)
        if job.unfinished or (job.state != State.DONE and at < JOBS_SHOWN)
    ]
    context = {
        "judges": [(judge, latest.get(judge.name)) for judge in project.judges.all()],
        "jobs": jobs,
        "busy": any(job.unfinished for job in jobs),
        "form": form,
        "source": source,
        "sources": Source.choices,
    }
    return page(request, "ranking/judges/all.html", context)


def _unless_confirmed(request: ProjectRequest, form: OneSourceForm) -> HttpResponse | None:
    """The page of what will be sent. It comes again if the number of requests has changed since."""
    plan = preview(request.project, **form.cleaned_data)
    if request.POST.get("send") == str(plan["requests"]):
        return None
    context = {"form": form, "plan": plan, "has_changed": "send" in request.POST}
    return page(request, "ranking/judges/preview.html", context)


@project_page(tab="judges")
def one(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    judge = get_object_or_404(project.judges, pk=pk)
    found, mask = compare(judge), choices_of(project).mask
    unread = judge.judgments.exclude(unread="").filter(item__withdrawn=False).order_by("pk")
    context = {
        "judge": judge,
        "job": job_for(project, judge.name),
        "coverage": coverage(judge),
        "unread": [mask(text) for text in unread.values_list("unread", flat=True)[:UNREAD_SHOWN]],
        "found": found,
        "worst": [
            (row, SYMBOLS[row["grade"]], [(vote, SYMBOLS[vote]) for vote in row["votes"]])
            for row in found["worst"]
        ],
        "prompt": current_opening(judge),
    }
    return page_with_tables(request, "ranking/judges/one.html", context, tables_of(judge, found))


@project_page(tab="judges")
def download(request: ProjectRequest, pk: int) -> HttpResponseBase:
    return exporting.download(get_object_or_404(request.project.judges, pk=pk), request.user)


@project_page(tab="judges")
def delete(request: ProjectRequest, pk: int) -> HttpResponse:
    project, problem = request.project, None
    if not (judge := project.judges.filter(pk=pk).first()):
        messages.info(request, _("That is no longer here."))
        return redirect("ranking:judges", project.slug)
    if request.method == "POST":
        try:
            managing.delete(judge, request.user)
            messages.success(request, _("{name} is deleted.").format(name=judge.name))
            return redirect("ranking:judges", project.slug)
        except Problem as refusal:
            problem = refusal
    return page(request, "ranking/judges/delete.html", {"judge": judge, "problem": problem})
