"""Keeping an item, or the personal details in it, from annotators. Each step can be undone."""

from collections.abc import Callable
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from annotation.domain.batches import BATCH, batched
from annotation.domain.privacy import masked
from annotation.projects.models import Item, Privacy, Project
from annotation.work import seats
from annotation.work.gold import store_marks
from annotation.work.marks import mark_changed
from annotation.work.models import Assignment, Seat


@transaction.atomic
def set_withdrawn(project: Project, items: QuerySet[Item], withdrawn: bool) -> None:
    """A withdrawn item keeps its answers, but is in no queue, export, snapshot or statistic."""
    project.lock()
    for batch in batched(list(items.values_list("pk", flat=True))):
        rows = Item.objects.filter(pk__in=batch)
        rows.update(withdrawn=withdrawn)
        if withdrawn:
            seats.release(project, Assignment.objects.filter(item__in=batch, state=Seat.LEASED), Seat.EXPIRED)
        seats.reconcile(project, batch)
        store_marks(project, Assignment.objects.filter(item__in=batch))
        mark_changed(project, rows)


@transaction.atomic
def mask(project: Project, items: QuerySet[Item]) -> None:
    project.lock()
    changed = list(items.filter(privacy__in=[Privacy.SUSPECT, Privacy.ALLOWED]))
    for item in changed:
        item.unmasked, item.content = item.content, project.kind.rewrite(item.content, masked)
        item.index(project.kind.texts(item.content))
        item.privacy = Privacy.MASKED
    Item.objects.bulk_update(changed, ["content", "unmasked", "search_text", "privacy"], batch_size=BATCH)


def allow(project: Project, items: QuerySet[Item]) -> None:
    items.filter(privacy=Privacy.SUSPECT).update(privacy=Privacy.ALLOWED)


@transaction.atomic
def reconsider(project: Project, items: QuerySet[Item]) -> None:
    """Undo masking or allowing: the items wait for a decision again."""
    project.lock()
    for item in items.filter(privacy__in=[Privacy.MASKED, Privacy.ALLOWED]):
        item.content, item.unmasked = item.unmasked or item.content, None
        item.index(project.kind.texts(item.content))
        item.save(update_fields=["content", "unmasked", "search_text", "privacy"])
        seats.release(project, item.assignments.filter(state=Seat.LEASED), Seat.EXPIRED)


ACTIONS: dict[str, Callable[[Project, QuerySet[Item]], None]] = {
    "mask": mask,
    "allow": allow,
    "reconsider": reconsider,
    "withdraw": partial(set_withdrawn, withdrawn=True),
    "restore": partial(set_withdrawn, withdrawn=False),
}
