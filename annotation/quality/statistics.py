"""Agreement and conduct. A worker or a command computes them; a page only shows the newest result."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Sum

from annotation.core.batches import batched
from annotation.jobs.attempts import Progress
from annotation.kinds.gold import Marks
from annotation.kinds.survey import ProjectFigures, Survey
from annotation.projects.models import Member, Project, Standing
from annotation.quality.reports import report_task, request_report
from annotation.quality.verdicts import annotator_names, gather_once
from annotation.work.models import Answer, SeatState, Use

RELIABILITY_FRESH_FOR = timedelta(minutes=5)


def compute(project: Project, progress: Progress) -> ProjectFigures:
    """The figures. Each member's reliability is stored too, for adaptive overlap to read."""
    kind, survey, total = project.kind, Survey(), project.items.count()
    items = project.items.only("project", "content", "split", "copy_of", "needs_answers")
    for _, judgments in gather_once(project, items):
        survey.add(judgments.answers, kind.consensus.observe(judgments), judgments.prompted)
        progress.report(fraction=min(1, survey.items / max(1, total)))
    skips, seconds, gold = _skips(project), _seconds(project), _gold(project)
    names = annotator_names(project)  # last, so that it has whoever joined meanwhile
    figures = survey.figures(
        list(kind.scale),
        {names[pk]: count for pk, count in skips.items()},
        {names[pk]: times for pk, times in seconds.items()},
        {names[pk]: marks for pk, marks in gold.items()},
    )
    people = figures["annotators"]
    _store_reliability(
        project, {pk: people[name]["reliability"] for pk, name in names.items() if name in people}
    )
    return figures


STATISTICS_TASK = report_task("statistics", compute)


def _skips(project: Project) -> dict[int, int]:
    skipped = project.assignments.filter(
        state=SeatState.SKIPPED, item__withdrawn=False, member__rejected=False
    )
    return dict(skipped.values_list("member").annotate(Count("pk")))


def _seconds(project: Project) -> dict[int, list[float]]:
    counted = Answer.objects.counted().filter(assignment__project=project, assignment__item__withdrawn=False)
    seconds: dict[int, list[float]] = defaultdict(list)
    timed = counted.exclude(seconds=None).order_by().values_list("assignment__member", "seconds")
    for member_id, taken in timed:
        seconds[member_id].append(taken or 0)
    return seconds


def _gold(project: Project) -> dict[int, Marks]:
    """Practice is for learning, so only the test and hidden gold count."""
    marked = project.assignments.filter(
        state=SeatState.CHECKED,
        gold_use__in=[Use.HIDDEN, Use.TEST],
        item__withdrawn=False,
        member__rejected=False,
    )
    sums = marked.values_list("member").annotate(Sum("right"), Sum("judged"))
    return {member_id: Marks(right, judged) for member_id, right, judged in sums}


def _store_reliability(project: Project, estimates: Mapping[int, float | None]) -> None:
    """Someone who fell short on gold is not reliable, however well they agree with the others."""
    changed = []
    for member in project.members.only("project", "standing", "reliability"):
        estimate = None if member.standing in (Standing.FAILED, Standing.PAUSED) else estimates.get(member.pk)
        stored = None if estimate is None else {"agreement": estimate}
        if stored != member.reliability:
            member.reliability = stored
            changed.append(member)
    for some in batched(changed):
        with transaction.atomic():
            project.lock()
            Member.objects.bulk_update(some, ["reliability"])


def request_statistics(project: Project) -> None:
    """So that the members' reliability is never older than a few minutes."""
    request_report(project, STATISTICS_TASK, RELIABILITY_FRESH_FOR)
