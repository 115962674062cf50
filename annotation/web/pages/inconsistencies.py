"""Items that contradict each other, with a button for each way to settle them."""

from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotation.bulk.inconsistencies import CAPTIONS, Group, Variant, find_groups, sorts_for
from annotation.bulk.settling import settle
from annotation.core.problems import Problem
from annotation.projects.models import Item, Role
from annotation.quality.filtering import ItemFilter
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.pages import item_list
from annotation.web.pages.changes import tell

PER_PAGE = 20


class Example(NamedTuple):
    item: Item
    before: str
    phrase: str
    after: str


@project_page(Role.REVIEWER, tab="inconsistencies")
def inconsistencies(request: ProjectRequest) -> HttpResponse:
    project = request.project
    sorts = sorts_for(project)
    sort = next((each for each in sorts if each == request.GET.get("sort")), sorts[0])
    if request.method == "POST":
        try:
            tell(
                request,
                settle(request.member, sort, request.POST.get("group", ""), request.POST.get("choice", "")),
            )
        except Problem as problem:
            messages.error(request, problem.render(_))
        return redirect(request.get_full_path())
    shown = Paginator(find_groups(project, sort), PER_PAGE).get_page(request.GET.get("page"))
    places = [place for group in shown for variant in group.variants for place in variant.places]
    items = project.items.in_bulk({place.item for place in places})

    def examples(variant: Variant) -> list[Example]:
        found = ((items[pk], start, end) for pk, start, end in variant.places if pk in items)
        return [
            Example(item, item.title[:start], item.title[start:end], item.title[end:])
            for item, start, end in found
        ]

    groups = [
        (group, [(each, _filter_for(group, each), examples(each)) for each in group.variants])
        for group in shown
    ]
    context = {
        "sort": sort,
        "sorts": {each: CAPTIONS[each] for each in sorts},
        "page": shown,
        "groups": groups,
    }
    return page(request, "annotation/inconsistencies.html", context)


def _filter_for(group: Group, variant: Variant) -> ItemFilter:
    """Items named by `ids` count as ticked, and so as seen. More than a page are searched for instead."""
    if len(variant.items) <= item_list.PER_PAGE:
        return ItemFilter(ids=",".join(map(str, variant.items)))
    narrower = {"phrases": "slot", "leaks": "split"}.get(group.sort)
    fields = {narrower: variant.label[0]} if narrower and variant.label else {}
    return ItemFilter.of({"q": group.text[:200], **fields})
