"""What the jobs that judge have in common."""

from typing import TypedDict

from django.db.models import Q, QuerySet

from annotation.accounts.models import User
from annotation.core.problems import Problem
from annotation.jobs import queueing
from annotation.jobs.models import Job, State
from annotation.jobs.storage import StoredFile
from annotation.projects.models import Project
from ranking.judges.models import Judge
from ranking.judges.reading import Coverage, coverage


class Order(TypedDict):
    """The payload of a job that judges."""

    name: str
    files: list[StoredFile]
    run: int | None
    replace: bool
    user: int | None


class Outcome(Coverage):
    judge: int
    name: str


def orderer(order: Order) -> User | None:
    return User.objects.filter(pk=order["user"] or 0).first()


def outcome(judge: Judge) -> Outcome:
    return {"judge": judge.pk, "name": judge.name, **coverage(judge)}


def judging_jobs(project: Project) -> QuerySet[Job]:
    """Oldest first."""
    return project.jobs.filter(task__startswith="judge-").order_by("pk")


def under_way(project: Project) -> QuerySet[Job]:
    """Not a command's whose process was killed: with no worker about, it would count as running for ever."""
    alive = Q(state=State.RUNNING, foreground=False) | Q(pk__in=queueing.at_work())
    return judging_jobs(project).filter(Q(state=State.QUEUED) | alive)


def job_for(project: Project, name: str) -> Job | None:
    """The one that is under way."""
    return next((job for job in under_way(project) if job.payload["name"] == name), None)


def require_idle(project: Project, name: str) -> None:
    if job_for(project, name):
        raise Problem("The judge “{name}” is still at work. Wait for it, or cancel its job.", name=name)
