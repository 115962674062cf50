from annotation.assistance.doubts import DOUBTS_TASK, find_doubts
from annotation.assistance.effect import EFFECT_TASK, measure_effect
from annotation.assistance.refreshing import refresh
from annotation.assistance.watching import REFRESH_TASK
from annotation.celery import app
from annotation.jobs.attempts import perform_queued


@app.task(name=REFRESH_TASK)
def refresh_job(job_id: int) -> None:
    perform_queued(job_id, refresh)


@app.task(name=EFFECT_TASK)
def effect_job(job_id: int) -> None:
    perform_queued(job_id, lambda job, progress: measure_effect(job.project, progress))


@app.task(name=DOUBTS_TASK)
def doubts_job(job_id: int) -> None:
    perform_queued(job_id, find_doubts)
