"""Cutting the tie between a person and their work. Every label stays, under a name that says nothing."""

import secrets

from django.db import transaction

from annotation.accounts.models import User
from annotation.crowd.models import Worker
from annotation.domain import codes
from annotation.domain.text import normalise
from annotation.operations import audit
from annotation.operations.models import AuditEntry
from annotation.projects.models import Member, Role
from annotation.quality.statistics import STATISTICS_TASK
from annotation.work.labelling import set_active


@transaction.atomic
def anonymise(member: Member, by: User | None) -> None:
    """It cannot be undone, and the log does not say who they were."""
    project, name = member.project, f"anonymous-{secrets.token_hex(5)}"
    set_active(member, False)
    member.refresh_from_db()
    if member.user:
        member.user = _stand_in(member, member.user, name)
    member.name, member.role = name, Role.ANNOTATOR
    member.save()

    if worker := Worker.objects.filter(member=member).first():
        _leave_the_platform(worker)
    project.jobs.filter(task=STATISTICS_TASK).delete()  # their results name people, and are made again
    audit.record(by, "anonymise", project, name)


def _stand_in(member: Member, account: User, name: str) -> User:
    """The account stays its owner's if they use it elsewhere. If not, it is closed and takes the new name."""
    if account.is_superuser or account.memberships.exclude(pk=member.pk).exists():
        stand_in, project = User.objects.create_user(name, is_active=False), member.project
        project.audit_entries.filter(user=account).update(user=stand_in)
        project.runs.filter(started_by=account).update(started_by=stand_in)
        project.promotions.filter(by=account).update(by=stand_in)
        return stand_in
    AuditEntry.objects.filter(action="reset password", detail=account.username).update(detail=name)
    account.tokens.all().delete()
    account.set_unusable_password()
    account.username, account.is_active, account.last_login = name, False, None
    account.save()
    return account


def _leave_the_platform(worker: Worker) -> None:
    """The platform knows who handed in which code, so their codes and collected rows go with their id."""
    taken_part = list(worker.participations.all())
    for campaign in worker.member.project.campaigns.all():
        for code in [each.own_code for each in taken_part]:
            matches = codes.match(campaign.collected, {worker.pk: codes.Holder(code, worker.platform_id)})
            theirs = [match.cells for match in matches if match.holder]
            campaign.collected = [row for row in campaign.collected if row not in theirs]
        if worker.platform_id:
            campaign.collected = [row for row in campaign.collected if not _names(row, worker.platform_id)]
        campaign.save(update_fields=["collected"])
    for participation in taken_part:
        participation.own_code, participation.origin = codes.new_code(), ""
        participation.save()
    worker.platform_id = ""
    worker.save()


def _names(row: list[str], platform_id: str) -> bool:
    cells = [normalise(cell) for cell in row]
    return normalise(platform_id) in [*cells, *" ".join(cells).split()]
