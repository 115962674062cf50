"""Bringing the stored scores up to date with the answers."""

from django.db import transaction
from django.db.models import F

from annotation.domain.batches import BATCH
from annotation.jobs.broker import send_after_commit
from annotation.jobs.models import DEFAULT
from annotation.projects.models import Item, Project
from annotation.quality.judging import Judged, judge
from annotation.quality.models import Score
from annotation.work.marks import SCORE_TASK, unscored_items


def score(project: Project) -> None:
    """Work once through the items that are marked. What changes meanwhile is marked again."""
    last = 0
    while items := list(unscored_items().filter(project=project, pk__gt=last).order_by("pk")[:BATCH]):
        # Read after the items' versions, so that newer rules always come with a newer version.
        project.refresh_from_db(fields=["rule_values"])
        _save(project, judge(project, items))
        last = items[-1].pk


@transaction.atomic
def _save(project: Project, judged: list[Judged]) -> None:
    """Merging happened outside the lock, so keep only the verdicts whose items stood still."""
    project.lock()
    versions = dict(
        Item.objects.filter(pk__in=[each.item.pk for each in judged]).values_list("pk", "version")
    )
    scores = [
        Score(
            item=item,
            status=verdict.status,
            label=verdict.label,
            tallies=verdict.tallies,
            answers=len(judgments.answers),
        )
        for item, judgments, verdict in judged
        if versions.get(item.pk) == item.version
    ]
    Score.objects.bulk_create(
        scores,
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["status", "label", "tallies", "answers"],
    )
    Item.objects.filter(pk__in=[score.item_id for score in scores]).update(scored_version=F("version"))


def resend_lost_requests() -> None:
    """Wake the scorer wherever work is marked, in case a message was lost or a scorer died."""
    waiting = Project.objects.filter(scoring_requested=True).values_list("pk", flat=True)
    marked = unscored_items().values_list("project", flat=True).distinct()
    for project_id in {*waiting, *marked}:
        send_after_commit(SCORE_TASK, DEFAULT, project_id)
