"""Starting a run. Its job trains a model, and then measures it."""

from contextlib import suppress
from dataclasses import asdict

from django.db import transaction

from annotation.accounts.models import User
from annotation.core.child_messages import Summary
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.evaluation import pins, thresholds
from annotation.evaluation.measuring import measure_run
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, Job
from annotation.projects.models import Project
from annotation.training.checkpoints import (
    discard_spent_checkpoints,
)
from annotation.training.models import Run
from annotation.training.predicting import predict
from annotation.training.recipes import Recipe, check
from annotation.training.runs import TrainPayload, train


def queue_run(project: Project, recipe: Recipe, user: User | None = None) -> Run:
    return _create(project, recipe, user, foreground=False)


def train_now(project: Project, recipe: Recipe, progress: Progress) -> Run:
    """Train in the foreground, through the code that the worker runs."""
    run = _create(project, recipe, None, foreground=True)
    TRAIN_TASK.perform(run.job, progress)
    run.refresh_from_db()
    return run


def _create(project: Project, recipe: Recipe, user: User | None, foreground: bool) -> Run:
    params = check(project, recipe)
    payload: TrainPayload = {
        "files": [storage.receive(recipe.corpus)] if recipe.corpus else [],
        "own_vectors": recipe.own_vectors,
    }
    with transaction.atomic():
        project.lock()  # no snapshot is deleted while a run may still take it
        return project.runs.create(
            job=TRAIN_TASK.start(project, payload, foreground=foreground),
            started_by=user,
            model=recipe.model,
            preset=recipe.preset,
            params=asdict(params),
            seed=recipe.seed,
            vectors=recipe.vectors,
            study=recipe.study,
            arm=recipe.arm,
        )


def train_and_measure(job: Job, payload: TrainPayload, progress: Progress) -> Summary:
    run = Run.objects.get(job=job)
    summary = train(job, run, payload, progress)
    progress.begin(_("Measuring"))
    measure_run(run)
    if not run.point_of_id:
        thresholds.inherit(run)
        with suppress(Problem):  # the model is whole, and they are tried again before it is promoted
            pins.try_on(run, pins.cases(run.project), lambda contents: predict(run, contents, progress))
    return summary


TRAIN_TASK = Task("train", GPU, train_and_measure, afterwards=discard_spent_checkpoints)
