from annotation.celery import app
from annotation.jobs.attempts import perform_queued
from annotation.training.checkpoints import discard_spent_checkpoints
from annotation.training.examples import PREDICT_TRAIN_TASK, predict_train
from annotation.training.method import METHOD_TASK, count_labelling
from annotation.training.outside import OUTSIDE_TASK, take_in
from annotation.training.runs import TRAIN_TASK, train
from annotation.training.vectors import VECTORS_TASK, make_vectors


@app.task(name=TRAIN_TASK)
def train_job(job_id: int) -> None:
    try:
        perform_queued(job_id, train)
    finally:
        discard_spent_checkpoints()


@app.task(name=VECTORS_TASK)
def vectors_job(job_id: int) -> None:
    perform_queued(job_id, make_vectors)


@app.task(name=PREDICT_TRAIN_TASK)
def predict_train_job(job_id: int) -> None:
    perform_queued(job_id, predict_train)


@app.task(name=OUTSIDE_TASK)
def outside_job(job_id: int) -> None:
    perform_queued(job_id, take_in)


@app.task(name=METHOD_TASK)
def method_job(job_id: int) -> None:
    perform_queued(job_id, lambda job, progress: count_labelling(job.project, progress))
