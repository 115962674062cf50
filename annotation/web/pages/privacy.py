"""The personal details, each once however many items have it, and the items that were withdrawn."""

from collections.abc import Sequence
from itertools import zip_longest

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.core import Json
from annotation.core.personal.choices import HIDING, MASK, Action
from annotation.core.personal.finds import Sort
from annotation.core.problems import Problem, storable
from annotation.core.text import whole_number
from annotation.privacy import choosing
from annotation.privacy.models import Choice, Detail
from annotation.privacy.operations import PRIVACY
from annotation.privacy.verdicts import searched_texts
from annotation.projects.models import Item, Project
from annotation.web.access import ProjectRequest, page, project_page

PER_PAGE = 50
AROUND = 25  # characters shown on each side of a detail
WITHDRAWN = "withdrawn"
LISTS = {
    "suspect": _("To look at"),
    "masked": _("Masked"),
    "left_out": _("Left out"),
    "allowed": _("Harmless"),
    WITHDRAWN: _("Withdrawn"),
}
SORTS = {
    Sort.EMAIL: _("E-mail address"),
    Sort.HANDLE: _("Handle"),
    Sort.PHONE: _("Phone number"),
    Sort.NAME: _("Personal name"),
    Sort.ADDRESS: _("Street address"),
}
OUTCOMES = {
    Action.MASK: _("It is masked, here and in what comes later. Items that have it: {count}."),
    Action.LEAVE_OUT: _("It is left out, here and in what comes later. Items that have it: {count}."),
}


@project_page(tab="crowd")
def privacy(request: ProjectRequest) -> HttpResponse:
    project, which = request.project, request.GET.get("list", "suspect")
    if which not in LISTS:
        raise Http404
    if request.method == "POST":
        return _act(request, which)
    shown = Paginator(_listed(project, which), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "which": which,
        "lists": [(name, caption, _listed(project, name).count()) for name, caption in LISTS.items()],
        "page": shown,
        "rows": [] if which == WITHDRAWN else _rows(project, list(shown)),
    }
    return page(request, "annotation/crowd/privacy.html", context)


def details_in(item: Item) -> list[Json]:
    chosen = Choice.objects.filter(project=item.project_id, key=OuterRef("key")).values("action")
    lists = {action: name for name, action in choosing.LISTS.items()}
    rows = []
    for key, text, action in item.sightings.order_by("pk").values_list("key", "text", Subquery(chosen)):
        which = lists[action or choosing.UNDECIDED]
        shown = text[:1].ljust(len(text), MASK) if action in HIDING else text  # enough to tell it by
        rows.append({"key": key, "text": shown, "which": which, "state": LISTS[which]})
    return rows


def _listed(project: Project, which: str) -> QuerySet:
    if which == WITHDRAWN:
        return Item.objects.filter(project=project, withdrawn=True).select_related("project").order_by("pk")
    return choosing.details_of(project, choosing.LISTS[which])


def _rows(project: Project, details: Sequence[Detail]) -> list[Json]:
    rows: list[Json] = [dict(row) for row in choosing.described(project, details)]
    items = Item.objects.in_bulk([row["first"] for row in rows])
    for row, detail in zip(rows, details, strict=True):
        item = items.get(row["first"])
        row |= {"key": detail.key, "item": item, "sort": SORTS.get(row["sort"])}
        row["before"], row["after"] = _around(detail.text, item, project) if item else ("", "")
    return rows


def _around(detail: str, item: Item, project: Project) -> tuple[str, str]:
    """With the item's other details masked as they are."""
    for imported, masked in zip_longest(searched_texts(item, project.kind), project.kind.texts(item.content)):
        if (start := imported.find(detail)) >= 0:
            text, end = masked or imported, start + len(detail)
            return text[max(0, start - AROUND) : start], text[end : end + AROUND]
    return "", ""


def _act(request: ProjectRequest, which: str) -> HttpResponse:
    """A button's name is the action. Its value is "all" of the list, or an item's number."""
    project, sent = request.project, request.POST
    items = Item.objects.filter(project=project)
    item = get_object_or_404(items, pk=whole_number(sent["item"])) if "item" in sent else None
    if sent.get("choice") in choosing.ACTIONS:
        _choose_one(request, choosing.ACTIONS[sent["choice"]], item)
    for name, action in choosing.ACTIONS.items():
        if sent.get(name) == "all" and which != WITHDRAWN:
            choosing.choose(project, _listed(project, which), action, request.user)
    for name, act in choosing.BY_ITEM.items():
        if sent.get(name) == "all" and name not in choosing.ACTIONS:
            listed = items.filter(withdrawn=True) if which == WITHDRAWN else items.filter(privacy=which)
            act(project, listed, request.user)
        elif number := whole_number(sent.get(name, "")):
            act(project, items.filter(pk=number), request.user)
    return redirect("item", project.slug, item.pk) if item else redirect(request.get_full_path())


def _choose_one(request: ProjectRequest, action: str, item: Item | None) -> None:
    try:
        listed = choosing.known(request.project, storable(request.POST.get("key", "")))
        if "key" in request.POST and not listed:  # taken back in another tab
            return
        detail = listed or choosing.selection(request.project, request.POST.get("text", ""), item)
    except Problem as problem:
        messages.error(request, problem.render(gettext))
        return
    choosing.choose(request.project, [detail], action, request.user)
    if action in OUTCOMES and not request.project.changes.under_way().filter(lane=PRIVACY).exists():
        count = choosing.described(request.project, [detail])[0]["items"]
        messages.success(request, OUTCOMES[Action(action)].format(count=count))
