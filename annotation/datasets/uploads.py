"""Imports that arrive through the browser and are done by a worker."""

from collections.abc import Iterable
from dataclasses import asdict

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from annotation.datasets.formats import plan_reading
from annotation.datasets.importing import import_files
from annotation.domain import Json
from annotation.domain.files import Source
from annotation.domain.problems import Problem
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.models import DEFAULT, Job
from annotation.jobs.queueing import enqueue
from annotation.projects.models import Project

IMPORT_TASK = "import"


def queue_import(project: Project, uploads: Iterable[UploadedFile], split: str | None) -> Job:
    files = [
        {"name": upload.name, "stored": default_storage.save(storage.new_name("uploads"), upload)}
        for upload in uploads
    ]
    return enqueue(project, IMPORT_TASK, DEFAULT, {"files": files, "split": split})


def import_uploads(job: Job, progress: Progress) -> Json:
    files = job.payload["files"]
    try:
        with storage.scratch() as folder:
            sources = [
                Source(storage.fetch(file["stored"], folder / str(number)), file["name"])
                for number, file in enumerate(files)
            ]
            report = import_files(job.project, plan_reading(sources), progress, job.payload["split"])
    except Problem:
        _discard(files)
        raise
    _discard(files)  # not in a `finally`: a job that goes back in the queue needs its files
    return asdict(report)


def _discard(files: list[Json]) -> None:
    for file in files:
        default_storage.delete(file["stored"])
