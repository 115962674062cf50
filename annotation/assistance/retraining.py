"""Starting a retrain every so many new labels."""

from django.db.models import Q, QuerySet

from annotation.assistance.models import Options
from annotation.changes.models import Kept
from annotation.core.splits import DEV, TRAIN
from annotation.evaluation.experiments import queue_run
from annotation.jobs.models import UNFINISHED
from annotation.kinds.judgments import Status
from annotation.projects.models import Item, Project
from annotation.training.models import Run
from annotation.training.recipes import Recipe
from annotation.training.runs import learnt_run
from annotation.training.snapshots import MIN_TRAINING_ITEMS


def labelled_for_training(project: Project) -> QuerySet[Item]:
    return project.items.filter(split=TRAIN, score__status=Status.LABELLED)


def learnt_from(run: Run) -> int:
    """How many training items were labelled when it began."""
    snapshot = run.snapshot
    return snapshot.counts[TRAIN] + snapshot.counts[DEV] * snapshot.dev_is_held_out if snapshot else 0


def corrected_since(run: Run) -> int:
    """How many labelled training items have had their label or their text corrected since it began."""
    # A run may use an equal snapshot from before it.
    began = max(run.job.created_at, run.snapshot.created_at) if run.snapshot else run.job.created_at
    # An undo is news only if the run saw what it took back.
    is_news = Q(undoes=None) | Q(undoes__created_at__lte=began)
    changes = run.project.changes.filter(is_news, created_at__gt=began)
    kept = Kept.objects.filter(
        change__in=changes, is_undone=False, before__has_any_keys=["final", "answers", "content"]
    )
    return labelled_for_training(run.project).filter(pk__in=kept.values("item")).count()


def next_retrain_at(project: Project, options: Options) -> int:
    """The number of labelled training items that starts one."""
    learnt = learnt_from(run) if (run := learnt_run(project)) else 0
    return max(MIN_TRAINING_ITEMS, max(learnt, options.labels_at_retrain) + options.retrain_every)


def retrain_if_due(project: Project) -> None:
    options = Options.of(project)
    if not options.retrain_every or project.runs.filter(job__state__in=UNFINISHED).exists():
        return
    labelled = labelled_for_training(project).count()
    if labelled < next_retrain_at(project, options):
        return
    # Of several workers that notice together, one wins this update.
    unchanged = Options.objects.filter(project=project, labels_at_retrain=options.labels_at_retrain)
    if unchanged.update(labels_at_retrain=labelled):
        queue_run(project, _recipe(project))


def _recipe(project: Project) -> Recipe:
    if (run := learnt_run(project)) and not run.study_id:
        return Recipe(run.model, run.preset, run.params, run.seed, run.vectors)
    return Recipe(project.kind.assistance.QUICK_MODEL)
