"""Keeping as many seats on an item as it needs. Callers hold the project's lock, or a turn with the item."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.core.batches import batched
from annotation.core.splits import TRAIN
from annotation.kinds.adaptive import FEWEST
from annotation.kinds.judgments import Judgments
from annotation.projects.models import Item, Privacy, Project, SourceType
from annotation.work import parts
from annotation.work.handing_over import fit_holders
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment, SeatState


def reconcile(project: Project, item_ids: Iterable[int]) -> None:
    """Open the seats that are missing and close those that are spare. A taken seat is never closed."""
    for batch in batched(item_ids):
        count_seats(project, sorted(fit_holders(project, batch, partial(_is_unfinished, project))))


def _is_unfinished(project: Project, item: Item) -> bool:
    judgments = answers_so_far([item])[item.pk]
    return len(judgments.answers) < project.kind.consensus.seats_needed(
        judgments, item.overlap, project.rules
    )


def count_seats(project: Project, item_ids: Iterable[int]) -> None:
    """`reconcile` for items that are known to hold their own seats, where nothing but those has changed."""
    for given in batched(item_ids):
        if not (batch := parts.settle(project, given)):
            continue
        seats: dict[tuple[int, str], list[int]] = defaultdict(list)
        answered_here: dict[int, bool] = {}
        marked_unstarted, wrongly_held, suspects = set(), [], set()
        priorities: dict[int, int] = {}
        rows = (
            Assignment.objects.filter(item__in=batch, gold_use="")
            .exclude(state=SeatState.SURPLUS, member__rejected=True)
            .order_by("answered_at", "pk")
            .values_list(
                "pk", "item", "state", "unstarted", "priority", "held_back", "item__privacy", "member__source"
            )
        )
        for pk, item_id, state, unstarted, priority, held_back, privacy, source in rows:
            priorities[item_id] = priorities.get(item_id) or priority
            seats[item_id, state].append(pk)
            if privacy == Privacy.SUSPECT:
                suspects.add(item_id)
            if state == SeatState.OPEN and held_back != (item_id in suspects):
                wrongly_held.append(pk)
            if state == SeatState.SUBMITTED:
                answered_here[item_id] = answered_here.get(item_id) or source == SourceType.PERSON
            elif state == SeatState.OPEN and unstarted:
                marked_unstarted.add(item_id)

        suspects |= suspects_among([pk for pk in batch if pk not in priorities])  # they have no seat yet
        opened, closed, promoted, started = [], [], [], []
        for item_id, wanted in seats_wanted(project, batch, answered_here).items():
            taken = len(seats[item_id, SeatState.LEASED]) + len(seats[item_id, SeatState.SUBMITTED])
            free = max(0, wanted - taken)
            # An answer that is already paid for fills a free seat before anyone is asked again.
            surplus = seats[item_id, SeatState.SURPLUS][:free]
            free -= len(surplus)
            promoted += surplus
            already_open = seats[item_id, SeatState.OPEN]
            closed += already_open[free:]
            opened += [
                Assignment(
                    project=project,
                    item_id=item_id,
                    unstarted=not taken,
                    priority=priorities.get(item_id, 0),
                    held_back=item_id in suspects,
                )
                for _ in range(free - len(already_open))
            ]
            if taken and item_id in marked_unstarted:
                started.append(item_id)

        for spare in batched(closed):
            Assignment.objects.filter(pk__in=spare).delete()
        Assignment.objects.bulk_create(opened)
        for mistaken in batched(wrongly_held):
            Assignment.objects.filter(pk__in=mistaken).update(held_back=~F("held_back"))
        if started:
            mark_started(started)
        if promoted:
            Assignment.objects.filter(pk__in=promoted).update(state=SeatState.SUBMITTED)
            changed = Item.objects.filter(assignments__in=promoted)
            mark_changed(project, changed)
            count_seats(project, set(changed.values_list("pk", flat=True)))  # they may call for more


def seats_wanted(project: Project, item_ids: list[int], answered_here: Mapping[int, bool]) -> dict[int, int]:
    """The overlap, or what the kind asks of the answers so far. Imported answers alone add no seat.

    `answered_here` says of each item with answers whether an account gave one.
    """
    consensus, rules = project.kind.consensus, project.rules
    # Reading contents and answers is most of the cost, so it is done only where they can matter.
    may_matter = any(answered_here.values()) or (rules.adaptive and answered_here)
    items = Item.in_use.filter(pk__in=item_ids, needs_answers=True, gold=None, copy_of=None)
    wanted, to_ask = dict.fromkeys(sorted(item_ids), 0), []
    for item in items.only("key", "overlap", "has_own_overlap", "split", *["content"] * bool(may_matter)):
        item.overlap = parts.overlap_of(project, item, rules)
        adapts = rules.adaptive and item.split == TRAIN
        wanted[item.pk] = min(FEWEST, item.overlap) if adapts else item.overlap
        if (adapts and item.pk in answered_here) or (
            answered_here.get(item.pk) and project.kind.may_need_more(item.content, rules)
        ):
            to_ask.append(item)
    so_far = answers_so_far(to_ask) if to_ask else {}
    for item in to_ask:
        needed = consensus.seats_needed(so_far[item.pk], item.overlap, rules)
        wanted[item.pk] = needed if answered_here[item.pk] else min(needed, item.overlap)
    return wanted


def answers_so_far(items: Iterable[Item]) -> dict[int, Judgments]:
    """The counted answers of each item, under their seats' numbers instead of names."""
    judged: dict[int, Judgments] = {
        item.pk: Judgments(item.content, for_training=item.split == TRAIN) for item in items
    }
    counted = Answer.objects.counted().filter(assignment__item__in=list(judged))
    columns = [f"assignment__{name}" for name in ("item", "saw_suggestion", "member__reliability")]
    for item_id, saw_suggestion, estimate, seat, value in counted.values_list(
        *columns, "assignment", "value"
    ):
        judgments, name = judged[item_id], str(seat)
        judgments.answers[name] = value
        if saw_suggestion:
            judgments.prompted.add(name)
        if estimate:
            judgments.reliability[name] = estimate["agreement"]
    return judged


def suspects_among(item_ids: list[int]) -> set[int]:
    """Their open seats are `held_back`, so that no hired worker's claim has to pass over them."""
    return set(Item.stored.filter(pk__in=item_ids, privacy=Privacy.SUSPECT).values_list("pk", flat=True))


def mark_started(item_ids: list[int]) -> None:
    Assignment.objects.filter(item__in=item_ids, state=SeatState.OPEN).update(unstarted=False)


def release(project: Project, leases: QuerySet[Assignment], state: SeatState) -> None:
    """End leases without an answer, and reopen their seats."""
    if item_ids := list(leases.values_list("item", flat=True)):
        leases.update(state=state)
        count_seats(project, set(item_ids))


def expire_leases(project: Project) -> None:
    overdue = project.assignments.filter(state=SeatState.LEASED, expires_at__lte=timezone.now())
    release(project, overdue, SeatState.EXPIRED)
