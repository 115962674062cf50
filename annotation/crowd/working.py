"""A worker's labelling: as anyone's, but within a campaign's limits, and paid by that campaign."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.db.models import Aggregate, Count, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from annotation.core.problems import Problem
from annotation.crowd.models import Campaign, Commission, Participation
from annotation.db.prepared import execute, prepared
from annotation.projects.models import Member
from annotation.work import labelling
from annotation.work.models import Assignment, SeatState
from annotation.work.turns import current_turn, may_work, turn

# An answer is still taken after its seat's reservation has run out, so its pay stays set aside.
_UNANSWERED = (SeatState.LEASED, SeatState.EXPIRED)


class Stop(StrEnum):
    """Why a worker gets no new item."""

    DONE = "done"
    STOPPED = "stopped"  # failed, paused or suspended
    LEFT = "left"
    CAMPAIGN_OVER = "campaign_over"
    CAMPAIGN_PAUSED = "campaign_paused"
    NEW_CONSENT = "new_consent"
    NO_ITEMS = "no_items"


def _total(rows: QuerySet[Any], by: str, total: Aggregate) -> Coalesce:
    summed = rows.filter(**{by: OuterRef("pk")}).values(by).annotate(total=total).values("total")
    return Coalesce(Subquery(summed), 0, output_field=summed.query.annotations["total"].output_field)


@prepared
def _taken_part(worker: Any) -> QuerySet[Participation]:
    found = Participation.objects.filter(worker=worker).select_related("campaign", "worker")
    paid = _total(Commission.objects.all(), "participation", Count("*"))
    found = found.annotate(items_paid=paid)  # type: ignore[no-redef]  # it fills the cached property
    return found.defer("campaign__collected", "campaign__consent_text").order_by("-entered_at")


@prepared
def _costs(campaign: Any, but_for: Any) -> QuerySet[Campaign, Any]:
    """What is spent, and what is set aside. In one statement, since an answer moves pay between them."""
    holding = Participation.objects.filter(held__gt=0, held__state__in=_UNANSWERED).exclude(pk=but_for)
    return Campaign.objects.filter(pk=campaign).values_list(
        _total(Commission.objects.all(), "campaign", Sum("rate")),
        _total(holding, "campaign", Sum("held_rate")),
    )


def participations_of(member: Member) -> list[Participation]:
    """The one entered last comes first. An invited member has none."""
    found = _taken_part(member.pk)
    for each in found:
        each.campaign.project, each.worker.member = member.project, member
    return found


def participation_of(member: Member) -> Participation | None:
    return next(iter(participations_of(member)), None)


def locked(participation: Participation) -> Participation:
    """As it is once the project's lock is held: another tab or a researcher may have changed it."""
    member = participation.worker.member
    member.project.lock(member)
    return next(each for each in participations_of(member) if each.pk == participation.pk)


def remaining(participation: Participation) -> int:
    return max(0, participation.campaign.items_per_worker - participation.items_paid)


def set_aside(campaign: Campaign) -> Decimal:
    """The pay for the items that workers hold."""
    return round(_costs(campaign.pk, 0)[0][1], 4)  # SQLite adds floats


def _with_another(campaign: Campaign, in_place_of: int) -> Decimal:
    return round(sum(_costs(campaign.pk, in_place_of)[0]) + campaign.rate, 4)


def _is_far_from_budget(campaign: Campaign) -> bool:
    return campaign.promised is not None and campaign.promised + campaign.rate <= campaign.budget


def can_afford_another(campaign: Campaign, participation: int = 0) -> bool:
    """The item would take the place of the one that this participation holds."""
    return _is_far_from_budget(campaign) or _with_another(campaign, participation) <= campaign.budget


def _promise_another(campaign: Campaign, participation: int = 0) -> bool:
    """Set one item's pay aside, if the budget has it. Other turns wait from here to the commit."""
    if execute(
        "UPDATE crowd_campaign SET promised = ROUND(promised + rate, 4) "
        "WHERE id = %s AND ROUND(promised + rate, 4) <= budget",
        campaign.pk,
    ):
        campaign.promised = campaign.promised and campaign.promised + campaign.rate
        return True
    row = Campaign.objects.filter(pk=campaign.pk)
    [campaign.promised] = row.select_for_update(no_key=True).values_list("promised", flat=True)
    if (exact := _with_another(campaign, participation)) > campaign.budget:
        return False
    campaign.promised = exact
    return bool(row.update(promised=exact))


