"""Imports that arrive through the browser and are done by a worker."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any, Required, TypedDict

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotation.accounts.models import User
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.datasets.formats import Plan, plan_reading
from annotation.datasets.importing import import_files
from annotation.datasets.models import Upload
from annotation.files.formats import ReadOptions
from annotation.files.headers import HEADER_ROW, NO_HEADER
from annotation.files.questions import Unanswered
from annotation.files.sources import Source
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, Job
from annotation.jobs.queueing import attempt_of
from annotation.jobs.storage import StoredFile
from annotation.projects.models import Project

KEPT_FOR = timedelta(days=1)


class Importing(TypedDict, total=False):
    """The files of an import, with the choices that were made in their preview."""

    files: Required[list[StoredFile]]
    format: str
    split: str
    has_header: bool
    columns: dict[str, str]
    told: dict[str, list[str]]
    overlap: int | None
    update: bool
    by: int


def receive(project: Project, uploads: Iterable[UploadedFile]) -> Upload:
    """A corrected file that comes under the name of a refused one starts from that one's choices."""
    files = list(map(storage.receive, uploads))
    namesakes = (each for each in project.uploads.order_by("-pk") if _names(each.files) == _names(files))
    choices: Json = next((each.choices for each in namesakes), {})
    return project.uploads.create(files=files, choices=choices | {"asked": {}})


def _names(files: list[StoredFile]) -> list[str]:
    return [file["name"] for file in files]


def sources_of(upload: Upload) -> AbstractContextManager[list[Source]]:
    return storage.as_sources(upload.files)


def discard(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk).delete()[0]:  # else a job has its files now
        for file in upload.files:
            default_storage.delete(file["stored"])


def discard_old_uploads() -> None:
    for upload in Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        discard(upload)


@transaction.atomic
def queue_import(upload: Upload, choices: Json, task: Task[Any] | None = None, queue: str = "") -> Job:
    """The job takes the files over. `choices` are those of `plan_chosen`, and `overlap`."""
    if not Upload.objects.filter(pk=upload.pk).delete()[0]:
        raise Problem("This upload is already being imported.")
    importer: Task[Any] = task or IMPORT_TASK
    return importer.start(upload.project, {"files": upload.files, **choices}, queue=queue)


def told_in(choices: Mapping[str, Any]) -> dict[str, list[str]]:
    no_header = {} if choices.get("has_header", True) else {HEADER_ROW.name: [NO_HEADER]}
    return no_header | choices.get("told", {})


def plan_chosen(
    project: Project, sources: list[Source], choices: Mapping[str, Any], most_rows: int | None = None
) -> Plan:
    options = ReadOptions(
        split=choices.get("split") or None,
        columns=choices.get("columns", {}),
        most_rows=most_rows,
        told=told_in(choices),
        update=bool(choices.get("update")),
    )
    return plan_reading(sources, choices.get("format") or None, project.kind, options)


@contextmanager
def taken_over(job: Job) -> Iterator[list[Source]]:
    """The job's files. If they are refused, all but the pool wait in the preview again."""
    with storage.as_sources(job.payload["files"]) as sources:
        try:
            yield sources
        except Problem as problem:
            choices = job.payload | ({"asked": problem.asked} if isinstance(problem, Unanswered) else {})
            files, count = choices.pop("files"), len(sources) - choices.pop("pool", 0)
            if attempt_of(job).exists():  # else another attempt has them
                job.project.uploads.create(files=files[:count], choices=choices)
                job.payload["files"] = files[count:]  # what the end of the attempt discards
            raise


def import_uploads(job: Job, payload: Importing, progress: Progress) -> Json:
    with taken_over(job) as sources:
        plan = plan_chosen(job.project, sources, payload)
        by = User.objects.filter(pk=payload.get("by", 0)).first()
        return asdict(import_files(job.project, plan, progress, payload.get("overlap"), by))


IMPORT_TASK = Task("import", DEFAULT, import_uploads)
