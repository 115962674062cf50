"""The short transactions in which an import is stored or removed, by one process at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.utils import timezone

from annotation.domain.problems import Problem
from annotation.domain.problems import gettext_noop as _
from annotation.projects.models import Import
from annotation.work.models import Assignment, Seat

_LONGEST_NAP = 0.1  # of a connection that waits for SQLite's lock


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
    _give_way()


def _give_way() -> None:
    """SQLite has no queue for its lock, so those who are labelling get it only while it lies free."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        at_work = Assignment.objects.filter(state=Seat.LEASED, expires_at__gt=timezone.now())
        if at_work.exists():
            time.sleep(_LONGEST_NAP)
