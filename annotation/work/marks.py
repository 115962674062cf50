"""Marking items for scoring. Many answers share one message, so the broker never limits labelling."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.db.prepared import execute, prepared
from annotation.jobs.broker import send_after_commit
from annotation.jobs.models import DEFAULT
from annotation.projects.models import Item, Project

SCORE_TASK = "score"


def mark_changed(project: Project, items: QuerySet[Item]) -> None:
    items.update(version=F("version") + 1, changed_at=timezone.now())
    _request_scoring(project)


def mark_one_changed(project: Project, item_id: int) -> None:
    """In a turn, which has just read the project."""
    execute(
        "UPDATE projects_item SET version = version + 1, changed_at = %s WHERE id = %s",
        timezone.now(),
        item_id,
    )
    if not project.scoring_requested:
        _request_scoring(project)


@prepared
def _not_requested(project: Any) -> QuerySet[Project, int]:
    """No answer waits for another that is making the request."""
    idle = Project.objects.filter(pk=project, scoring_requested=False)
    return idle.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True)


@transaction.atomic(savepoint=False)
def _request_scoring(project: Project) -> None:
    if _not_requested(project.pk):
        execute("UPDATE projects_project SET scoring_requested = TRUE WHERE id = %s", project.pk)
        send_after_commit(SCORE_TASK, DEFAULT, project.pk)


def unscored_items() -> QuerySet[Item]:
    return Item.objects.filter(version__gt=F("scored_version"))
