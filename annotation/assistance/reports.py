"""Jobs of which a page shows the newest result."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.jobs.models import Job, State
from annotation.jobs.queueing import enqueue
from annotation.projects.models import Project


def latest(project: Project, task: str) -> Job | None:
    return project.jobs.filter(task=task).order_by("pk").last()


def latest_done(project: Project, task: str) -> Job | None:
    return project.jobs.filter(task=task, state=State.DONE).order_by("pk").last()


@transaction.atomic
def request_report(project: Project, task: str, queue: str, fresh_for: timedelta = timedelta()) -> None:
    """Unless one is under way or fresh. The newest result stays until there is a newer one."""
    project.lock()
    last = latest(project, task)
    if last and (not last.finished_at or timezone.now() - last.finished_at < fresh_for):
        return
    kept = latest_done(project, task)
    project.jobs.filter(task=task).exclude(pk=kept.pk if kept else 0).delete()
    enqueue(project, task, queue)
