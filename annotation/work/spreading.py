"""Giving each person as many items of one stratum as of another, so that their strictness cancels out."""

from typing import Any

from django.db.models import Count
from django.db.models.fields.json import KT

from annotation.projects.models import Member
from annotation.work import queue

WINDOW = 24
"""How far down the drawn order a claim looks. Within a stratum, that order is kept."""


def evened(member: Member, is_hired: bool, seat: Any) -> Any:
    """The seat that the queue gave, or one soon after it in a stratum that the member has had less of."""
    parts = member.project.kind.parts
    if not (parts and seat.unstarted and not seat.priority and parts.stratum(seat.item.content)):
        return seat
    had = dict(member.assignments.counted().values_list(KT("layout__stratum")).annotate(Count("pk")))
    first: dict[str, int] = {}
    for pk, content in queue.upcoming(member, is_hired).values_list("pk", "item__content")[:WINDOW]:
        first.setdefault(parts.stratum(content), pk)
    rarest = min(first.values(), key={pk: had.get(name, 0) for name, pk in first.items()}.__getitem__)
    return seat if rarest == seat.pk else queue.take(member, is_hired, rarest) or seat
