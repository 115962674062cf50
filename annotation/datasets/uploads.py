"""Imports that arrive through the browser and are done by a worker."""

from collections.abc import Iterable
from dataclasses import asdict

from django.core.files.uploadedfile import UploadedFile

from annotation.datasets.formats import plan_reading
from annotation.datasets.importing import import_files
from annotation.domain import Json
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.models import DEFAULT, Job
from annotation.jobs.queueing import enqueue
from annotation.projects.models import Project

IMPORT_TASK = "import"


def queue_import(project: Project, uploads: Iterable[UploadedFile], split: str | None) -> Job:
    return enqueue(
        project, IMPORT_TASK, DEFAULT, {"files": list(map(storage.receive, uploads)), "split": split}
    )


def import_uploads(job: Job, progress: Progress) -> Json:
    with storage.uploads_of(job) as sources:
        return asdict(import_files(job.project, plan_reading(sources), progress, job.payload["split"]))
