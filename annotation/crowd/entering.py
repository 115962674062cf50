"""From an entry link to a pseudonymous account, and back into it."""

import secrets

from django.core import signing
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.models import User
from annotation.crowd.models import Campaign, Participation, Worker
from annotation.crowd.working import Stop, closed_for, stop_of
from annotation.domain.problems import Problem
from annotation.domain.text import check_name
from annotation.projects.members import add_member
from annotation.projects.models import Role

_signer = signing.Signer(salt="crowd.return")


def platform_id_in(value: str) -> str:
    """A placeholder that the platform did not fill in, as in a preview, names no one."""
    value = value.strip()
    return check_name(value) if value and not value.startswith(("{", "$", "%", "[")) else ""


def is_same_person(worker: Worker, platform_id: str) -> bool:
    return not platform_id or not worker.platform_id or worker.platform_id == platform_id


def check_entry(campaign: Campaign, worker: Worker | None, platform_id: str) -> None:
    """`worker` is who the browser has proved to be. An id alone proves nothing, as anyone can type it."""
    if not (worker and worker.participations.filter(campaign=campaign).exists()):
        match closed_for(campaign):
            case Stop.CAMPAIGN_PAUSED:
                raise Problem("This task is not open at the moment. Please try again later.")
            case Stop.CAMPAIGN_OVER:
                raise Problem("This task has ended.")
    namesakes = Worker.objects.filter(member__project=campaign.project, platform_id=platform_id)
    if platform_id and namesakes.exclude(pk=worker.pk if worker else 0).exists():
        raise Problem(
            "Work has already begun under this id. Go on in the same browser, or open your personal link. "
            "If you have lost both, ask the requester for it."
        )


@transaction.atomic
def enter(
    campaign: Campaign, worker: Worker | None, platform_id: str, version: int, address: str
) -> Participation:
    """Store the consent to that version of the text, and make the account if there is none."""
    campaign.project.lock()
    campaign.refresh_from_db()
    check_entry(campaign, worker, platform_id)
    if version != campaign.consent_version:
        raise Problem("The consent text has just changed. Please read it again.")
    origin = salted_hmac("crowd.origin", f"{address} {timezone.now():%F %H}", algorithm="sha256").hexdigest()
    if worker is None:
        if campaign.participations.filter(origin=origin).count() >= campaign.joins_per_hour:
            raise Problem("Too many people have started from your network. Please try again in an hour.")
        user = User.objects.create_user(f"worker-{secrets.token_hex(5)}")
        worker = Worker.objects.create(member=add_member(campaign.project, user, Role.ANNOTATOR))
    if platform_id:
        worker.platform_id = platform_id
        worker.save()
    agreed = {"consent_version": version, "entered_at": timezone.now()}
    participation, _ = campaign.participations.update_or_create(
        worker=worker, defaults=agreed, create_defaults=agreed | {"origin": origin}
    )
    participation.consents.get_or_create(version=version, defaults={"text": campaign.consent_text})
    return participation


def resume(participation: Participation) -> None:
    """Their next items go to this campaign, unless they have only come to see its code again."""
    if not stop_of(participation.worker.member, participation):
        participation.entered_at = timezone.now()
        participation.save(update_fields=["entered_at"])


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
