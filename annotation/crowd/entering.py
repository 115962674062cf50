"""From an entry link to a pseudonymous account, and back into it."""

import secrets
from collections.abc import Sequence

from django.core import signing
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.models import User
from annotation.core.problems import Problem
from annotation.core.text import check_name, normalise
from annotation.crowd import working
from annotation.crowd.codes import Entry, new_code
from annotation.crowd.models import Campaign, Participation, Worker, new_key
from annotation.crowd.working import Stop
from annotation.projects.members import add_member
from annotation.projects.models import Role
from annotation.work import gold
from annotation.work.models import Use

_signer = signing.Signer(salt="crowd.return")


def platform_id_in(value: str) -> str:
    """A placeholder that the platform did not fill in, as in a preview, names no one."""
    value = value.strip()
    return check_name(value) if value and not value.startswith(("{", "$", "%", "[")) else ""


def _named(platform_id: str) -> QuerySet[Worker]:
    given = Participation.objects.filter(given_id__iexact=platform_id).values("worker")
    return Worker.objects.filter(Q(platform_id__iexact=platform_id) | Q(pk__in=given))


def worker_among(known: Sequence[Worker], campaign: Campaign, platform_id: str) -> Worker | None:
    """Which of the workers that a browser has been, latest first, has come. None is a new person.

    One person may have another id for another campaign, but has only one for each.
    """
    given = dict(campaign.participations.filter(worker__in=known).values_list("worker", "given_id"))
    if not platform_id:
        return min(known, key=lambda each: each.pk not in given, default=None)
    named = set(_named(platform_id).filter(pk__in=[each.pk for each in known]))
    return next((each for each in known if each in named), None) or next(
        (each for each in known[:1] if not given.get(each.pk)), None
    )


def check_entry(campaign: Campaign, worker: Worker | None, platform_id: str, known: Sequence[Worker]) -> None:
    """`worker` is who the browser has proved to be. An id alone proves nothing, as anyone can type it."""
    if not (worker and worker.participations.filter(campaign=campaign).exists()):
        closed = working.closed_for(campaign)
        if closed == Stop.CAMPAIGN_OVER:
            raise Problem("This task has ended.")
        if closed or not working.can_afford_another(campaign):
            raise Problem("This task is not open at the moment. Please try again later.")
    if worker is None and any(working.is_stopped(each.member) for each in known):
        raise Problem(
            "Work on this task has ended in this browser, so it cannot begin again under another id."
        )
    if worker is None and any(_is_in_the_test(each) for each in known):
        raise Problem("A test was begun in this browser under another id. Finish that one first.")
    _check_id(campaign, worker, platform_id)


def _is_in_the_test(worker: Worker) -> bool:
    """Someone who left before its last item could else be paid for it again and again, and never fail."""
    begun = worker.member.assignments.filter(gold_use=Use.TEST, answered_at__isnull=False)
    return gold.is_newcomer(worker.member) and begun.exists()


def _check_id(campaign: Campaign, worker: Worker | None, platform_id: str) -> None:
    namesakes = _named(platform_id).filter(member__project=campaign.project)
    if platform_id and namesakes.exclude(pk=worker.pk if worker else 0).exists():
        raise Problem(
            "Work has already begun under this id. Go on in the same browser, or open your personal link. "
            "If you have lost both, ask the requester for it."
        )


@transaction.atomic
def enter(
    campaign: Campaign,
    worker: Worker | None,
    platform_id: str,
    version: int,
    address: str,
    known: Sequence[Worker] = (),
) -> Participation:
    """Store the consent to that version of the text, and make the account if there is none."""
    campaign.project.lock(campaign)
    known = _read_again(known)
    check_entry(campaign, worker, platform_id, known)
    if version != campaign.consent_version:
        raise Problem("The consent text has just changed. Please read it again.")
    origin = salted_hmac("crowd.origin", f"{address} {timezone.now():%F %H}", algorithm="sha256").hexdigest()
    if worker is None:
        if campaign.participations.filter(origin=origin).count() >= campaign.joins_per_hour:
            raise Problem("Too many people have started from your network. Please try again in an hour.")
        worker = _new_worker(campaign, known)
    agreed = {"consent_version": version}
    participation, _ = campaign.participations.update_or_create(
        worker=worker, defaults=agreed, create_defaults=agreed | {"origin": origin}
    )
    participation.consents.get_or_create(version=version, defaults={"text": campaign.consent_text})
    return come_in(participation, platform_id)


