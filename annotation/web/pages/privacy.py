"""The items with personal details, and those that were withdrawn."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from annotation.domain.privacy import find_personal
from annotation.projects.models import Item, Privacy, Project
from annotation.web.access import ProjectRequest, page, project_page, whole_number
from annotation.work import withholding

PER_PAGE = 50
AROUND = 25  # characters shown on each side of a find
WITHDRAWN = "withdrawn"
LISTS = {
    Privacy.SUSPECT.value: _("To look at"),
    Privacy.MASKED.value: _("Masked"),
    Privacy.ALLOWED.value: _("Harmless"),
    WITHDRAWN: _("Withdrawn"),
}


@project_page(tab="crowd")
def privacy(request: ProjectRequest) -> HttpResponse:
    project, which = request.project, request.GET.get("list", Privacy.SUSPECT)
    if which not in LISTS:
        raise Http404
    if request.method == "POST":
        _act(request, which)
        return redirect(request.get_full_path())
    shown = Paginator(_items(project, which).order_by("pk"), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "which": which,
        "lists": [(name, caption, _items(project, name).count()) for name, caption in LISTS.items()],
        "page": shown,
        "rows": [(item, _finds(project, item)) for item in shown],
    }
    return page(request, "annotation/crowd/privacy.html", context)


def _items(project: Project, which: str) -> QuerySet[Item]:
    if which == WITHDRAWN:
        return Item.objects.filter(project=project, withdrawn=True)
    return project.items.filter(privacy=which)


def _act(request: ProjectRequest, which: str) -> None:
    """A button's name is the action, and its value an item's number or "all"."""
    for name, action in withholding.ACTIONS.items():
        if target := request.POST.get(name):
            items = _items(request.project, which)
            one = Item.objects.filter(project=request.project, pk=whole_number(target))
            action(request.project, items if target == "all" else one)


def _finds(project: Project, item: Item) -> list[tuple[str, str, str]]:
    return [
        (text[max(0, start - AROUND) : start], text[start:end], text[end : end + AROUND])
        for text in project.kind.texts(item.unmasked or item.content)
        for start, end, _sort in find_personal(text)
    ]
