"""The seats of newly imported items: what `seats.reconcile` would open, many times faster."""

from collections import Counter

from annotation.projects.bulk import insert
from annotation.projects.models import Project
from annotation.work import seats
from annotation.work.models import Assignment, Seat


def open_first_seats(project: Project, item_ids: list[int]) -> None:
    """The caller holds the project's lock."""
    imported: Counter[int] = Counter()
    touched = set()
    earlier = Assignment.objects.filter(item__in=item_ids)
    for item_id, state, member, user in earlier.values_list("item", "state", "member", "member__user"):
        imported[item_id] += state == Seat.SUBMITTED
        if user or not member:  # a changed setting got here first
            touched.add(item_id)
    answered_here = {pk: False for pk, count in imported.items() if count}
    rows = [
        {"project_id": project.pk, "item_id": pk, "unstarted": not imported[pk]}
        for pk, wanted in seats._seats_wanted(project, item_ids, answered_here).items()
        if pk not in touched
        for _ in range(wanted - imported[pk])
    ]
    insert(Assignment, rows)
    seats.reconcile(project, touched)
