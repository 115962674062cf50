"""One item, with its votes."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from annotation.forms.crowd import GoldForm
from annotation.projects.models import Item, Role, SourceType
from annotation.quality import reviewing
from annotation.quality.models import STATUS_CHOICES, Decision
from annotation.quality.revisions import final_revision
from annotation.quality.sources import contributions_to
from annotation.quality.verdicts import verdicts_of
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.pages.privacy import details_in
from annotation.work.models import Gold, SeatState, Use


@project_page(Role.REVIEWER, tab="items")
def item(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    found = project.items.filter(pk=pk).first() or get_object_or_404(
        Item.objects, project=project, pk=pk, withdrawn=True
    )
    [(item, judgments, verdict)] = verdicts_of(project, [found])
    seats = (
        item.assignments.exclude(state=SeatState.OPEN)
        .select_related("member")
        .annotate(revisions=Count("answers__received_at", distinct=True))  # a renaming keeps the time
    )
    context = {
        "item": item,
        "status": verdict.status,
        "status_name": STATUS_CHOICES[verdict.status],
        "seats": seats.order_by("pk"),
        "open_seats": item.assignments.filter(state=SeatState.OPEN).count(),
        "previous": project.items.filter(pk__lt=pk).order_by("pk").last(),
        "next": project.items.filter(pk__gt=pk).order_by("pk").first(),
        "flags": item.flags.select_related("member").order_by("pk"),
        "has_open_flags": item.flags.filter(is_open=True).exists(),
        "answers": reviewing.takeable(item),
        "decision": Decision.objects.filter(item=item, source=SourceType.PERSON).first(),
        "revision": final_revision(item),
        "contributions": contributions_to(item),
        "has_final": bool(judgments.final),
        "is_reviewing": "review" in request.GET,
        "shown": project.kind.describe(judgments, verdict),
    }
    if request.member.role == Role.RESEARCHER:
        context |= {"details": details_in(item), "is_pinned": project.pins.filter(item=item).exists()}
    gold = Gold.objects.filter(item=item).first()
    can_be_gold = gold or project.kind.marking.known_answer(judgments, verdict, project.rules)
    if can_be_gold and request.member.role == Role.RESEARCHER and not item.withdrawn:
        context |= {"gold_form": GoldForm(instance=gold), "uses": Use.choices}
    return page(request, "annotation/item.html", context)
