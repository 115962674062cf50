"""Removing the stored files that no row names: those that killed processes left."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Min
from django.utils import timezone

from annotation.datasets.models import Export, Upload
from annotation.jobs import queueing, storage
from annotation.jobs.models import UNFINISHED, Job, State
from annotation.projects.models import Project
from annotation.training import checkpoints
from annotation.training.embedding import forget_encoded
from annotation.training.models import Run, Snapshot, Vectors

logger = logging.getLogger(__name__)

GRACE = timedelta(hours=1)
"""A file is stored before a row names it."""
OWNER_FILE = "database.txt"
"""It says which database names the stored files."""

_AREAS = ("runs", "snapshots", "vectors", "uploads", "exports")
_FOLDERS = tuple(f"{area}/" for area in (*_AREAS, checkpoints.AREA))
_OUR_NAME = re.compile(r"\w+/[0-9a-f]{32}")


def sweep() -> None:
    """It is housekeeping, so a storage that refuses it stops nothing else."""
    storage.clear_abandoned_scratch()
    forget_encoded()
    try:
        if _owns_storage():
            _remove_leftovers()
    except (OSError, BotoCoreError, ClientError) as error:
        logger.warning("Leftover files could not be removed: %s", error)


def _remove_leftovers() -> None:
    oldest_job = queueing.at_work().aggregate(began=Min("started_at"))["began"]
    before = min(filter(None, [timezone.now() - GRACE, oldest_job]))
    _release_unused()
    checkpoints.discard_spent_checkpoints()
    for name in _stored() - _named():  # in this order, so that a name which is being given counts
        with suppress(FileNotFoundError):  # another process has removed it
            if _last_written(name) < before:
                logger.info("Removing %s, which nothing needs.", name)
                storage.discard_folder(name)
    _abort_broken_uploads(before)


def forget_unused_snapshots(project: Project) -> list[str]:
    """Under the project's lock. It gives their folders."""
    if project.runs.filter(snapshot=None, job__state__in=UNFINISHED).exists():
        return []  # that run may be about to take one
    unused = project.snapshots.filter(run=None)
    folders = list(unused.values_list("folder", flat=True))
    unused.delete()
    return folders


def _release_unused() -> None:
    """Let go of what a run stored before it failed, also where no worker is about to see it die."""
    silent = Job.objects.filter(state=State.RUNNING, foreground=True, touched_at__lt=timezone.now() - GRACE)
    for job in silent:
        queueing.bury(job, silent.filter(pk=job.pk), queueing.died())
    Run.objects.filter(job__state__in=(State.FAILED, State.CANCELLED)).exclude(folder="").update(folder="")
    for project in Project.objects.filter(pk__in=Snapshot.objects.filter(run=None).values("project")):
        with transaction.atomic():
            project.lock()
            forget_unused_snapshots(project)


def _stored() -> set[str]:
    names = (name for area in _AREAS for part in storage.listed(area) for name in part)
    return set(filter(_OUR_NAME.fullmatch, names))


def _named() -> set[str]:
    def previewed() -> Iterator[str]:
        return (file["stored"] for files in Upload.objects.values_list("files", flat=True) for file in files)

    payloads = Job.objects.filter(state__in=UNFINISHED).values_list("payload", flat=True)
    return {
        *previewed(),
        *(file["stored"] for payload in payloads for file in payload.get("files", ())),
        *previewed(),  # again, since files pass between a preview and its job in both directions
        *Export.objects.values_list("stored", flat=True),
        *(
            name
            for rows in (Run, Snapshot, Vectors)
            for name in rows.objects.values_list("folder", flat=True)
        ),
    }


def _last_written(name: str) -> datetime:
    return max(map(default_storage.get_modified_time, [*storage.stored_under(name)] or [name]))


def _abort_broken_uploads(before: datetime) -> None:
    """S3 keeps the parts of a large file whose upload never ended, and lists them apart."""
    if bucket := getattr(default_storage, "bucket", None):
        prefix = f"{getattr(default_storage, 'location', '')}/".lstrip("/")
        for upload in bucket.multipart_uploads.filter(Prefix=prefix):
            if upload.initiated < before and upload.object_key.removeprefix(prefix).startswith(_FOLDERS):
                upload.abort()


def _owns_storage() -> bool:
    """To a process with a mistaken DATABASE_URL, every model would look like a leftover."""
    if default_storage.exists(OWNER_FILE):
        with default_storage.open(OWNER_FILE) as file:
            is_ours = file.read() == _stamp()
    else:
        stored = _stored()
        if not (stored or Project.objects.exists()):
            return False  # a backup may still be restored here
        if is_ours := not stored or bool(stored & _named()):
            claim_storage()
    if not is_ours:
        logger.warning("The stored files seem to be another database's, so no leftovers are removed.")
    return is_ours


def claim_storage() -> None:
    default_storage.delete(OWNER_FILE)
    default_storage.save(OWNER_FILE, ContentFile(_stamp()))


def _stamp() -> bytes:
    made = MigrationRecorder(connection).migration_qs.aggregate(first=Min("applied"))["first"]
    return f"These files belong to the database that was set up at {made.isoformat()}.\n".encode()
