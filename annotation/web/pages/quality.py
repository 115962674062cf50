"""Agreement and conduct, for the project and for each annotator."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.core import Json
from annotation.core.tables import Table
from annotation.projects.rights import others_of
from annotation.quality.reports import current_report
from annotation.quality.statistics import STATISTICS_TASK
from annotation.quality.verdicts import annotator_names
from annotation.results.quality import agreement_tables, annotators_table, remarks_cell, summary_cells
from annotation.web.access import ProjectRequest, project_page
from annotation.web.tables import is_download, page_with_tables
from annotation.work.models import SeatState
from annotation.work.rejecting import set_rejected

PER_PAGE = 100


@project_page(tab="quality")
def project_quality(request: ProjectRequest) -> HttpResponse:
    context = _newest(request)
    context["rejected"] = request.project.members.filter(rejected=True)
    tables: list[Table] = []
    if figures := context["job"] and context["job"].result:
        busiest_first = sorted(
            figures["annotators"], key=lambda name: -figures["annotators"][name]["answers"]
        )
        shown = Paginator(busiest_first, PER_PAGE).get_page(request.GET.get("page"))
        names = busiest_first if is_download(request) else list(shown)
        ids = {name: pk for pk, name in annotator_names(request.project).items()}
        members = request.project.members.in_bulk([ids[name] for name in names if name in ids])
        people = [(name, members.get(ids.get(name, 0))) for name in names]
        context |= {"figures": figures, "cells": summary_cells(request.project, figures), "page": shown}
        tables = [
            *agreement_tables(request.project, figures),
            annotators_table(request.project, figures, people),
        ]
    return page_with_tables(request, "annotation/quality.html", context, tables)


@project_page(tab="quality")
def member_quality(request: ProjectRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(request.project.members, pk=pk)
    context: Json = _newest(request) | {
        "person": person,
        "set_aside": person.assignments.filter(state=SeatState.REJECTED).count(),
    }
    name = annotator_names(request.project, [pk])[pk]
    figures = context["job"] and context["job"].result["annotators"].get(name)
    context["remarks"] = remarks_cell(person, figures)
    if figures:
        context |= {"figures": figures, "cells": summary_cells(request.project, figures)}
    tables = agreement_tables(request.project, figures) if figures else []
    return page_with_tables(request, "annotation/member_quality.html", context, tables)


@project_page()
@require_POST
def reject_member(request: ProjectRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(others_of(request.member), pk=pk)
    set_rejected(person, "undo" not in request.POST, request.user)
    return redirect("member-quality", request.project.slug, pk)


def _newest(request: ProjectRequest) -> Json:
    return current_report(request.project, STATISTICS_TASK)._asdict()
