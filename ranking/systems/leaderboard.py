"""The leaderboard of a project. A small one is worked out on the spot, and a large one by a worker."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple, TypedDict

import numpy as np
from django.db.models import Count, Max
from django.utils import timezone
from django.utils.translation import gettext

from annotation.changes.reading import between_changes
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, Job
from annotation.projects.models import Project, SourceType
from annotation.quality.models import Decision
from annotation.quality.reports import Basis, current_report
from ranking.domain.leaderboard import Pair, Replies, Standing, contrasts, ranked
from ranking.domain.planning import Pilot
from ranking.judges.models import Judge
from ranking.systems import caveats, sampling
from ranking.systems.replies import read_replies
from ranking.systems.slices import Slice, slices

MOST_SYSTEMS = 50
ON_THE_SPOT = 4000
"""Items and answers together, up to which a request need not wait for a worker."""
KEPT_FOR = timedelta(days=1)


class Detail(TypedDict):
    """What the pages need of a pair."""

    pilot: Pilot | None
    widest: list[list[int]]
    """The items where `a` is furthest ahead, and those where `b` is."""


class Board(TypedDict):
    """As a job stores it."""

    systems: list[Standing]
    pairs: list[Pair]
    details: list[Detail]
    judge: str | None
    by: str | None
    slices: list[Slice]
    fields: list[str]
    scale: list[float]
    contexts: int
    dialogues: int
    people: int
    finals: int
    warnings: list[Json]
    notes: list[Json]


class Current(NamedTuple):
    figures: Board | None
    computed_at: datetime | None
    busy: bool = False
    outdated: bool = False


def compute(project: Project, progress: Progress, judge: Judge | None = None, by: str = "") -> Board:
    reading = read_replies(project, progress, judge, by)
    replies = reading.replies
    kept = _of_largest_systems(replies)
    systems = ranked(replies.where(kept))
    compared = contrasts(systems)
    pairs = [each.pair for each in compared]
    warnings, notes = list(caveats.warnings(reading, systems, pairs)), list[Problem]()
    if len(replies.names) > MOST_SYSTEMS:
        warnings.append(
            Problem("Only the {count} systems with the most replies are shown.", count=MOST_SYSTEMS)
        )
    if judge:
        finals = Decision.objects.filter(item__project=project, source=SourceType.IMPORTED)
        has_imported = sampling.has_imported_votes(project) or finals.exists()
        notes += caveats.about_judge(reading, systems, has_imported, judge.taught.exists())
    sliced: list[Slice] = []
    if any(value is not None for value in reading.values):
        sliced, further = slices(replies.where(kept), [reading.values[at] for at in np.flatnonzero(kept)])
        if further:
            notes.append(Problem("Smaller slices that are not shown: {count}.", count=further))
    elif by:
        known = ", ".join(reading.fields) or "—"
        warnings.append(
            Problem("No reply has the field “{field}”. There are: {known}.", field=by, known=known)
        )
    return {
        "systems": [each.standing() for each in systems],
        "pairs": pairs,
        "details": [
            {"pilot": each.pilot, "widest": [[reading.items[at] for at in side] for side in each.widest]}
            for each in compared
        ],
        "judge": judge.name if judge else None,
        "by": by or None,
        "slices": sliced,
        "fields": reading.fields,
        "scale": list(replies.scale),
        "contexts": len(reading.items),
        "dialogues": replies.dialogues,
        "people": len(set().union(*reading.voters)),
        "finals": reading.counts["final"],
        "warnings": [each.to_json() for each in warnings],
        "notes": [each.to_json() for each in notes],
    }


def _of_largest_systems(replies: Replies) -> np.ndarray:
    """A column that names each reply, and not its system, would otherwise make millions of pairs."""
    return np.isin(replies.system, np.argsort(-np.bincount(replies.system), kind="stable")[:MOST_SYSTEMS])


def settled(project: Project, progress: Progress, judge: Judge | None = None, by: str = "") -> Board:
    """As the project stands at one moment, after any large change that is under way."""
    with between_changes(project, progress):
        return compute(project, progress, judge, by)


class Question(Basis):
    judge: int | None
    by: str


def _work(job: Job, payload: Question, progress: Progress) -> Board:
    LEADERBOARD_TASK.jobs(job.project).filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()
    judge = job.project.judges.filter(pk=payload["judge"]).first() if payload["judge"] else None
    return settled(job.project, progress, judge, payload["by"])


LEADERBOARD_TASK: Task[Question] = Task("leaderboard", DEFAULT, _work)


def current(project: Project, judge: Judge | None = None, by: str = "") -> Current:
    items, answers = project.items.all(), project.assignments.counted()
    if sum(rows[: ON_THE_SPOT + 1].count() for rows in (items, answers)) <= ON_THE_SPOT:
        return Current(compute(project, Progress(), judge, by), timezone.now())
    judgments = judge and judge.judgments.aggregate(Count("pk"), Max("pk"))
    question = {"judge": judge and judge.pk, "by": by}
    job, busy, outdated = current_report(
        project, LEADERBOARD_TASK, question, [judgments, project.rule_values]
    )
    return Current(job.result if job else None, job.finished_at if job else None, busy, outdated)


def sentences(stored: Iterable[Json]) -> list[str]:
    return [Problem.from_json(each).render(gettext) for each in stored]


def check_kind(project: Project) -> None:
    if project.kind_name != "ranking":
        raise Problem("Only a ranking project compares systems.")


def public(board: Board) -> Json:
    """For the API and the command."""
    shown = {name: value for name, value in board.items() if name != "details"}
    return shown | {"warnings": sentences(board["warnings"]), "notes": sentences(board["notes"])}
