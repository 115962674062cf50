"""The short transactions in which an import is stored or removed, by one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil

from django.db import transaction
from django.utils import timezone

from annotation.changes.pace import give_way, is_anyone_labelling
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.jobs.attempts import Progress
from annotation.projects.models import SILENT_AFTER, Import

_SHARE_IN_COMPANY = 0.1


class TakenOver(Problem):
    def __init__(self) -> None:
        super().__init__(_("The import was silent for so long that another process took it over."))


@contextmanager
def step(origin: Import) -> Iterator[None]:
    """Changes to `origin` are saved with the step. It fails if another process has touched the import."""
    try:
        with transaction.atomic():
            origin.project.lock()
            if not Import.objects.filter(pk=origin.pk, touched_at=origin.touched_at).exists():
                raise TakenOver
            yield
            origin.touched_at = timezone.now()
            origin.save()
    except TakenOver:
        raise
    except BaseException:
        origin.refresh_from_db(
            fields=["stage", "report", "annotators", "labels", "opened_up_to", "touched_at"]
        )
        raise
    give_way()


def keep_alive(origin: Import, progress: Progress) -> None:
    """For long work between two steps, which another process would take for the end of this one."""
    if timezone.now() - origin.touched_at > SILENT_AFTER / 10:
        with step(origin):
            pass
        progress.report()


def scaled(size: int) -> int:
    """An answer waits for the step that is under way, so steps are smaller while people label."""
    return ceil(size * _SHARE_IN_COMPANY) if is_anyone_labelling() else size
