"""The list of projects, and each one's overview and settings."""

from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotation.accounts.models import User
from annotation.assistance.held_out import precision_of
from annotation.datasets.splitting import can_deal_again, deal_again
from annotation.forms.base import OptionsForm
from annotation.forms.editing import editing
from annotation.forms.projects import NewProjectForm, SettingsForm
from annotation.operations.deleting import deleted_for
from annotation.projects.members import projects_of
from annotation.projects.models import Project, Role
from annotation.projects.rights import create_project, is_researcher, may_create_projects, require_creator
from annotation.quality import progress
from annotation.quality.pace import pace_of
from annotation.quality.reconfiguring import save_settings
from annotation.results.next_steps import next_steps
from annotation.training.runs import default_run
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.work.marks import unscored_items


def healthz(request: HttpRequest) -> HttpResponse:
    Project.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")


@login_required
def home(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    in_use = Count("items", filter=Q(items__withdrawn=False))
    context = {
        "projects": projects_of(request.user).annotate(size=in_use).order_by("-pk"),
        "is_researcher": is_researcher(request.user),
        "may_create": may_create_projects(request.user),
        "deletions": deleted_for(request.user),
    }
    return render(request, "annotation/home.html", context)


@login_required
def new_project(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    require_creator(request.user)
    form = NewProjectForm(posted(request))
    if not form.is_valid():
        return render(request, "annotation/new_project.html", {"form": form})
    return redirect("overview", create_project(form.instance, request.user).slug)


@project_page(Role.ANNOTATOR, tab="overview")
def overview(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.member.role != Role.RESEARCHER:
        return redirect("label", project.slug)
    splits, seats = progress.split_counts(project), progress.seat_counts(project)
    left = seats["leased"] + seats["open"]
    step, *later = next_steps(project, splits, left)
    context = {
        "step": step,
        "later": later,
        "pace": pace_of(project, left),
        "splits": splits,
        "precision": precision_of(project),
        "seats": seats,
        "all_seats": seats["submitted"] + left,
        "tallies": progress.tallies(project),
        "unscored": unscored_items().filter(project=project).count(),
        "warnings": [each for each in project.kind.warnings(project) if each != step.reason],
        "latest": default_run(project),
    }
    return page(request, "annotation/overview.html", context)


@project_page(tab="settings")
def settings(request: ProjectRequest) -> HttpResponse:
    with editing(request.project, request.method == "POST"):
        # The form writes into its instance even when invalid, and the page must still show what is stored.
        project = copy(request.project)
        form, rules = SettingsForm(posted(request), project), OptionsForm(posted(request), project.rules)
        if is_valid := form.is_valid() and rules.is_valid():
            project.rule_values = rules.cleaned_data
            save_settings(project, request.user)
            if "deal_again" in request.POST and can_deal_again(project):
                deal_again(project, request.user)
    if is_valid:
        messages.success(request, _("Saved."))
        return redirect(request.path)
    context = {
        "form": form,
        "rules": rules,
        "splits": progress.split_counts(project),
        "can_deal_again": can_deal_again(request.project),
    }
    return page(request, "annotation/settings.html", context)