def _read_again(known: Sequence[Worker]) -> list[Worker]:
    """Without those who were anonymised meanwhile, whom nothing may tie to a browser again."""
    workers = Worker.objects.filter(pk__in=[each.pk for each in known], member__user__is_active=True)
    return list(workers.select_related("member"))


def _new_worker(campaign: Campaign, known: Sequence[Worker]) -> Worker:
    user = User.objects.create_user(f"worker-{secrets.token_hex(5)}")
    browser = (max(each.shared_browser for each in known) or new_key()) if known else ""
    Worker.objects.filter(pk__in=[each.pk for each in known]).update(shared_browser=browser)
    return Worker.objects.create(
        member=add_member(campaign.project, user, Role.ANNOTATOR), shared_browser=browser
    )


@transaction.atomic
def come_in(participation: Participation, platform_id: str) -> Participation:
    """Keep the id that they bring, also if they began without one."""
    participation = _still_theirs(participation)
    worker = participation.worker
    if platform_id and not participation.given_id:
        _check_id(participation.campaign, worker, platform_id)
        participation.given_id, worker.platform_id = platform_id, worker.platform_id or platform_id
        worker.save(update_fields=["platform_id"])
    if not working.stop_of(participation):  # else they have only come to see its code again
        participation.entered_at = timezone.now()
    participation.save(update_fields=["given_id", "entered_at"])
    return participation


@transaction.atomic
def name_oneself(participation: Participation, typed: str) -> None:
    """For a link that brought no id. They can type it again, and an id in a later link beats it."""
    worker = _still_theirs(participation).worker
    worker.platform_id = platform_id_in(typed)
    _check_id(participation.campaign, worker, worker.platform_id)
    worker.save(update_fields=["platform_id"])


def _still_theirs(participation: Participation) -> Participation:
    """Someone who was anonymised while their request waited must not get their id back."""
    participation = working.locked(participation)
    if not User.objects.filter(memberships=participation.worker_id, is_active=True).exists():
        raise Problem("This account has been closed.")
    return participation


def forget(worker: Worker) -> None:
    """The platform knows who handed in which code, so their codes and collected rows go with their ids.

    The caller holds the project's lock.
    """
    taken_part = list(worker.participations.all())
    ids = {normalise(each) for each in (worker.platform_id, *(each.given_id for each in taken_part)) if each}
    own_codes = tuple(each.own_code for each in taken_part)
    for campaign in worker.member.project.campaigns.all():
        entries = (Entry(*row) for row in campaign.collected)
        campaign.collected = [
            each
            for each in entries
            if normalise(each.name) not in ids and not each.code.upper().startswith(own_codes)
        ]
        campaign.save(update_fields=["collected"])
    for participation in taken_part:
        participation.own_code, participation.origin, participation.given_id = new_code(), "", ""
        participation.held = None
        participation.save(update_fields=["own_code", "origin", "given_id", "held"])
    worker.platform_id = worker.shared_browser = ""
    worker.save(update_fields=["platform_id", "shared_browser"])


def return_token(worker: Worker) -> str:
    """What a personal link carries. Giving the account a password ends it."""
    assert worker.member.user
    return _signer.sign(f"{worker.pk}:{worker.member.user.get_session_auth_hash()[:16]}")


def worker_of(token: str) -> Worker | None:
    try:
        pk = int(_signer.unsign(token).partition(":")[0])
    except signing.BadSignature:
        return None
    workers = Worker.objects.select_related("member__user", "member__project")
    worker = workers.filter(pk=pk, member__user__is_active=True, member__user__is_superuser=False).first()
    if worker is None or not constant_time_compare(token, return_token(worker)):
        return None
    # The campaign's researchers can see the link, so it must never open more than a worker's place.
    places = worker.member.user.memberships.values_list("pk", "role") if worker.member.user else []
    return worker if list(places) == [(worker.pk, Role.ANNOTATOR)] else None
