"""Bringing the stored scores up to date with the answers."""

from collections.abc import Mapping
from itertools import chain
from typing import TypedDict

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.core import Json
from annotation.db import locks
from annotation.db.bulk import insert
from annotation.jobs.broker import send_after_commit
from annotation.jobs.models import DEFAULT
from annotation.kinds.judgments import Judgments, Verdict
from annotation.kinds.records import Label
from annotation.projects.models import Item, Project, silent_imports
from annotation.quality.batching import item_batches
from annotation.quality.facets import facet_columns
from annotation.quality.models import Score
from annotation.quality.verdicts import Merged, verdicts_of
from annotation.work.marks import SCORE_TASK, unscored_items

TIDY_TASK = "tidy-imports"


class ScoreRow(TypedDict):
    """The columns of a `Score`, less its facets."""

    item_id: int
    status: str
    label: Label
    tallies: Mapping[str, int]
    answers: int


def score(project: Project, among: QuerySet[Item] | None = None) -> None:
    """Work once through the items that are marked. What changes meanwhile is marked again."""
    marked = unscored_items().filter(project=project)
    if among is not None:
        marked = marked.filter(pk__in=among)
    # The holders come first, since saving one marks its copies.
    for items in chain(*map(item_batches, [marked.filter(copy_of=None), marked.exclude(copy_of=None)])):
        # Read after the items' versions, so that newer rules always come with a newer version.
        project.refresh_from_db(fields=["rule_values"])
        _save(project, verdicts_of(project, items))


@transaction.atomic
def _save(project: Project, judged: list[Merged]) -> None:
    """Merging happened outside the lock, so keep only the verdicts whose items stood still."""
    item_ids = [each.item.pk for each in judged]
    repeated = [item.pk for item, *_ in judged if item.occurrences > 1]
    copies = Item.stored.filter(copy_of__in=repeated)
    has_copies = copies.exists()
    locks.lock(project.pk, shared=not has_copies, items=item_ids)
    if has_copies:
        copies.update(version=F("version") + 1, changed_at=timezone.now())
    versions = dict(Item.objects.filter(pk__in=item_ids).values_list("pk", "version"))
    rules = project.rules
    scores: list[Json] = [
        {**score_row(item.pk, judgments, verdict), **facet_columns(project.kind, judgments, verdict, rules)}
        for item, judgments, verdict in judged
        if versions.get(item.pk) == item.version
    ]
    insert(Score, scores, replace=True)
    unscored_items().filter(pk__in=[score["item_id"] for score in scores]).update(scored_version=F("version"))


def score_row(item_id: int, judgments: Judgments, verdict: Verdict) -> ScoreRow:
    return {
        "item_id": item_id,
        "status": verdict.status.value,
        "label": verdict.label,
        "tallies": verdict.tallies,
        "answers": len(judgments.answers),
    }


def resend_lost_requests() -> None:
    """Wake a worker wherever work is left, in case a message was lost, or a scorer or an import died."""
    waiting = Project.objects.filter(scoring_requested=True).values_list("pk", flat=True)
    marked = unscored_items().values_list("project", flat=True).distinct()
    for project_id in {*waiting, *marked}:
        send_after_commit(SCORE_TASK, DEFAULT, project_id)
    for project_id in set(silent_imports().values_list("project", flat=True)):
        send_after_commit(TIDY_TASK, DEFAULT, project_id)
