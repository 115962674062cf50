"""Marking items for scoring. Many answers share one message, so the broker never limits labelling."""

from django.db.models import F, QuerySet

from annotation.jobs.broker import send_after_commit
from annotation.jobs.models import DEFAULT
from annotation.projects.models import Item, Project

SCORE_TASK = "score"


def mark_changed(project: Project, items: QuerySet[Item]) -> None:
    items.update(version=F("version") + 1)
    if Project.objects.filter(pk=project.pk, scoring_requested=False).update(scoring_requested=True):
        send_after_commit(SCORE_TASK, DEFAULT, project.pk)


def unscored_items() -> QuerySet[Item]:
    return Item.objects.filter(version__gt=F("scored_version"))
