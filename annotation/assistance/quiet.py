"""Quiet retrains: a throwaway model keeps the order in step with the labels, until a person trains again.

It is no run, so nothing that looks for a project's model can find it.
"""

from datetime import timedelta
from typing import TypedDict

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.assistance.confidences import store_confidences
from annotation.assistance.models import Options
from annotation.assistance.ordering import SHORTLIST, Pool, order_queue, waiting
from annotation.assistance.refreshing import REFRESH_TASK, Refreshed
from annotation.assistance.retraining import labelled_for_training, learnt_from
from annotation.assistance.suggesting import has_lost_suggestions, labels_to_suggest, store_suggestions
from annotation.assistance.throwaway import labelled_rows, predict_unseen
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.jobs.attempts import Progress
from annotation.jobs.declaring import Task
from annotation.jobs.models import GPU, UNFINISHED, Job, State
from annotation.projects.models import Project
from annotation.training.runs import default_run, learnt_run
from annotation.training.snapshots import require_enough
from annotation.training.unlabelled import unlabelled_rows

STEP, GROWTH = 50, 0.2
"""A retrain needs both so many new labels, and this share of the earlier ones."""
REST = timedelta(seconds=30)
"""After any job that ordered the items. After a retrain, twice as long as it took if that is more."""


class Basis(TypedDict):
    labels: int
    refresh: int
    """The job whose order it replaces."""
    suggest: str | bool
    """As in a refresh, but False where the project has a run."""


def retrain(job: Job, basis: Basis, progress: Progress) -> Refreshed:
    project, kind = job.project, job.project.kind
    progress.begin(_("Freezing the data"))
    some = labelled_for_training(project).order_by("text_digest").values("pk")[:SHORTLIST]
    known = labelled_rows(project, project.items.filter(pk__in=some), progress)
    require_enough(len(known))
    pool = Pool.of(project)
    unseen = [
        {**each, "id": str(pk), **kind.inference.model_input(each)} for pk, each in pool.contents.items()
    ]
    learnt = set(labelled_for_training(project).values_list("text_digest", flat=True))
    unlabelled = unlabelled_rows(project, learnt)
    said = predict_unseen(project, known, unseen, kind.frozen_labels(project), progress, unlabelled)
    predictions = dict(zip(pool.contents, said, strict=True))
    result = Refreshed(suggested=0, ordered=order_queue(pool, predictions, progress))
    if not default_run(project):
        if basis["suggest"]:
            result["suggested"] = store_suggestions(project, None, predictions, progress)
        store_confidences(project, predictions)
    return result


QUIET_TASK = Task("quiet-retrain", GPU, retrain)


def is_on(options: Options) -> bool:
    return options.active_learning and options.quiet_retrains


def next_quiet_retrain_at(project: Project) -> int:
    """The number of labelled training items that starts one."""
    last = QUIET_TASK.latest(project)
    return _after(max(_learnt_by_run(project), last.payload["labels"] if last else 0))


def retrain_quietly_if_due(project: Project) -> None:
    """One that failed or was cancelled is not tried again until something has changed."""
    options = Options.of(project)
    if not is_on(options) or not (refresh := REFRESH_TASK.latest(project)):
        return
    last = QUIET_TASK.latest(project)
    if not _has_rested(refresh) or (last and not _has_rested(last, 2 * (last.seconds or 0))):
        return
    if _is_device_wanted():
        return
    labels = labelled_for_training(project).count()
    if labels < _after(_learnt_by_run(project)) or not waiting(project, TRAIN).exists():
        return
    suggest = not default_run(project) and labels_to_suggest(project, options)
    basis = Basis(labels=labels, refresh=refresh.pk, suggest=suggest)

    def is_fresh(last: Job) -> bool:
        fewer, more = sorted([labels, last.payload["labels"]])  # an undo takes labels away
        is_like = more < _after(fewer) and last.payload | {"labels": labels} == basis
        return is_like and not has_lost_suggestions(last)

    QUIET_TASK.start_unless_fresh(project, lambda: basis, is_fresh)


def make_way() -> None:
    """Stop them when someone waits for the device."""
    if _is_device_wanted():
        stop(Job.objects.all())


def stop(among: QuerySet[Job]) -> None:
    """A job ends when its row is gone, and the retrain is then due as if it had never begun."""
    if pks := list(among.filter(task=QUIET_TASK, state__in=UNFINISHED).values_list("pk", flat=True)):
        Job.objects.filter(pk__in=pks).delete()


def _is_device_wanted() -> bool:
    asked = Job.objects.filter(queue=GPU, state__in=UNFINISHED).exclude(task__in=(QUIET_TASK, REFRESH_TASK))
    return asked.filter(Q(state=State.QUEUED) | Q(foreground=True)).exists()


def _after(labels: int) -> int:
    return labels + max(STEP, round(GROWTH * labels))


def _learnt_by_run(project: Project) -> int:
    return learnt_from(run) if (run := learnt_run(project)) else 0


def _has_rested(job: Job, seconds: float = 0) -> bool:
    rest = max(REST, timedelta(seconds=seconds))
    return job.finished_at is not None and abs(timezone.now() - job.finished_at) >= rest
