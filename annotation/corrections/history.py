"""The list of corrections, and who may undo which."""

from typing import Literal

from django.db.models import Q, QuerySet

from annotation.changes.models import Change
from annotation.changes.operations import operation_named
from annotation.corrections.undoing import is_undone, refusal
from annotation.privacy.screening import choices_of
from annotation.projects.models import Member, Project, Role, covers

Standing = Literal["under_way", "done", "failed", "partly_undone", "undone"]


def corrections_of(project: Project) -> QuerySet[Change]:
    """Newest first. A change of the settings is none: it is taken back by changing them again."""
    names = set(project.changes.values_list("operation", flat=True).distinct())
    undoable = [name for name in names if operation_named(name).undone_by]
    listed = project.changes.filter(Q(operation__in=undoable) | Q(undoes__isnull=False))
    return listed.select_related("by").defer("params").order_by("-pk")


def standing_of(change: Change) -> Standing:
    if not change.finished_at:
        return "under_way"
    if change.error:
        return "failed"
    if not change.undos.exists():
        return "done"
    if is_undone(change):
        return "undone"
    return "partly_undone" if change.kept.filter(is_undone=True).exists() else "done"


def detail_of(change: Change) -> str:
    """A phrase or a comment in it may have been masked since."""
    return choices_of(change.project).mask(change.detail) if change.detail else ""


def may_undo(member: Member, change: Change) -> bool:
    """A reviewer may take back their own."""
    return covers(member.role, Role.RESEARCHER) or change.by_id == member.user_id


def can_undo(member: Member, change: Change) -> bool:
    return may_undo(member, change) and not refusal(change)