def closed_for(campaign: Campaign) -> Stop | None:
    is_spent = not _is_far_from_budget(campaign) and campaign.spent + campaign.rate > campaign.budget
    return Stop.CAMPAIGN_OVER if is_spent else _shut(campaign)


def _shut(campaign: Campaign) -> Stop | None:
    return Stop.CAMPAIGN_OVER if campaign.has_expired else None if campaign.is_open else Stop.CAMPAIGN_PAUSED


def stop_of(participation: Participation) -> Stop | None:
    return _own_stop(participation) or closed_for(participation.campaign) or _consent_due(participation)


def is_stopped(member: Member) -> bool:
    return not may_work(member) or member.standing in labelling.STOPPED


def _own_stop(participation: Participation) -> Stop | None:
    if is_stopped(participation.worker.member):
        return Stop.STOPPED
    if not remaining(participation):
        return Stop.DONE
    return Stop.LEFT if participation.has_left else None


def _consent_due(participation: Participation) -> Stop | None:
    is_due = participation.consent_version != participation.campaign.consent_version
    return Stop.NEW_CONSENT if is_due else None


def _may_begin(participation: Participation) -> bool:
    campaign = participation.campaign
    stop = _own_stop(participation) or _shut(campaign) or _consent_due(participation)
    return not stop and can_afford_another(campaign, participation.pk)


def claim(participation: Participation) -> Assignment | None:
    """An item that they took in another campaign's page shows here only if this one could pay for it too."""
    own_turn = current_turn()
    member, may_begin, held_before = own_turn.member, _may_begin(participation), own_turn.lease_id
    lease = labelling.claim(member, is_hired=True, may_begin=may_begin)
    while lease and _was_in_this_browser(participation, lease):
        skip(member, lease)
        lease = labelling.claim(member, is_hired=True, may_begin=may_begin)
    if lease is None or lease.pk == participation.held_id:
        return lease
    if may_begin and _promise_another(participation.campaign, participation.pk):
        execute(
            "UPDATE crowd_participation SET held_id = %s, held_rate = %s, outcome = '' WHERE id = %s",
            *(lease.pk, participation.campaign.rate, participation.pk),
        )
        return lease
    if lease.pk != held_before:  # another worker has just got the last of the budget
        labelling.give_up(own_turn, lease, SeatState.EXPIRED)
    return None


def _was_in_this_browser(participation: Participation, lease: Assignment) -> bool:
    """Two ids at one browser may be one person, whose second vote on an item would be worth nothing."""
    browser = participation.worker.shared_browser
    if not browser or lease.gold_use:
        return False
    others = Assignment.objects.filter(item=lease.item_id, member__worker__shared_browser=browser)
    return others.exclude(member=lease.member_id).exclude(state=SeatState.SKIPPED).exists()


def skip(member: Member, own: Assignment) -> None:
    with turn(member, own):
        labelling.skip(member, own)
        Participation.objects.filter(held=own).update(held=None)


def answer(
    participation: Participation,
    own: Assignment,
    request_id: UUID,
    sent: object,
    now: datetime,
    revision: int | None = None,
) -> None:
    """In a turn. The item that they hold is paid, also if its answer is late. An edit is not paid again."""
    campaign, is_held = participation.campaign, own.pk == participation.held_id
    has_room = is_held or _has_room_for_another(participation)  # asked first, since the answer may pause them
    stored = labelling.answer(participation.worker.member, own, request_id, sent, now, revision)
    if stored is None or stored.seconds is None:
        return
    if not (is_held or (has_room and _promise_another(campaign))):
        raise Problem("This task has no more work for you, so this item cannot be answered here.")
    rate = participation.held_rate if is_held else campaign.rate
    execute(
        "INSERT INTO crowd_commission (assignment_id, participation_id, campaign_id, rate, seconds) "
        "VALUES (%s, %s, %s, %s, %s)",
        *(own.pk, participation.pk, campaign.pk, rate, stored.seconds),
    )
    participation.items_paid += 1
    if participation.outcome:  # they have seen a code, and it may not fit any more
        Participation.objects.filter(pk=participation.pk).update(outcome="")


def _has_room_for_another(participation: Participation) -> bool:
    """An item that they skipped or left behind needs room beside the one that they hold."""
    held = Assignment.objects.filter(pk=participation.held_id or 0, state__in=_UNANSWERED).count()
    return remaining(participation) > held and _may_begin(participation)
