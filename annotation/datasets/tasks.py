from annotation.celery import app
from annotation.datasets.downloads import EXPORT_TASK, store_export
from annotation.datasets.finishing import tidy
from annotation.datasets.undoing import UNDO_TASK, undo_queued
from annotation.datasets.uploads import IMPORT_TASK, import_uploads
from annotation.jobs.attempts import Progress, perform_queued
from annotation.projects.models import Project
from annotation.quality.scoring import TIDY_TASK


@app.task(name=IMPORT_TASK)
def import_job(job_id: int) -> None:
    perform_queued(job_id, import_uploads)


@app.task(name=UNDO_TASK)
def undo_job(job_id: int) -> None:
    perform_queued(job_id, undo_queued)


@app.task(name=EXPORT_TASK)
def export_job(job_id: int) -> None:
    perform_queued(job_id, store_export)


@app.task(name=TIDY_TASK)
def tidy_imports(project_id: int) -> None:
    for project in Project.objects.filter(pk=project_id):
        tidy(project, Progress())
