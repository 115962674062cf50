"""The log of who exported, rejected, promoted or deleted."""

from annotation.accounts.models import User
from annotation.domain.problems import storable
from annotation.operations.models import AuditEntry
from annotation.projects.models import Project


def record(user: User | None, action: str, project: Project | None = None, detail: str = "") -> None:
    """`user` is None for a command, which anyone with the server's shell may have run."""
    slug = project.slug if project else ""
    AuditEntry.objects.create(
        user=user, action=action, project=project, project_slug=slug, detail=storable(detail)
    )
