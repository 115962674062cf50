"""Which run is live."""

from collections.abc import Collection
from typing import TypedDict

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Max, QuerySet

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.evaluation import pins
from annotation.inference.bundles import MODEL_FILES
from annotation.inference.models import Promotion
from annotation.projects.members import DELETED_MARK
from annotation.projects.models import Project
from annotation.training.models import Run
from annotation.training.runs import find_run

NO_RUN = 0


class BreaksPins(Problem):
    """The person must be asked."""


class PastPromotion(TypedDict):
    run: int
    is_rollback: bool
    by: str | None
    created_at: str


def current(project: Project) -> Promotion | None:
    return project.promotions.select_related("run__project").first()


def live_run(project: Project) -> Run | None:
    promotion = current(project)
    return promotion.run if promotion else None


def all_live_runs() -> QuerySet[Run]:
    newest = Promotion.objects.values("project").annotate(newest=Max("pk")).values("newest")
    live = Run.objects.filter(promotions__in=newest)
    return live.exclude(project__slug__startswith=DELETED_MARK).select_related("project")


def run_to_use(project: Project, run_id: int | None = None) -> Run:
    """The run of that number; without one the live run, else the default one."""
    return (live_run(project) if run_id is None else None) or find_run(project, run_id)


def require_model(run: Run) -> None:
    if not (run.folder and all(default_storage.exists(f"{run.folder}/model/{name}") for name in MODEL_FILES)):
        raise Problem("Run {run} has no stored model.", run=run.pk)


def promote(
    run: Run, user: User | None = None, replacing: int | None = None, despite: Collection[int] = ()
) -> Promotion:
    """`replacing` is the run that the person took to be live, or NO_RUN.

    `despite` has the pins that they let it break. The caller has tried the run on all of them.
    """
    require_model(run)
    at_risk = [each.case.pin.pk for each in pins.at_risk(pins.outcomes(run, pins.cases(run.project)))]
    with transaction.atomic():
        before = _lock(run.project, replacing)
        if before and before.run == run:
            return before
        if not set(at_risk) <= set(despite):
            raise BreaksPins(
                _("Pinned cases that run {run} breaks, or could not be tried on: {count}."),
                run=run.pk,
                count=len(at_risk),
            )
        log_action(user, Action.PROMOTE, run.project, run.title)
        return run.project.promotions.create(run=run, fallback=before, by=user)


@transaction.atomic
def roll_back(project: Project, user: User | None = None, replacing: int | None = None) -> Promotion:
    before = _lock(project, replacing)
    if not (before and before.fallback):
        raise Problem("No earlier run was live, so there is nothing to roll back to.")
    earlier = before.fallback
    require_model(earlier.run)
    log_action(user, Action.ROLL_BACK, project, earlier.run.title)
    return project.promotions.create(run=earlier.run, fallback=earlier.fallback, is_rollback=True, by=user)


def forget(run: Run) -> None:
    """Take a run that is no longer live out of the history, so that rollbacks pass over it."""
    history = run.project.promotions
    for pk in list(run.promotions.values_list("pk", flat=True)):
        history.filter(fallback=pk).update(fallback=history.get(pk=pk).fallback)
    run.promotions.all().delete()
    for promotion in history.filter(fallback__run=F("run")).order_by("pk"):  # it stood between the two
        history.filter(pk=promotion.pk).update(fallback=history.get(pk=promotion.fallback_id or 0).fallback)


def describe(promotion: Promotion) -> PastPromotion:
    return {
        "run": promotion.run_id,
        "is_rollback": promotion.is_rollback,
        "by": promotion.by.username if promotion.by else None,
        "created_at": promotion.created_at.isoformat(),
    }


def _lock(project: Project, replacing: int | None) -> Promotion | None:
    project.lock()
    promotion = current(project)
    if replacing not in (None, promotion.run_id if promotion else NO_RUN):
        raise Problem("The live model has changed in the meantime. Look again before you decide.")
    return promotion
