"""What an annotator does: claim an item, answer it, or skip it."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.domain.problems import Problem
from annotation.projects.models import Item, Member, Privacy, Standing
from annotation.work import gold, seats, suggestions
from annotation.work.marks import mark_changed
from annotation.work.models import ANSWERED, Answer, Assignment, Seat, Use

STOPPED = (Standing.FAILED, Standing.PAUSED)


@transaction.atomic
def claim(member: Member, is_stranger: bool = False, may_begin: bool = True) -> Assignment | None:
    """The member's held lease, renewed; else a new one. A stranger gets no item with personal details."""
    project = member.project
    project.lock()
    now = timezone.now()
    assignment = member.assignments.filter(state=Seat.LEASED).first()
    if assignment is None:
        if not may_begin or (assignment := _next_assignment(member, is_stranger)) is None:
            return None
        assignment.state, assignment.leased_at = Seat.LEASED, now
    assignment.expires_at = now + timedelta(minutes=project.lease_minutes)
    assignment.save()
    return assignment


def _next_assignment(member: Member, is_stranger: bool) -> Assignment | None:
    if known := gold.entrance_item(member, is_stranger):
        return _sit(member, known.item, known.use)
    if member.standing in STOPPED:
        return None
    seats.expire_leases(member.project)
    seat = seats_for(member, is_stranger, Seat.OPEN).order_by("unstarted", "priority", "item").first()
    if seat is None:
        return None
    if known := gold.hidden_item(member, is_stranger):
        return _sit(member, known.item, known.use)
    if seat.unstarted:
        seats.mark_started([seat.item_id])
    seat.delete()  # a new row takes its place, so that a gold assignment's id looks like any other
    return _sit(member, seat.item)


def _sit(member: Member, item: Item, gold_use: str = "") -> Assignment:
    project = member.project
    # Someone who comes back to an item gets their old row, so that a draft of it still fits.
    assignment = member.assignments.filter(item=item).first()
    if assignment is None:
        layout = project.kind.lay_out(seats.answers_so_far([item])[item.pk], item.overlap, project.rules)
        assignment = Assignment(project=project, item=item, member=member, unstarted=False, layout=layout)
        if not gold_use:
            suggestions.attach(assignment)
    elif gold_use:
        assignment.suggestion, assignment.saw_suggestion = None, False
    assignment.gold_use = gold_use
    return assignment


def seats_for(member: Member, is_stranger: bool, *states: Seat) -> QuerySet[Assignment]:
    """The seats in those states on items that the member has neither answered nor skipped."""
    dealt_with = member.assignments.filter(item=OuterRef("item")).exclude(state=Seat.EXPIRED)
    found = member.project.assignments.filter(~Exists(dealt_with), state__in=states, gold_use="")
    return found.exclude(item__privacy=Privacy.SUSPECT) if is_stranger else found


@transaction.atomic
def answer(
    member: Member, assignment: Assignment, request_id: UUID, sent: object, now: datetime
) -> Answer | None:
    """Store an answer, or a new revision of one. A request that was stored before changes nothing."""
    project = member.project
    project.lock()
    assignment.refresh_from_db()
    if assignment.answers.filter(request_id=request_id).exists():
        return None
    if assignment.state == Seat.SKIPPED and member.standing in STOPPED:
        raise Problem("Your work has ended, so a skipped item cannot be answered now.")
    assert assignment.layout is not None and assignment.leased_at
    value = project.kind.clean_answer(project, assignment.item.content, assignment.layout, sent)
    is_edit = assignment.state in ANSWERED
    stored = assignment.answers.create(
        value=value,
        received_at=now,
        request_id=request_id,
        guideline_version=project.guideline_version,
        seconds=None if is_edit else (now - assignment.leased_at).total_seconds(),
    )
    if not is_edit:
        # A late answer is surplus, unless counting the seats finds one still free.
        as_vote = Seat.SUBMITTED if assignment.state == Seat.LEASED else Seat.SURPLUS
        assignment.state, assignment.answered_at = Seat.CHECKED if assignment.gold_use else as_vote, now
        assignment.save()
    if assignment.gold_use:
        gold.mark(member, assignment)
    else:
        seats.reconcile(project, [assignment.item_id])
        mark_changed(project, Item.objects.filter(pk=assignment.item_id))
    return stored


@transaction.atomic
def skip(member: Member, assignment: Assignment) -> None:
    """Free the seat. The member is not offered the item again until they ask."""
    member.project.lock()
    own = Assignment.objects.filter(pk=assignment.pk)
    if own.filter(state__in=ANSWERED).exists():
        raise Problem("This item is already answered, so it cannot be skipped.").at(field="assignment")
    if assignment.gold_use in (Use.PRACTICE, Use.TEST):
        raise Problem("Practice and test items cannot be skipped.").at(field="assignment")
    seats.release(member.project, own, Seat.SKIPPED)


def restore_skipped(member: Member) -> None:
    member.assignments.filter(state=Seat.SKIPPED).update(state=Seat.EXPIRED)


@transaction.atomic
def set_active(member: Member, active: bool) -> None:
    """Suspend a member, or let back one who was suspended, paused or failed. Their answers stay."""
    member.project.lock()
    row = Member.objects.filter(pk=member.pk)
    row.update(active=active)
    if active:
        row.filter(standing__in=STOPPED).update(standing=Standing.QUALIFIED, judged_since=timezone.now())
    else:
        seats.release(member.project, member.assignments.filter(state=Seat.LEASED), Seat.EXPIRED)


def answered_by(member: Member) -> QuerySet[Assignment]:
    return member.assignments.filter(state__in=ANSWERED, item__withdrawn=False).order_by("-answered_at")
