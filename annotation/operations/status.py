"""How the installation is doing: its parts, its queues and its workers."""

import shutil
from datetime import datetime, timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Count, Min, Q
from django.utils import timezone
from typing_extensions import TypedDict

from annotation.audit.models import Action, AuditEntry
from annotation.jobs import broker
from annotation.jobs.models import QUEUES, UNFINISHED, Job, State
from annotation.jobs.workers import present_workers
from annotation.work.marks import unscored_items

LOW_DISK = 2**30
OLD_BACKUP = timedelta(days=1)


class Parts(TypedDict):
    database: str
    broker: str
    broker_answers: bool
    bucket: str | None
    free_bytes: int
    disk_is_low: bool
    backed_up_at: datetime | None
    backup_is_old: bool
    unscored: int


class QueueStatus(TypedDict):
    name: str
    workers: int
    queued: int
    running: int
    oldest: datetime | None
    """When the first of those that wait was queued."""


class WorkerStatus(TypedDict):
    name: str
    queue: str
    device: str
    seen_at: datetime
    running: int


def parts() -> Parts:
    free = shutil.disk_usage(settings.HOME).free
    backups = AuditEntry.objects.filter(action=Action.BACK_UP).order_by("pk")
    backed_up_at = backups.values_list("created_at", flat=True).last()
    return {
        "database": connection.display_name,
        "broker": "SQLite"
        if settings.EMBEDDED_BROKER
        else settings.CELERY_BROKER_URL.partition(":")[0].title(),
        "broker_answers": broker.is_reachable(),
        "bucket": getattr(default_storage, "bucket_name", None),
        "free_bytes": free,
        "disk_is_low": free < LOW_DISK,
        "backed_up_at": backed_up_at,
        "backup_is_old": bool(backed_up_at and timezone.now() - backed_up_at > OLD_BACKUP),
        "unscored": unscored_items().count(),
    }


def queues() -> list[QueueStatus]:
    return list(map(_queue, QUEUES))


def _queue(name: str) -> QueueStatus:
    waiting = Q(state=State.QUEUED)
    jobs = Job.objects.filter(queue=name, state__in=UNFINISHED).aggregate(
        queued=Count("pk", filter=waiting),
        running=Count("pk", filter=~waiting),
        oldest=Min("created_at", filter=waiting),
    )
    return {
        "queued": jobs["queued"],
        "running": jobs["running"],
        "oldest": jobs["oldest"],
        "name": name,
        "workers": present_workers().filter(queue=name).count(),
    }


def workers() -> list[WorkerStatus]:
    busy = list(Job.objects.filter(state=State.RUNNING).values_list("worker", flat=True))
    present = present_workers().order_by("queue", "name").values("name", "queue", "device", "seen_at")
    return [{**worker, "running": busy.count(worker["name"])} for worker in present]
