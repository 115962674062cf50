"""The seats of newly imported items: what `seats.reconcile` would open, many times faster."""

from collections import Counter

from annotation.db.bulk import insert
from annotation.projects.models import Item, Project, SourceType
from annotation.work import parts, seats
from annotation.work.models import Assignment, SeatState


def open_first_seats(project: Project, item_ids: list[int]) -> None:
    """The caller holds the project's lock."""
    imported: Counter[int] = Counter()
    wanted, touched = set(item_ids), set()
    earlier = Assignment.objects.filter(item__gte=min(item_ids), item__lte=max(item_ids))
    for item_id, state, source in earlier.values_list("item", "state", "member__source"):
        imported[item_id] += state == SeatState.SUBMITTED
        if source != SourceType.IMPORTED and item_id in wanted:  # a changed setting got here first
            touched.add(item_id)
    holding = Item.stored.filter(pk__in=item_ids, copy_of=None)
    touched |= {item.pk for item in parts.counted_apart(project, holding)}
    answered_here = {pk: False for pk, count in imported.items() if count}
    suspects = seats.suspects_among(item_ids)
    rows = [
        {"project_id": project.pk, "item_id": pk, "unstarted": not imported[pk], "held_back": pk in suspects}
        for pk, number in seats.seats_wanted(project, item_ids, answered_here).items()
        if pk not in touched
        for _ in range(number - imported[pk])
    ]
    insert(Assignment, rows)
    seats.reconcile(project, touched)
