"""Withdrawing items, and bringing them back."""

from annotation.projects.models import Item, Project
from annotation.work import copies, seats
from annotation.work.gold import store_marks
from annotation.work.marks import mark_changed
from annotation.work.models import Assignment, SeatState


def set_withdrawn(project: Project, pks: list[int], withdrawn: bool) -> None:
    """A withdrawn item keeps its answers, but is in no queue, export, snapshot or statistic.

    For one batch, under the project's lock.
    """
    items, taken = Item.stored.filter(pk__in=pks), Assignment.objects.filter(item__in=pks)
    items.update(withdrawn=withdrawn)
    copies.recount_for(project, pks)
    if not withdrawn:
        copies.join(project, pks)
    seats.reconcile(project, pks)  # first, so that a lease on a text that stays goes to a copy
    if withdrawn:
        seats.release(project, taken.filter(state=SeatState.LEASED), SeatState.EXPIRED)
    store_marks(project, taken)
    mark_changed(project, items)
