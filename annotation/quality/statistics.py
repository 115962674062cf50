"""Agreement and conduct. A worker or a command computes them; a page only shows the newest result."""

from collections import Counter, defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.domain import Json
from annotation.domain.survey import Survey
from annotation.jobs.attempts import Progress
from annotation.jobs.models import DEFAULT, Job, State
from annotation.jobs.queueing import enqueue
from annotation.projects.models import Project
from annotation.quality.judging import annotator_names, judge_all
from annotation.work.models import Answer, Seat

STATISTICS_TASK = "statistics"
FRESH_FOR = timedelta(minutes=1)


def compute(project: Project, progress: Progress) -> Json:
    kind, survey, total = project.kind, Survey(), project.items.count()
    for _, judgments, _ in judge_all(project, project.items.all()):
        survey.add(list(judgments.answers), kind.consensus.observe(judgments))
        progress.report(fraction=min(1, survey.items / max(1, total)))
    timed = Answer.objects.filter(assignment__project=project, assignment__state=Seat.SUBMITTED)
    times = list(timed.exclude(seconds=None).order_by().values_list("assignment__member", "seconds"))
    skippers = list(project.assignments.filter(state=Seat.SKIPPED).values_list("member", flat=True))
    names = annotator_names(project)
    seconds: dict[str, list[float]] = defaultdict(list)
    for member_id, taken in times:
        seconds[names[member_id]].append(taken or 0)
    return survey.figures(list(kind.scale), Counter(names[member_id] for member_id in skippers), seconds)


@transaction.atomic
def request_statistics(project: Project, is_outdated: bool = False) -> None:
    """Have a worker compute them, unless one is about to, or is at it or has just done so."""
    project.lock()
    jobs = project.jobs.filter(task=STATISTICS_TASK)
    recent = Q(state=State.RUNNING) | Q(finished_at__gt=timezone.now() - FRESH_FOR)
    if jobs.filter(state=State.QUEUED).exists() or (not is_outdated and jobs.filter(recent).exists()):
        return
    newest = newest_statistics(project)
    jobs.exclude(pk=newest.pk if newest else 0).exclude(state=State.RUNNING).delete()
    enqueue(project, STATISTICS_TASK, DEFAULT)


def newest_statistics(project: Project) -> Job | None:
    return project.jobs.filter(task=STATISTICS_TASK, state=State.DONE).order_by("pk").last()
