"""Starting a judge's work, and deleting a judge."""

from django.core.files import File
from django.db import transaction

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.core.problems import Problem
from annotation.db import bulk
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.jobs.models import Job
from annotation.projects.models import Project
from annotation.training.runs import find_run
from ranking.judges import storing
from ranking.judges.from_file import FILE_TASK
from ranking.judges.from_run import RUN_TASK, judge_of
from ranking.judges.llm.endpoints import find_endpoint
from ranking.judges.llm.judging import LLM_TASK
from ranking.judges.llm.planning import judge_at
from ranking.judges.models import Judge
from ranking.judges.orders import Order, judging_jobs, require_idle

_TASKS = {task.name: task for task in (FILE_TASK, RUN_TASK, LLM_TASK)}


def require_ranking(project: Project) -> None:
    if project.kind_name != "ranking":
        raise Problem("Judges grade replies, so only a ranking project can have them.")


def start(
    project: Project,
    user: User | None,
    name: str,
    file: File | None = None,
    run: int | None = None,
    llm: str = "",
    replace: bool = False,
    retry: bool = False,
    foreground: bool = False,
) -> Job:
    """From one of `file`, `run` and `llm`. A known name gains judgments, unless it is to be replaced."""
    files = [storage.receive(file)] if file else []
    order: Order = {
        "name": name,
        "files": files,
        "run": run,
        "replace": replace,
        "user": user.pk if user else None,
    }
    with transaction.atomic():
        project.lock()
        require_idle(project, name)
        if file:
            return FILE_TASK.start(project, order, foreground=foreground)
        if llm:
            _appoint_llm(project, user, name, llm, replace, retry)
            return LLM_TASK.start(project, order, foreground=foreground)
        wanted = judge_of(find_run(project, run), name)
        if not replace:
            storing.continued(wanted)
        return RUN_TASK.start(project, order, foreground=foreground)


def _appoint_llm(
    project: Project, user: User | None, name: str, llm: str, replace: bool, retry: bool
) -> None:
    """Not in the job, whose second attempt would then delete what the first has paid for."""
    endpoint = find_endpoint(llm)
    judge = storing.appoint(judge_at(project, name, endpoint), replace, user)
    if retry:
        bulk.delete(judge.judgments.filter(grade=""))
    log_action(user, Action.SEND_TO_JUDGE, project, f"{name}: {judge.maker}, {endpoint.host}")


def perform(job: Job, progress: Progress) -> None:
    """Do a job that was started in the foreground."""
    try:
        _TASKS[job.task].perform(job, progress)
    except Problem:
        if job.task != LLM_TASK.name:
            job.delete()  # the command tells the cause, and nothing has changed
        raise


@transaction.atomic
def delete(judge: Judge, user: User | None) -> None:
    project = judge.project
    project.lock()
    require_idle(project, judge.name)
    if project.judges.filter(pk=judge.pk).exists():
        own = [job.pk for job in judging_jobs(project) if job.payload["name"] == judge.name]
        project.jobs.filter(pk__in=own).delete()
        storing.remove(judge, user)
