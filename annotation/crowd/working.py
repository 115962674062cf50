"""A worker's labelling: as anyone's, but within the campaign's limits, and paid."""

from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.crowd.models import Campaign, Participation
from annotation.domain.problems import Problem
from annotation.prepared import prepared
from annotation.projects.models import Member, Standing
from annotation.work import gold, labelling, queue
from annotation.work.models import Assignment, Seat, Use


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


def participation_of(member: Member) -> Participation | None:
    for found in _latest(member.pk):
        found.campaign.project = member.project
        return found
    return None


def remaining(participation: Participation) -> int:
    return max(0, participation.campaign.items_per_worker - participation.paid.count())


def closed_for(campaign: Campaign) -> Stop | None:
    if campaign.has_expired or campaign.paid.count() >= campaign.affordable:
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
    entrance = gold.unseen(member, is_stranger=True).exclude(use=Use.HIDDEN)
    has_item = (
        member.assignments.filter(state=Seat.LEASED).exists()
        or (member.standing == Standing.NEW and entrance.exists())
        or queue.seats_for(member, True, Seat.OPEN).exists()
    )
    return None if has_item and _can_afford_another(member, participation.campaign) else Stop.NO_ITEMS


def finish(participation: Participation) -> None:
    Participation.objects.filter(pk=participation.pk, finished_at=None).update(finished_at=timezone.now())


@transaction.atomic
def claim(member: Member, participation: Participation) -> Assignment | None:
    member.project.lock()
    may_begin = not stop_of(member, participation) and _can_afford_another(member, participation.campaign)
    return labelling.claim(member, is_stranger=True, may_begin=may_begin)


def _can_afford_another(member: Member, campaign: Campaign) -> bool:
    """The items that other workers hold will be paid too."""
    held = campaign.project.assignments.filter(
        state=Seat.LEASED, expires_at__gt=timezone.now(), member__worker__participations__campaign=campaign
    )
    return campaign.paid.count() + held.exclude(member=member).count() < campaign.affordable


@transaction.atomic
def answer(
    member: Member,
    participation: Participation,
    own: Assignment,
    request_id: UUID,
    sent: object,
    now: datetime,
) -> None:
    """Every first answer is paid, also one that comes late. An edit is not paid again."""
    member.project.lock()
    own.refresh_from_db(fields=["state"])
    if own.state == Seat.SKIPPED and stop_of(member, participation):
        raise Problem("Your work has ended, so a skipped item cannot be answered now.")
    stored = labelling.answer(member, own, request_id, sent, now)
    if stored and stored.seconds is not None:
        participation.paid.create(assignment=own, campaign=participation.campaign, seconds=stored.seconds)
