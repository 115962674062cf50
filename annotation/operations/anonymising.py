"""Cutting the tie between a person and their work. Every label stays, under a name that says nothing."""

import secrets

from django.db import transaction

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action, AuditEntry
from annotation.crowd import entering
from annotation.crowd.models import Worker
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
    member.save(update_fields=["user", "name", "role"])

    if worker := Worker.objects.filter(member=member).first():
        entering.forget(worker)
    project.jobs.filter(task=STATISTICS_TASK).delete()  # their results name people, and are made again
    log_action(by, Action.ANONYMISE, project, name)


def _stand_in(member: Member, account: User, name: str) -> User:
    """The account stays its owner's if they use it elsewhere. If not, it is closed and takes the new name."""
    if account.is_superuser or account.memberships.exclude(pk=member.pk).exists():
        stand_in, project = User.objects.create_user(name, is_active=False), member.project
        project.audit_entries.filter(user=account).update(user=stand_in)
        project.runs.filter(started_by=account).update(started_by=stand_in)
        project.promotions.filter(by=account).update(by=stand_in)
        project.changes.filter(by=account).update(by=stand_in)
        return stand_in
    AuditEntry.objects.filter(action=Action.RESET_PASSWORD, detail=account.username).update(detail=name)
    account.tokens.all().delete()
    account.set_unusable_password()
    account.username, account.is_active, account.last_login = name, False, None
    account.save()
    return account
