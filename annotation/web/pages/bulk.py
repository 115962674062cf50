"""A bulk action: its values, then the number and a sample, then the change."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotation.bulk.base import action_for
from annotation.bulk.planning import carry_out, plan
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.forms.bulk import BulkForm
from annotation.projects.models import Role
from annotation.quality.filtering import ItemFilter
from annotation.results.changes import contrasts
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.pages.changes import tell, way_back


@project_page(Role.REVIEWER, tab="items")
def act(request: ProjectRequest) -> HttpResponse:
    """The address holds all that was chosen, so a POST to it does just what the page showed."""
    back = way_back(request, "items")
    try:
        action = action_for(request.member, request.GET.get("action", ""))
        chosen = ItemFilter.parse(request.GET.get("filter", ""))
    except Problem as problem:
        messages.error(request, problem.render(_))
        return redirect(back)
    form = BulkForm(request.project, action)
    given = {field.name: request.GET.get(field.name) or field.initial for field in form}
    if "preview" in request.GET or all(given[name] for name in action.asks_for):
        form = BulkForm(request.project, action, given)
    else:
        form.initial = given
    context: Json = {"action": action.key, "title": action.title, "explanation": action.explanation}
    context |= {"form": form, "chosen": chosen, "back": back}
    if not form.is_valid():
        return page(
            request, "annotation/bulk.html", context | {"found": chosen.items_of(request.project).count()}
        )
    planned = plan(request.member, action, chosen, form.values)
    if request.method == "POST":
        try:
            tell(request, carry_out(planned, request.POST.get("token", "")))
            return redirect(back)
        except Problem as problem:
            messages.error(request, problem.render(_))
    context |= {"found": planned.found, "plan": planned, "passed": planned.passed.most_common()}
    return page(
        request, "annotation/bulk.html", context | {"contrasts": contrasts(request.project, planned.sample())}
    )
