"""The reviewer's queue, and the buttons of an item's page."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.core.problems import Problem
from annotation.core.text import whole_number
from annotation.corrections import deciding
from annotation.forms.editing import editing
from annotation.projects.models import Item, Role
from annotation.quality import reviewing
from annotation.quality.revisions import final_revision
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.pages.labelling import screen_setup

PER_PAGE = 50


@project_page(Role.REVIEWER, tab="review")
def queue(request: ProjectRequest) -> HttpResponse:
    """With `after`, it goes straight on to the next item, if there is one."""
    waiting = reviewing.waiting_for_review(request.project)
    if "after" in request.GET and (
        following := waiting.filter(pk__gt=whole_number(request.GET["after"])).first()
    ):
        return redirect(f"{reverse('item', args=[request.project.slug, following.pk])}?review")
    return page(
        request,
        "annotation/review.html",
        {"page": Paginator(waiting, PER_PAGE).get_page(request.GET.get("page"))},
    )


@project_page(Role.REVIEWER)
@require_POST
def decide(request: ProjectRequest, pk: int) -> HttpResponse:
    try:
        with editing(request.project):
            _press(request, get_object_or_404(request.project.items, pk=pk))
    except Problem as problem:
        messages.error(request, problem.render(_))
        queue = "?review" if "review" in request.GET else ""
        return redirect(reverse("item", args=[request.project.slug, pk]) + queue)
    return redirect(_way_on(request, pk))


def _press(request: ProjectRequest, item: Item) -> None:
    if request.POST.get("revision") not in (None, str(final_revision(item))):
        raise Problem("The item has changed meanwhile. Look at it, and try again.")
    if "take" in request.POST:
        deciding.decide(item, request.member, reviewing.taken(item, whole_number(request.POST["take"])))
    elif "withdraw" in request.POST:
        deciding.withdraw(item, request.member.user)
    elif "dismiss" in request.POST:
        reviewing.close_flags(item)


@project_page(Role.REVIEWER, tab="review")
@never_cache
def edit(request: ProjectRequest) -> HttpResponse:
    """The labelling screen, on the answer, or the item's final label, that the address's fragment names."""
    route = "api-label-to-edit" if "final" in request.GET else "api-answer-to-edit"
    setup = screen_setup(request, route, reverse(route, args=[request.project.slug, 0]))
    setup["backUrl"] = _way_on(request, whole_number(request.GET.get("item", "")))
    return page(request, f"{request.project.kind_name}/label.html", {"setup": setup})


def _way_on(request: ProjectRequest, item_id: int) -> str:
    """To the next in the queue for someone who came from it; else back to the item."""
    if "review" in request.GET:
        return f"{reverse('review', args=[request.project.slug])}?after={item_id}"
    return reverse("item", args=[request.project.slug, item_id])
