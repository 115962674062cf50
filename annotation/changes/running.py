"""Doing the batches of the changes that are under way. Any process may, and one at a time does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import transaction
from django.utils import timezone

from annotation.celery import app
from annotation.changes.models import Change
from annotation.changes.operations import Operation, Pass, operation_of
from annotation.changes.pace import Pace, give_way
from annotation.core.problems import Problem
from annotation.jobs.attempts import Progress, Stopped
from annotation.jobs.broker import send_after_commit
from annotation.jobs.models import DEFAULT
from annotation.projects.models import Project

CHANGES_TASK = "finish-changes"
POLL_SECONDS = 0.2
_STATE = ["count", "left_alone", "error", "stage", "cursor", "fraction", "touched_at", "finished_at"]


class _Overtaken(Exception):
    """Another process has done a batch since this one's last, and goes on."""


def settle(project: Project, progress: Progress | None = None, lane: str | None = None) -> None:
    """Return once no change is under way: do them, or wait while another process does."""
    progress = progress or Progress()
    changes = Change.objects.filter(project=project.pk)
    changes = changes.filter(lane=lane) if lane else changes
    while change := changes.under_way().first():
        progress.report(stage=change.caption, fraction=change.fraction)
        if not _take_on(change, progress):
            time.sleep(POLL_SECONDS)


def wake_worker(project_id: int) -> None:
    send_after_commit(CHANGES_TASK, DEFAULT, project_id)


def wake_for_unattended() -> None:
    """In case a message was lost, or a process died."""
    for project_id in set(Change.objects.unattended().values_list("project", flat=True)):
        wake_worker(project_id)


_served: set[int] = set()


@app.task(name=CHANGES_TASK)
def finish_changes(project_id: int) -> None:
    """One thread stays with a project, so that the others stay free for jobs."""
    if project_id not in _served:
        _served.add(project_id)
        try:
            with suppress(Stopped):
                settle(Project(pk=project_id))
        finally:
            _served.discard(project_id)


def _take_on(change: Change, progress: Progress) -> bool:
    """False if another process is at it."""
    if not (found := Change.objects.unattended().filter(pk=change.pk).defer(None).first()):
        return False
    operation = operation_of(found)(found, found.project)
    with suppress(_Overtaken):
        while not found.finished_at:
            try:
                _do_pass(operation, progress)
            except Problem as problem:
                own_last_batch = found.touched_at
                found.refresh_from_db(fields=_STATE)
                if found.touched_at != own_last_batch:
                    raise _Overtaken from None
                if found.error:
                    raise
                with _batch(operation):
                    found.error, found.stage, found.cursor = problem.to_json(), 0, -1
    return True


def _do_pass(operation: Operation, progress: Progress) -> None:
    change = operation.change
    passes = (operation.retreat() if change.error else operation.passes()) or [Pass(list, len)]
    stage, current = change.stage, passes[change.stage]
    pace = Pace(current.keys(), after=change.cursor)
    while change.stage == stage:
        with _batch(operation), pace.batch() as keys:
            if keys:
                change.count += current.apply(keys) or 0
                change.cursor, change.fraction = keys[-1], (stage + pace.fraction) / len(passes)
            if pace.is_over:
                change.stage, change.cursor = stage + 1, -1
            if change.stage == len(passes):
                change.fraction, change.finished_at = 1, timezone.now()
        if not change.finished_at:
            progress.report(fraction=change.fraction)
            give_way()


@contextmanager
def _batch(operation: Operation) -> Iterator[None]:
    """A transaction under the lock, with the settings as they are then. It saves how far the change is."""
    change = operation.change
    with transaction.atomic():
        operation.project.lock()
        row = Change.objects.filter(pk=change.pk, touched_at=change.touched_at)
        if not row.exists():
            raise _Overtaken
        yield
        change.touched_at = timezone.now()
        row.update(**{name: getattr(change, name) for name in _STATE})
