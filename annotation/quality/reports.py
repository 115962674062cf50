"""Jobs of which a page shows the newest result, and whether the project has changed since."""

import json
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple, TypedDict

from django.db.models import Count, Max, Sum
from django.utils import timezone

from annotation.core.splits import digest
from annotation.jobs.attempts import Progress, Result
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, Job, State
from annotation.projects.models import Item, Project
from annotation.work.models import SeatState

FRESH_FOR = timedelta(minutes=1)
QUICK_SECONDS = 2


class Basis(TypedDict):
    basis: str
    """A digest of what the report counts, as it stood when the job was asked for."""


def report_task(
    name: str, compute: Callable[[Project, Progress], Result], queue: str = DEFAULT
) -> Task[Basis]:
    return Task(name, queue, lambda job, payload, progress: compute(job.project, progress))


class Report(NamedTuple):
    job: Job | None
    """The newest that has a result."""
    busy: bool
    """A newer one is on its way."""
    outdated: bool
    """The project has changed since."""


def current_report(
    project: Project, task: Task[Any], question: Mapping[str, object] = {}, also: object = None
) -> Report:
    """The newest result. A worker renews it if the project has changed, or if it is old.

    Each `question` goes into the payload and has its own result. `also` is whatever else that depends on.
    """
    basis = _basis(project) if also is None else digest(json.dumps([_basis(project), also]))
    same = {"question": int(digest(json.dumps(question))[:12], 16)} if question else {}
    jobs = task.jobs(project).filter(**{f"payload__{key}": same[key] for key in same})
    payload = {**question, **same, "basis": basis}
    last = jobs.last()
    has_changed = last is not None and last.payload.get("basis") != basis
    if last and has_changed and last.state == State.QUEUED:  # it has read nothing yet
        project.jobs.filter(pk=last.pk, state=State.QUEUED).update(payload=payload)
    is_due = _is_due(last, _rest_after(last) if last and has_changed else FRESH_FOR)
    if is_due:
        task.start_unless_fresh(project, lambda: payload, lambda newest: newest != last, **same)
    done = last if last and last.state == State.DONE else jobs.filter(state=State.DONE).last()
    outdated = done is not None and done.payload.get("basis") != basis
    return Report(done, is_due or has_changed or bool(last and last.unfinished), outdated)


def request_report(project: Project, task: Task[Basis], fresh_for: timedelta = timedelta()) -> None:
    task.start_unless_fresh(
        project, lambda: {"basis": _basis(project)}, lambda last: not _is_due(last, fresh_for)
    )


def _is_due(last: Job | None, after: timedelta) -> bool:
    if last is None:
        return True
    return last.finished_at is not None and abs(timezone.now() - last.finished_at) >= after


def _rest_after(job: Job) -> timedelta:
    """While people label, an open page would otherwise keep a worker counting a large project without end."""
    seconds = job.seconds or 0
    return timedelta(seconds=seconds if seconds > QUICK_SECONDS else 0)


def _basis(project: Project) -> str:
    """A digest that changes with all that a report counts. Reading it takes no lock."""
    items = Item.objects.filter(project=project).aggregate(Count("pk"), Max("pk"), Sum("version"))
    # Neither gold nor a skip raises an item's version.
    aside = project.assignments.filter(state__in=[SeatState.CHECKED, SeatState.SKIPPED]).values_list("state")
    marks = aside.annotate(Count("pk"), Sum("right"), Sum("judged")).order_by("state")
    members = project.members.order_by("pk").values_list("pk", "name", "standing", "rejected")
    return digest(json.dumps([items, list(marks), list(members), project.gold.count()]))
