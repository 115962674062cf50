"""The list of corrections, what each did, and the undo."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.changes.models import Change
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.corrections import history, undoing
from annotation.corrections.states import State
from annotation.projects.models import Role
from annotation.results.changes import contrasts, outcome
from annotation.web.access import ProjectRequest, page, project_page

PER_PAGE = 25


@project_page(Role.REVIEWER, tab="changes")
def listing(request: ProjectRequest) -> HttpResponse:
    shown = Paginator(history.corrections_of(request.project), PER_PAGE).get_page(request.GET.get("page"))
    rows = [_row(request, change) for change in shown]
    is_busy = any(row["standing"] == "under_way" for row in rows)
    return page(request, "annotation/changes.html", {"page": shown, "rows": rows, "is_busy": is_busy})


@project_page(Role.REVIEWER, tab="changes")
def one(request: ProjectRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(request.project.changes.defer("params"), pk=pk)
    row = _row(request, change)
    # After an undo that left some alone, these are what the reader looks for.
    kept = change.kept.filter(is_undone=False) if row["standing"] == "partly_undone" else change.kept.all()
    shown = Paginator(kept.order_by("item"), PER_PAGE).get_page(request.GET.get("page"))
    sides = {each.item_id: ((after := each.after or State()) | each.before, after) for each in shown}
    context = {"row": row, "page": shown, "contrasts": contrasts(request.project, sides)}
    return page(request, "annotation/change.html", context)


@project_page(Role.REVIEWER)
@require_POST
def undo(request: ProjectRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(request.project.changes, pk=pk)
    if not history.may_undo(request.member, change):
        raise PermissionDenied
    try:
        undone = undoing.undo(change, request.user)
        if undone.left_alone:
            tell(request, undone, change, _("See which"))
        else:
            messages.success(request, outcome(undone))
    except Problem as problem:
        messages.error(request, problem.render(_))
    return redirect(way_back(request, "changes"))


def tell(request: ProjectRequest, made: Change, linked: Change | None = None, link: str = "") -> None:
    """Say what a change did, with the way to its undo."""
    address = reverse("change", args=[request.project.slug, (linked or made).pk])
    text = format_html('{} <a href="{}">{}</a>', outcome(made), address, link or _("See or undo it"))
    messages.add_message(request, messages.WARNING if made.left_alone else messages.SUCCESS, text)


def way_back(request: ProjectRequest, otherwise: str) -> str:
    """The address in `next`, if it is one of this site."""
    address = request.POST.get("next") or request.GET.get("next", "")
    is_ours = (
        address.startswith("/") and address.isprintable() and url_has_allowed_host_and_scheme(address, None)
    )
    return address if is_ours else reverse(otherwise, args=[request.project.slug])


def _row(request: ProjectRequest, change: Change) -> Json:
    return {
        "change": change,
        "detail": history.detail_of(change),
        "standing": history.standing_of(change),
        "can_undo": history.can_undo(request.member, change),
    }
