"""What an annotator does: claim an item, answer it, or skip it."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.core.problems import Problem
from annotation.db.prepared import create, execute, prepared
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Layout
from annotation.projects.models import Item, Member, Project, Standing
from annotation.work import gold, parts, queue, screens, seats, spreading, suggestions
from annotation.work.marks import mark_one_changed
from annotation.work.models import ANSWERED, Answer, Assignment, Gold, SeatState, Use
from annotation.work.revisions import Stale, saved_answer
from annotation.work.turns import MustWait, Turn, current_turn, may_work, patiently, turn

STOPPED = (Standing.FAILED, Standing.PAUSED)


@prepared
def _lease(pk: Any) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=pk).select_related("item")


@prepared
def _earlier(member: Any, item: Any) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member=member, item=item, is_latest=True)


def claim(member: Member, is_hired: bool = False, may_begin: bool = True) -> Assignment | None:
    """The member's held lease, renewed; else a new one. Within a turn it may raise `MustWait`."""
    return patiently(member, lambda: _claim(current_turn(), is_hired, may_begin))


def _claim(own_turn: Turn, is_hired: bool, may_begin: bool) -> Assignment | None:
    member = own_turn.member
    if not may_work(member):
        return None
    now, beside = timezone.now(), list[Assignment]()
    if own_turn.lease_id:
        [lease] = _lease(own_turn.lease_id)
    elif may_begin and (found := _next_assignment(own_turn, is_hired)):
        *beside, lease = found
        lease.state, lease.leased_at = SeatState.LEASED, now
    else:
        return None
    lease.expires_at = now + timedelta(minutes=member.project.lease_minutes)
    if lease.pk:
        lease.save()
    if new := [row for row in (*beside, lease) if row.pk is None]:
        create(*new)
    own_turn.lease_id = lease.pk
    return lease


def _next_assignment(own_turn: Turn, is_hired: bool) -> list[Assignment]:
    """The rows to store: any seats that move, and last the member's own."""
    member = own_turn.member
    if known := gold.entrance_item(member, is_hired):
        return [_sit_at_gold(member, known)]
    if member.standing in STOPPED or gold.is_newcomer(member):
        return []
    if own_turn.has_overdue:
        raise MustWait
    seat = queue.take_next(member, is_hired)
    if seat is None:
        if item := queue.open_item(member, is_hired):  # another turn has it just now
            raise MustWait(item)
        return []
    seat = spreading.evened(member, is_hired, seat)
    own_turn.items.add(seat.item_id)
    layout = parts.layout_for(member, seat.item)
    if layout == {}:  # others have just taken the parts that were left for them
        seats.count_seats(member.project, [seat.item_id])
        return _next_assignment(own_turn, is_hired)
    if own_turn.votes is not None and (known := gold.hidden_item(member, is_hired, own_turn.votes)):
        return [_sit_at_gold(member, known)]
    moved = queue.remove(seat)  # a new row takes its place, so that gold's id looks like any other
    if seat.was_here:  # they get their old row, so that a draft of it still fits
        [own] = _earlier(member.pk, seat.item_id)
        own.layout = layout or member.project.kind.with_given(own.layout, seat.given)
    else:
        own = _sit(member, seat.item, layout)
        own.layout = member.project.kind.with_given(own.layout, seat.given)
        suggestions.attach(own, seat.suggested)
    own.gold_use, own.bookmark = "", None if seat.unstarted else seat.pk
    own.priority = seat.priority  # for the seat that opens again if they skip
    return [*moved, own]


def _sit_at_gold(member: Member, known: Gold) -> Assignment:
    [own] = _earlier(member.pk, known.pk) or [_sit(member, known.item)]
    own.gold_use, own.suggestion, own.saw_suggestion = known.use, None, False
    own.layout = member.project.kind.with_given(own.layout, None)
    return own


def _sit(member: Member, item: Item, layout: Layout | None = None) -> Assignment:
    project = member.project
    if layout is None:
        so_far = seats.answers_so_far([item])[item.pk] if _answers_matter(project, item) else None
        rules = project.rules
        layout = project.kind.lay_out(
            so_far or Judgments(item.content), parts.overlap_of(project, item, rules), rules
        )
    return Assignment(project=project, item=item, member=member, unstarted=False, layout=layout)


