"""Gold items, and the bar that people must meet on them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.core.problems import Problem
from annotation.crowd.campaigns import gold_warnings
from annotation.forms.base import OptionsForm
from annotation.forms.crowd import GoldForm
from annotation.forms.editing import editing
from annotation.quality import gold_items
from annotation.results.crowd import gold_table
from annotation.web.access import ProjectRequest, posted, project_page
from annotation.web.tables import is_download, page_with_tables

PER_PAGE = 50
LONGEST = 70


@project_page(tab="gold")
def gold(request: ProjectRequest) -> HttpResponse:
    project = request.project
    with editing(project, request.method == "POST"):
        form = OptionsForm(posted(request), project.gold_rules)
        if form.is_valid():
            gold_items.save_rules(project, form.cleaned_data, request.user)
            messages.success(request, _("Saved."))
            return redirect(request.path)
    marked = gold_items.with_marks(project)
    shown = Paginator(marked, PER_PAGE).get_page(request.GET.get("page"))
    table = gold_table(project, marked, None) if is_download(request) else gold_table(project, shown, LONGEST)
    context = {"form": form, "page": shown, "warnings": gold_warnings(project)}
    return page_with_tables(request, "annotation/crowd/gold.html", context, [table])


@project_page()
@require_POST
def make_gold(request: ProjectRequest, pk: int) -> HttpResponse:
    with editing(request.project):
        item = get_object_or_404(request.project.items, pk=pk)
        form = GoldForm(request.POST, instance=request.project.gold.filter(item=item).first())
        if "remove" in request.POST:
            gold_items.remove_gold(item)
        elif not form.is_valid():
            messages.error(request, " ".join(str(each) for errors in form.errors.values() for each in errors))
        else:
            try:
                gold_items.make_gold(item, **form.cleaned_data)
            except Problem as problem:
                messages.error(request, problem.render(_))
    return redirect("item", request.project.slug, pk)
