"""Storing a model's predictions as the answers that annotators start from."""

import json
from collections.abc import Mapping, Sequence

from django.db import transaction

from annotation.assistance.models import Options
from annotation.changes.pace import give_way
from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import digest
from annotation.jobs.attempts import Progress
from annotation.jobs.models import Job
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Prediction
from annotation.projects.models import Item, Project, SourceType
from annotation.training.models import Run
from annotation.training.runs import finished_runs
from annotation.work.models import Suggestion


def labels_to_suggest(project: Project, options: Options) -> str | bool:
    """A digest of the label set, or False where there are to be no suggestions."""
    kind = project.kind
    return bool(options.suggest and kind.suggestions) and digest(json.dumps(kind.label_set(project)))


def store_suggestions(
    project: Project, run: Run | None, predictions: Mapping[int, Prediction], progress: Progress
) -> int:
    """By item, in place of all of an earlier model's. With no run they are a quiet retrain's."""
    progress.begin(_("Saving the suggestions"))
    of_models = Suggestion.objects.filter(item__project=project, source=SourceType.MODEL)
    stale, stored = set(of_models.values_list("item", flat=True)) - predictions.keys(), 0
    for batch in batched(predictions.items()):
        stored += _store(project, run, batch)
        progress.report()
        give_way()
    for pks in batched(stale):
        of_models.filter(item__in=pks).delete()
    return stored


@transaction.atomic
def _store(project: Project, run: Run | None, predictions: Sequence[tuple[int, Prediction]]) -> int:
    """The switch, the runs and the labels are read under the lock, since any may have changed meanwhile."""
    project.lock()
    kind, runs = project.kind, finished_runs(project)
    is_wanted = runs.filter(pk=run.pk).exists() if run else not runs.exists()
    items = Item.stored.filter(pk__in=[pk for pk, prediction in predictions])
    if not (kind.suggestions and Options.of(project).suggest and is_wanted and (sample := items.first())):
        return 0
    layout = kind.lay_out(Judgments(sample.content), sample.overlap, project.rules)
    rename, screen = kind.current_names(project), kind.present(project, sample.content, layout)
    source = {"run_number": run.pk} if run else {"source_name": kind.assistance.QUICK_MODEL}
    present = set(items.values_list("pk", flat=True))
    rows = [
        Suggestion(item_id=pk, value=value, **source)
        for pk, prediction in predictions
        if pk in present and (value := kind.suggestions.suggest(rename(prediction), screen))
    ]
    Suggestion.objects.filter(item__in=present).delete()
    return len(Suggestion.objects.bulk_create(rows))


def has_lost_suggestions(job: Job) -> bool:
    """Whether some of the job's suggestions are gone, as when a label is edited."""
    made = job.result["suggested"] if job.result else 0
    return made > 0 and Suggestion.objects.filter(item__project=job.project_id).count() < made
