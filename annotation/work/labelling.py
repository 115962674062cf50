"""What an annotator does: claim an item, answer it, or skip it."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.domain.problems import Problem
from annotation.projects.models import Item, Member
from annotation.work import seats, suggestions
from annotation.work.marks import mark_changed
from annotation.work.models import ANSWERED, Assignment, Seat


@transaction.atomic
def claim(member: Member) -> Assignment | None:
    """The member's held lease, renewed; else a lease on the first open seat."""
    project = member.project
    project.lock()
    now = timezone.now()
    assignment = member.assignments.filter(state=Seat.LEASED).first()
    if assignment is None:
        seats.expire_leases(project)
        seat = seats_for(member, Seat.OPEN).order_by("unstarted", "priority", "item").first()
        if seat is None:
            return None
        assignment = _sit(member, seat)
        assignment.state, assignment.leased_at = Seat.LEASED, now
    assignment.expires_at = now + timedelta(minutes=project.lease_minutes)
    assignment.save()
    return assignment


def _sit(member: Member, seat: Assignment) -> Assignment:
    if seat.unstarted:
        seats.mark_started([seat.item_id])
    # Someone who comes back to an item gets their old row, so that a draft of it still fits.
    if earlier := member.assignments.filter(item=seat.item_id).first():
        seat.delete()
        return earlier
    seat.member = member
    so_far = seats.answers_so_far([seat.item])[seat.item_id]
    seat.layout = member.project.kind.lay_out(so_far, seat.item.overlap, member.project.rules)
    suggestions.attach(seat)
    return seat


def seats_for(member: Member, *states: Seat) -> QuerySet[Assignment]:
    """The seats in those states on items that the member has neither answered nor skipped."""
    dealt_with = member.assignments.filter(item=OuterRef("item")).exclude(state=Seat.EXPIRED)
    return member.project.assignments.filter(~Exists(dealt_with), state__in=states)


@transaction.atomic
def answer(member: Member, assignment: Assignment, request_id: UUID, sent: object, now: datetime) -> None:
    """Store an answer, or a new revision of one. A request that was stored before changes nothing."""
    project = member.project
    project.lock()
    assignment.refresh_from_db()
    if assignment.answers.filter(request_id=request_id).exists():
        return
    assert assignment.layout is not None and assignment.leased_at
    value = project.kind.clean_answer(project, assignment.item.content, assignment.layout, sent)
    is_edit = assignment.state in ANSWERED
    assignment.answers.create(
        value=value,
        received_at=now,
        request_id=request_id,
        guideline_version=project.guideline_version,
        seconds=None if is_edit else (now - assignment.leased_at).total_seconds(),
    )
    if not is_edit:
        # A late answer is surplus, unless counting the seats finds one still free.
        assignment.state = Seat.SUBMITTED if assignment.state == Seat.LEASED else Seat.SURPLUS
        assignment.answered_at = now
        assignment.save()
    seats.reconcile(project, [assignment.item_id])
    mark_changed(project, Item.objects.filter(pk=assignment.item_id))


@transaction.atomic
def skip(member: Member, assignment: Assignment) -> None:
    """Free the seat. The member is not offered the item again until they ask."""
    member.project.lock()
    own = Assignment.objects.filter(pk=assignment.pk)
    if own.filter(state__in=ANSWERED).exists():
        raise Problem("This item is already answered, so it cannot be skipped.").at(field="assignment")
    seats.release(member.project, own, Seat.SKIPPED)


def restore_skipped(member: Member) -> None:
    member.assignments.filter(state=Seat.SKIPPED).update(state=Seat.EXPIRED)


@transaction.atomic
def set_active(member: Member, active: bool) -> None:
    """Suspend a member or let them back. Their answers stay either way."""
    member.project.lock()
    Member.objects.filter(pk=member.pk).update(active=active)
    if not active:
        seats.release(member.project, member.assignments.filter(state=Seat.LEASED), Seat.EXPIRED)


def answered_by(member: Member) -> QuerySet[Assignment]:
    return member.assignments.filter(state__in=ANSWERED).order_by("-answered_at")
