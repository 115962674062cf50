"""Keeping as many seats on an item as it needs. Callers hold the project's lock."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from annotation.domain.batches import batched
from annotation.domain.judgments import Judgments
from annotation.projects.models import Item, Project
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment, Seat


def reconcile(project: Project, item_ids: Iterable[int]) -> None:
    """Open the seats that are missing and close those that are spare. A taken seat is never closed."""
    for batch in batched(item_ids):
        seats: dict[tuple[int, str], list[int]] = defaultdict(list)
        rows = (
            Assignment.objects.filter(item__in=batch, gold_use="")
            .exclude(state=Seat.SURPLUS, member__rejected=True)
            .order_by("answered_at", "pk")
        )
        for pk, item_id, state in rows.values_list("pk", "item", "state"):
            seats[item_id, state].append(pk)

        opened, closed, promoted, started = [], [], [], []
        for item_id, wanted in _seats_wanted(project, batch).items():
            taken = len(seats[item_id, Seat.LEASED]) + len(seats[item_id, Seat.SUBMITTED])
            free = max(0, wanted - taken)
            # An answer that is already paid for fills a free seat before anyone is asked again.
            surplus = seats[item_id, Seat.SURPLUS][:free]
            free -= len(surplus)
            promoted += surplus
            already_open = seats[item_id, Seat.OPEN]
            closed += already_open[free:]
            opened += [
                Assignment(project=project, item_id=item_id, unstarted=not taken)
                for _ in range(free - len(already_open))
            ]
            if taken and already_open:
                started.append(item_id)

        for spare in batched(closed):
            Assignment.objects.filter(pk__in=spare).delete()
        Assignment.objects.bulk_create(opened)
        mark_started(started)
        if promoted:
            Assignment.objects.filter(pk__in=promoted).update(state=Seat.SUBMITTED)
            changed = Item.objects.filter(assignments__in=promoted)
            mark_changed(project, changed)
            reconcile(project, set(changed.values_list("pk", flat=True)))  # those answers may call for more


def _seats_wanted(project: Project, item_ids: list[int]) -> dict[int, int]:
    """The overlap, or what the kind asks once someone has answered here. Imported votes alone add no seat."""
    items = Item.in_use.filter(pk__in=item_ids, needs_answers=True, gold=None)
    wanted = dict.fromkeys(sorted(item_ids), 0) | dict(items.values_list("pk", "overlap"))
    given_here = {"assignments__state": Seat.SUBMITTED, "assignments__member__user__isnull": False}
    answered = {item.pk: item for item in items.filter(**given_here)}
    for pk, judgments in answers_so_far(answered.values()).items():
        wanted[pk] = project.kind.consensus.seats_needed(judgments, answered[pk].overlap, project.rules)
    return wanted


def answers_so_far(items: Iterable[Item]) -> dict[int, Judgments]:
    judged = {item.pk: Judgments(item.content) for item in items}
    counted = Answer.objects.filter(assignment__item__in=list(judged), assignment__state=Seat.SUBMITTED)
    for item_id, seat, value in counted.values_list("assignment__item", "assignment", "value"):
        judged[item_id].answers[str(seat)] = value
    return judged


def mark_started(item_ids: list[int]) -> None:
    Assignment.objects.filter(item__in=item_ids, state=Seat.OPEN).update(unstarted=False)


def release(project: Project, leases: QuerySet[Assignment], state: Seat) -> None:
    """End leases without an answer, and reopen their seats."""
    if item_ids := list(leases.values_list("item", flat=True)):
        leases.update(state=state)
        reconcile(project, set(item_ids))


def expire_leases(project: Project) -> None:
    overdue = project.assignments.filter(state=Seat.LEASED, expires_at__lte=timezone.now())
    release(project, overdue, Seat.EXPIRED)
