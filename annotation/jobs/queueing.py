"""Putting jobs in the queue, taking them out, and finding those that were lost."""

from datetime import timedelta

from django.utils import timezone

from annotation.domain import Json
from annotation.domain.problems import Problem
from annotation.jobs.broker import send_after_commit
from annotation.jobs.models import Job, State
from annotation.jobs.storage import discard_uploads
from annotation.projects.models import Project

RESEND_AFTER = timedelta(seconds=30)
DEAD_AFTER = timedelta(seconds=60)


def enqueue(project: Project, task: str, queue: str, payload: Json | None = None) -> Job:
    job = Job.objects.create(project=project, task=task, queue=queue, payload=payload or {})
    send_after_commit(task, queue, job.pk)
    return job


def create_claimed(project: Project, task: str, queue: str, payload: Json) -> Job:
    """A job for a command to do in the foreground. No worker hears of it."""
    return Job.objects.create(
        project=project,
        task=task,
        queue=queue,
        payload=payload,
        state=State.RUNNING,
        started_at=timezone.now(),
    )


def claim(job_id: int) -> Job | None:
    """The job, for the one caller who finds it still queued."""
    now = timezone.now()
    if Job.objects.filter(pk=job_id, state=State.QUEUED).update(
        state=State.RUNNING, started_at=now, touched_at=now
    ):
        return Job.objects.get(pk=job_id)
    return None


def cancel(job: Job) -> None:
    """End a queued job now; ask a running one to stop at its next heartbeat."""
    queued = Job.objects.filter(pk=job.pk, state=State.QUEUED)
    if queued.update(state=State.CANCELLED, finished_at=timezone.now()):
        discard_uploads(job)
    Job.objects.filter(pk=job.pk, state=State.RUNNING).update(cancel_requested=True)


def sweep(queue: str) -> None:
    """Fail the attempts that died, and send again the messages that an idle queue should have delivered."""
    now = timezone.now()
    jobs = Job.objects.filter(queue=queue)
    dead = jobs.filter(state=State.RUNNING, touched_at__lt=now - DEAD_AFTER)
    if dead.exists():
        error = Problem("The process that was doing this job died. Start it again.").to_json()
        dead.update(state=State.FAILED, error=error, finished_at=now)
    if not jobs.filter(state=State.RUNNING).exists():
        for job in jobs.filter(state=State.QUEUED, touched_at__lt=now - RESEND_AFTER).order_by("pk"):
            jobs.filter(pk=job.pk).update(touched_at=now)
            send_after_commit(job.task, queue, job.pk)
