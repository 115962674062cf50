from annotation.celery import app
from annotation.datasets.uploads import IMPORT_TASK, import_uploads
from annotation.jobs.attempts import perform_queued


@app.task(name=IMPORT_TASK)
def import_job(job_id: int) -> None:
    perform_queued(job_id, import_uploads)
