"""Noticing when a project's suggestions, order or model have fallen behind."""

import logging
from collections.abc import Callable

from django.db import transaction

from annotation.assistance import quiet
from annotation.assistance.models import Options
from annotation.assistance.refreshing import REFRESH_TASK, basis_of
from annotation.assistance.retraining import retrain_if_due
from annotation.assistance.suggesting import has_lost_suggestions
from annotation.jobs.models import Job
from annotation.projects.members import live_projects
from annotation.projects.models import Project
from annotation.work.models import Suggestion

logger = logging.getLogger(__name__)


def watch_projects() -> None:
    _in_each_project(refresh_if_due, retrain_if_due)
    quiet.make_way()


def watch_labels() -> None:
    """It counts the labels of every project with quiet retrains, so it is called less often."""
    _in_each_project(quiet.retrain_quietly_if_due)


def _in_each_project(*checks: Callable[[Project], None]) -> None:
    for project in live_projects():
        try:
            for check in checks:
                check(project)
        except Exception:  # one project's trouble must not leave the others without help
            logger.exception("The model's help for %s could not be brought up to date.", project.slug)


def refresh_if_due(project: Project) -> None:
    """A job that failed is not tried again until something has changed."""
    basis = basis_of(project)

    def is_fresh(last: Job) -> bool:
        return last.payload == basis and not (basis and has_lost_suggestions(last))

    if basis.get("last_item") or REFRESH_TASK.latest(project):
        REFRESH_TASK.start_unless_fresh(project, lambda: basis, is_fresh)


def request_refresh(project: Project) -> None:
    REFRESH_TASK.start_unless_fresh(project, lambda: basis_of(project), lambda last: False)


@transaction.atomic
def save_options(options: Options) -> None:
    """Suggestions and quiet retrains that are switched off go at once, with or without a worker."""
    project = options.project
    project.lock()
    options.labels_at_retrain = Options.of(project).labels_at_retrain
    options.save()
    if not options.suggest:
        Suggestion.objects.filter(item__project=project).delete()
    if not quiet.is_on(options):
        quiet.stop(project.jobs.all())
    refresh_if_due(project)
