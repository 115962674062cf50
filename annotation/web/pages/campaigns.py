"""A researcher's campaigns: the link, the cost, and whom to pay."""

from collections.abc import Iterator, Sequence

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.accounts.links import link_to
from annotation.core.problems import Problem
from annotation.crowd import campaigns, handed_in, paying, settling, working
from annotation.crowd.ending import outcome_of
from annotation.crowd.models import Campaign, Participation
from annotation.crowd.sheet import ACTIONS, FINDINGS, OUTCOMES, as_table, per_submission
from annotation.files import sheets
from annotation.forms.crowd import CampaignForm, CodesForm
from annotation.forms.editing import editing
from annotation.results.crowd import campaigns_table, state_cell, workers_table
from annotation.web.access import ProjectRequest, page, posted, project_page
from annotation.web.pages.entry import personal_link
from annotation.web.tables import is_download, page_with_tables

PER_PAGE = 100
TABLES = {"pay": as_table, "submissions": per_submission}


@project_page(tab="crowd")
def all_campaigns(request: ProjectRequest) -> HttpResponse:
    return page_with_tables(
        request, "annotation/crowd/campaigns.html", {}, [campaigns_table(request.project)]
    )


@project_page(tab="crowd")
def edit_campaign(request: ProjectRequest, pk: int | None = None) -> HttpResponse:
    project = request.project
    with editing(project, request.method == "POST"):
        instance = Campaign(project=project) if pk is None else get_object_or_404(project.campaigns, pk=pk)
        form = CampaignForm(posted(request), instance)
        if form.is_valid():
            try:
                campaigns.save(instance)
                return redirect("campaign", project.slug, instance.pk)
            except Problem as problem:
                form.add_error(problem.field, problem.cause(_))
    return page(request, "annotation/crowd/campaign_form.html", {"form": form})


@project_page(tab="crowd")
def campaign(request: ProjectRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(request.project.campaigns, pk=pk)
    form = CodesForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            paying.collect(shown, _rows(form))
            return redirect(f"{request.path}#sheet")
        except Problem as problem:
            form.add_error(None, problem.render(_))
    accounts = paying.accounts_of(shown)
    sheet = settling.pay_sheet(shown, accounts)
    rows = [
        (
            line,
            FINDINGS[line.match.finding],
            line.account and OUTCOMES[line.account.outcome],
            ACTIONS[line.action],
        )
        for line in sheet
    ]
    context = {
        "campaign": shown,
        "state": state_cell(shown),
        "link": link_to(reverse("crowd-entry", args=[shown.key]), request),
        "held_back": campaigns.held_back(request.project),
        "warnings": campaigns.warnings(shown),
        "workers": len(accounts),
        "projection": paying.project_cost(shown, list(accounts.values())),
        "set_aside": working.set_aside(shown),
        "totals": {
            name: sum(getattr(line, name) for line in sheet) for name in ("reward", "bonus", "partial")
        },
        "form": form,
        "page": Paginator(rows, PER_PAGE).get_page(request.GET.get("page")),
    }
    tables = [workers_table(shown, accounts.values())] if is_download(request) else []
    return page_with_tables(request, "annotation/crowd/campaign.html", context, tables)


def _rows(form: CodesForm) -> Iterator[Sequence[str]]:
    if upload := form.cleaned_data["upload"]:
        return handed_in.rows_of_file(upload.read(), upload.name)
    return handed_in.rows_of_text(form.cleaned_data["pasted"], _("The pasted list"))


@project_page()
@require_POST
def open_campaign(request: ProjectRequest, pk: int) -> HttpResponse:
    try:
        campaigns.set_open(get_object_or_404(request.project.campaigns, pk=pk), "pause" not in request.POST)
    except Problem as problem:
        messages.error(request, problem.render(_))
    return redirect("campaign", request.project.slug, pk)


@project_page()
def pay_sheet(request: ProjectRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(request.project.campaigns, pk=pk)
    form = request.GET.get("form", "pay")
    if form not in (*TABLES, "bonuses", "partial"):
        raise Http404
    sheet = settling.export_pay_sheet(shown, request.user)
    content: Iterator[str | bytes]
    if form in TABLES:
        content = sheets.write_csv(TABLES[form](shown, sheet))
    else:
        content = settling.bonus_list(sheet, partial=form == "partial")
    name = f"{request.project.slug}.{form}.{pk}.{'csv' if form in TABLES else 'txt'}"
    return HttpResponse(
        content,
        content_type=f"text/{'csv' if form in TABLES else 'plain'}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)},
    )


@project_page(tab="crowd")
def worker(request: ProjectRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Participation, pk=pk, campaign__project=request.project)
    context = {
        "participation": found,
        "code": found.code_for(outcome_of(found, found.items_paid)),
        "personal_link": personal_link(found.worker, request),
    }
    return page(request, "annotation/crowd/worker.html", context)
