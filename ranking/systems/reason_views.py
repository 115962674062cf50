"""The Reasons page: what was given, and the list that annotators choose from."""

import json

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotation.core.problems import Problem
from annotation.core.splits import digest
from annotation.forms.editing import editing
from annotation.projects.models import Project
from annotation.web.access import ProjectRequest, project_page
from annotation.web.tables import page_with_tables
from ranking.domain.records import MAX_REASON
from ranking.domain.types import Reason
from ranking.systems import reasons
from ranking.systems.reason_counts import as_table, count_reasons

_EMPTY_ROWS = 3


@project_page(tab="reasons")
def page(request: ProjectRequest) -> HttpResponse:
    project, error = request.project, ""
    rows: list[reasons.Wanted] = [_row(each) for each in reasons.offered(project)]
    ask = project.rules.ask_reasons
    if request.method == "POST":
        rows, ask = _posted(request.POST), "ask" in request.POST
        try:
            _save(request, rows, ask)
        except Problem as problem:
            error = problem.cause(_)
        else:
            messages.success(request, _("Saved."))
            return redirect(request.path)
    counts, listed = count_reasons(project), {row.get("id") for row in rows}
    context = {
        "counts": counts,
        "ask": ask,
        "error": error,
        "rows": [*rows, *[{}] * _EMPTY_ROWS],
        "others": [each for each in reasons.error_types() if each["id"] not in listed],
        "revision": _revision(project),
        "limits": {"name": MAX_REASON, "description": reasons.MAX_DESCRIPTION},
    }
    return page_with_tables(request, "ranking/reasons.html", context, [as_table(counts)])


def _row(reason: Reason) -> reasons.Wanted:
    return {"id": reason["id"], "name": reason["name"], "description": reason["description"]}


def _posted(data: QueryDict) -> list[reasons.Wanted]:
    """The rows that are ticked and filled in, then the error types that were ticked to come back."""
    columns = zip(*(data.getlist(name) for name in ("id", "name", "description")), strict=False)
    rows: list[reasons.Wanted] = [
        {"id": key, "name": name, "description": description}
        for index, (key, name, description) in enumerate(columns)
        if str(index) in data.getlist("keep") and (key or name.strip() or description.strip())
    ]
    return rows + [_row(each) for each in reasons.error_types() if each["id"] in data.getlist("restore")]


def _save(request: ProjectRequest, rows: list[reasons.Wanted], ask: bool) -> None:
    project = request.project
    with editing(project):
        is_same = [(row["name"], row["description"]) for row in rows] == [
            (each["name"], each["description"]) for each in reasons.offered(project)
        ]
        if request.POST.get("revision") != _revision(project) and not is_same:
            raise Problem("Someone changed the list meanwhile. Save again to replace theirs with this one.")
        reasons.save(project, rows, ask, request.user)


def _revision(project: Project) -> str:
    return digest(json.dumps(reasons.stored(project), sort_keys=True))