def _answers_matter(project: Project, item: Item) -> bool:
    """Whether what people answer can change the item's seats, or how the next one sees it."""
    rules = project.rules
    return rules.adaptive or project.kind.may_need_more(item.content, rules)


def answer(
    member: Member,
    own: Assignment,
    request_id: UUID,
    sent: object,
    now: datetime,
    revision: int | None = None,
) -> Answer | None:
    """Store an answer, or a new revision of one. A request that was stored before changes nothing.

    `revision` is how many answers the sender knows of. Without it, this one replaces any other.
    """
    with turn(member, own) as own_turn:
        project, before = member.project, own.state
        if before in ANSWERED and not _may_edit(own, request_id, revision):
            return None
        if before in (SeatState.SKIPPED, SeatState.EXPIRED) and member.standing in STOPPED:
            raise Problem("Your work has ended, so a skipped item cannot be answered now.")
        assert own.layout is not None
        stored = Answer(
            assignment=own,
            value=screens.clean_answer(project, own, sent),
            received_at=now,
            request_id=request_id,
            guideline_version=project.guideline_version,
        )
        if before not in ANSWERED:
            assert own.leased_at
            stored.seconds = max(0.0, (now - own.leased_at).total_seconds())
            _note_answered(own_turn, own, now)
        create(stored)
        if own.gold_use:
            gold.mark(member, own, is_edit=before in ANSWERED)
        else:
            if before != SeatState.LEASED or _answers_matter(project, own.item):
                seats.count_seats(project, [own.item_id])
            mark_one_changed(project, own.item_id)
        return stored


def _may_edit(own: Assignment, request_id: UUID, revision: int | None) -> bool:
    """False for a request that is stored already."""
    requests = list(own.answers.exclude(request_id=None).values_list("request_id", flat=True))
    if request_id in requests:
        return False
    if revision is not None and revision < len(requests):
        raise Stale(saved_answer(own))
    if own.gold_use == Use.TEST:
        raise Problem("An answer to the test cannot be changed.")
    return True


def _note_answered(own_turn: Turn, own: Assignment, now: datetime) -> None:
    """A late answer is surplus, unless counting the seats finds one still free."""
    if is_in_time := own.state == SeatState.LEASED:
        own_turn.lease_id = None
    own.state = (
        SeatState.CHECKED if own.gold_use else SeatState.SUBMITTED if is_in_time else SeatState.SURPLUS
    )
    own.answered_at = now
    if own.state == SeatState.SUBMITTED and own_turn.votes is not None:
        own_turn.votes += 1
    execute("UPDATE work_assignment SET state = %s, answered_at = %s WHERE id = %s", own.state, now, own.pk)


def skip(member: Member, own: Assignment) -> None:
    """Free the seat. The member is not offered the item again until they ask."""
    with turn(member, own) as own_turn:
        if own.state in ANSWERED:
            raise Problem("This item is already answered, so it cannot be skipped.").at(field="assignment")
        if own.gold_use in (Use.PRACTICE, Use.TEST):
            raise Problem("Practice and test items cannot be skipped.").at(field="assignment")
        give_up(own_turn, own, SeatState.SKIPPED)


def give_up(own_turn: Turn, own: Assignment, state: SeatState) -> None:
    seats.release(own_turn.member.project, Assignment.objects.filter(pk=own.pk), state)
    if own.pk == own_turn.lease_id:
        own_turn.lease_id = None


def restore_skipped(member: Member) -> None:
    with turn(member):
        member.assignments.filter(state=SeatState.SKIPPED).update(state=SeatState.EXPIRED)


@transaction.atomic
def set_active(member: Member, active: bool) -> None:
    """Suspend a member, or let back one who was suspended, paused or failed. Their answers stay.

    Someone who is rejected stays suspended, as if the rejection had come second.
    """
    member.project.lock(member)
    member.active = active and not member.rejected
    if not member.active:
        seats.release(member.project, member.assignments.filter(state=SeatState.LEASED), SeatState.EXPIRED)
    elif member.standing in STOPPED:
        member.standing, member.judged_since, member.gold_record = Standing.QUALIFIED, timezone.now(), None
    member.save(update_fields=["active", "standing", "judged_since", "gold_record"])


def answered_by(member: Member) -> QuerySet[Assignment]:
    own = member.assignments.filter(state__in=ANSWERED, is_duplicate=False, item__withdrawn=False)
    return own.order_by("-answered_at")
