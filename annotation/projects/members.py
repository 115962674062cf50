"""Who belongs to a project, and how they come to."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.utils import timezone

from annotation.accounts.models import User
from annotation.accounts.tokens import fingerprint, new_secret
from annotation.db import locks
from annotation.projects.models import Invitation, Member, Project, Role, covers

DELETED_MARK = "~"  # a deleted project's short name begins with it, as no other can


def live_projects() -> QuerySet[Project]:
    return Project.objects.exclude(slug__startswith=DELETED_MARK)


def projects_of(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return live_projects()
    return live_projects().filter(members__user=user, members__active=True)


def researched_by(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return live_projects()
    return live_projects().filter(members__user=user, members__active=True, members__role=Role.RESEARCHER)


def membership(user: User, slug: str) -> Member | None:
    """The user's place in a project. An administrator is a researcher of every project."""
    if slug.startswith(DELETED_MARK) or "\0" in slug:  # PostgreSQL refuses to look for a NUL
        return None
    members = Member.objects.select_related("project").filter(user=user, project__slug=slug, active=True)
    member = members.first()
    if user.is_superuser and not (member and member.role == Role.RESEARCHER):
        project = live_projects().filter(slug=slug).first()
        return add_member(project, user, Role.RESEARCHER) if project else None
    return member


@transaction.atomic
def add_member(project: Project, user: User, role: str) -> Member:
    """Or let them back in, with that role. Someone who is rejected stays suspended."""
    locks.lock(project.pk)
    user.refresh_from_db(fields=["username"])  # they may have been anonymised during the wait
    if role == Role.RESEARCHER:
        User.objects.filter(pk=user.pk).update(can_create_projects=True)
    member = project.members.get_or_create(user=user, defaults={"name": user.username, "role": role})[0]
    Member.objects.filter(pk=member.pk).update(name=user.username, role=role, active=~F("rejected"))
    member.refresh_from_db(fields=["name", "role", "active", "rejected"])
    return member


def invite(project: Project, role: str, days: int) -> str:
    """Make an invitation and give its secret, which cannot be read again."""
    secret = new_secret()
    expires_at = timezone.now() + timedelta(days=days)
    project.invitations.create(role=role, fingerprint=fingerprint(secret), expires_at=expires_at)
    return secret


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now(), project__in=live_projects())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(fingerprint=fingerprint(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Member:
    """A link never lowers a role, and never lets back in someone who was suspended."""
    locks.lock(invitation.project_id)
    member = invitation.project.members.filter(user=user).first()
    if member and (not member.active or covers(member.role, invitation.role)):
        return member
    return add_member(invitation.project, user, invitation.role)


def member_or_404(user: User, slug: str) -> Member:
    if member := membership(user, slug):
        return member
    raise Http404
