"""The training items that are best labelled next, for those who label outside the queue."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypedDict

from django.db.models import Min

from annotation.assistance.ordering import Pool
from annotation.assistance.quiet import QUIET_TASK
from annotation.assistance.refreshing import REFRESH_TASK, basis_of, predict_items
from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, Job, State
from annotation.projects.models import Project
from annotation.quality.reports import Report, current_report
from annotation.quality.scoring import score
from annotation.training.runs import learnt_run
from annotation.work.models import SeatState


class Chosen(TypedDict):
    id: str
    item: int


def choose_next(project: Project, count: int, progress: Progress) -> list[int]:
    """The items' numbers, the best first. It reserves nothing."""
    score(project)
    return list(islice(_best_first(project, progress), count))


def with_ids(project: Project, pks: Iterable[int]) -> Iterator[Chosen]:
    """Read only now, since an id may have been masked or its item withdrawn since the choice."""
    for batch in batched(pks):
        found = project.items.defer("content", "search_text", "unmasked").in_bulk(batch)
        yield from (Chosen(id=found[pk].envelope["id"], item=pk) for pk in batch if pk in found)


def _best_first(project: Project, progress: Progress) -> Iterator[int]:
    pool = Pool.of(project)
    if _queue_follows_a_quiet_retrain(project):
        seats = project.assignments.filter(state=SeatState.OPEN).values_list("item")
        places = dict(seats.annotate(Min("priority")).order_by())
        return iter(sorted([*pool.contents, *pool.rest], key=lambda pk: places.get(pk, 0)))
    predictions = predict_items(run, pool.contents, progress) if (run := learnt_run(project)) else {}
    progress.begin(_("Ordering the items"))
    return pool.best_first(predictions)


def _queue_follows_a_quiet_retrain(project: Project) -> bool:
    """Then that was the newest model, and the queue's order is all that is left of it."""
    quiet, refresh = QUIET_TASK.latest(project), REFRESH_TASK.latest(project)
    if not (quiet and refresh and quiet.state == State.DONE):
        return False
    return quiet.payload["refresh"] == refresh.pk and refresh.payload == basis_of(project)


class Asked(TypedDict):
    count: int


def _choose(job: Job, asked: Asked, progress: Progress) -> dict[str, list[int]]:
    return {"items": choose_next(job.project, asked["count"], progress)}


NEXT_TASK = Task("next", GPU, _choose)


def current_choice(project: Project, count: int) -> Report:
    """For a request, which must not wait for a model."""
    models = [run and run.pk for run in (learnt_run(project), QUIET_TASK.latest_done(project))]
    return current_report(project, NEXT_TASK, Asked(count=count), also=models)
