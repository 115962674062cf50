"""A worker's labelling: as anyone's, but within the campaign's limits, and paid."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from annotation.crowd.models import Campaign, Commission, Participation
from annotation.domain.problems import Problem
from annotation.prepared import execute, prepared
from annotation.projects.models import Member, Standing
from annotation.work import gold, labelling, queue
from annotation.work.models import Assignment, Seat


class Stop(StrEnum):
    """Why a worker gets no new item."""

    DONE = "done"
    STOPPED = "stopped"  # failed, paused or suspended
    CAMPAIGN_OVER = "campaign_over"
    CAMPAIGN_PAUSED = "campaign_paused"
    NEW_CONSENT = "new_consent"
    NO_ITEMS = "no_items"


@prepared
def _latest(worker: Any) -> QuerySet[Participation]:
    return Participation.objects.filter(worker=worker).select_related("campaign").order_by("-entered_at")[:1]


@prepared
def _cost_held(campaign: Any, now: Any) -> QuerySet[Commission, Any]:
    held = Commission.objects.filter(
        campaign=campaign, running_total=None, assignment__state=Seat.LEASED, assignment__expires_at__gt=now
    )
    return held.values("campaign").annotate(cost=Sum("rate")).values_list("cost", flat=True)


@prepared
def _terms(assignment: Any) -> QuerySet[Commission, Any]:
    return Commission.objects.filter(assignment=assignment).values_list("campaign", "rate")


def participation_of(member: Member) -> Participation | None:
    for found in _latest(member.pk):
        found.campaign.project = member.project
        return found
    return None


def remaining(participation: Participation) -> int:
    return max(0, participation.campaign.items_per_worker - participation.items_paid)


def closed_for(campaign: Campaign) -> Stop | None:
    if campaign.has_expired or campaign.spent + campaign.rate > campaign.budget:
        return Stop.CAMPAIGN_OVER
    return None if campaign.is_open else Stop.CAMPAIGN_PAUSED


def stop_of(member: Member, participation: Participation) -> Stop | None:
    campaign = participation.campaign
    if not remaining(participation):
        return Stop.DONE
    if not member.active or member.standing in labelling.STOPPED:
        return Stop.STOPPED
    if closed := closed_for(campaign):
        return closed
    return Stop.NEW_CONSENT if participation.consent_version != campaign.consent_version else None


def ending_of(member: Member, participation: Participation) -> Stop | None:
    """Why the worker may have their code now. None while there is an item for them."""
    if stop := stop_of(member, participation):
        return stop
    if member.assignments.filter(state=Seat.LEASED).exists():
        return None
    at_entrance = member.standing == Standing.NEW and gold.next_at_entrance(member, is_stranger=True)
    has_item = at_entrance or queue.next_seat(member, is_stranger=True)
    return None if has_item and _can_afford_another(participation.campaign) else Stop.NO_ITEMS


def finish(participation: Participation) -> None:
    Participation.objects.filter(pk=participation.pk, finished_at=None).update(finished_at=timezone.now())


@transaction.atomic(savepoint=False)
def claim(member: Member, participation: Participation) -> Assignment | None:
    member.project.lock()
    lease = labelling.claim(member, is_stranger=True, may_begin=_may_begin(member, participation))
    if lease:
        _commission(participation, lease)
    return lease


def _may_begin(member: Member, participation: Participation) -> bool:
    return not stop_of(member, participation) and _can_afford_another(participation.campaign)


def _can_afford_another(campaign: Campaign) -> bool:
    """The items that are held will be paid too."""
    held = round(sum(_cost_held(campaign.pk, timezone.now())), 4)  # SQLite adds floats
    return campaign.spent + held + campaign.rate <= campaign.budget


def _commission(participation: Participation, own: Assignment) -> None:
    """An item that was asked for before keeps its terms."""
    execute(
        "INSERT INTO crowd_commission (assignment_id, participation_id, campaign_id, rate) "
        "VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
        *(own.pk, participation.pk, participation.campaign_id, participation.campaign.rate),
    )


@transaction.atomic
def skip(member: Member, own: Assignment) -> None:
    labelling.skip(member, own)
    Commission.objects.filter(assignment=own).delete()


@transaction.atomic
def answer(
    member: Member,
    participation: Participation,
    own: Assignment,
    request_id: UUID,
    sent: object,
    now: datetime,
) -> None:
    """Every item that was asked for is paid, also if its answer comes late. An edit is not paid again."""
    member.project.lock()
    terms = _terms(own.pk)
    if not terms:  # they skipped it, so it is a new item, beside the one that they may hold
        held = member.assignments.filter(state=Seat.LEASED).count()
        if remaining(participation) <= held or not _may_begin(member, participation):
            raise Problem("Your work has ended, so a skipped item cannot be answered now.")
        _commission(participation, own)
        terms = _terms(own.pk)
    stored = labelling.answer(member, own, request_id, sent, now)
    if stored and stored.seconds is not None:
        [(campaign, rate)] = terms
        _pay(own, stored.seconds, campaign, rate)


def _pay(own: Assignment, seconds: float, campaign: int, rate: Decimal) -> None:
    execute(
        "UPDATE crowd_commission SET seconds = %s, running_total = %s "
        "WHERE assignment_id = %s AND running_total IS NULL",
        *(seconds, Campaign(pk=campaign).spent + rate, own.pk),
    )
