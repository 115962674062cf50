"""The rules that hold wherever items change their split."""

from collections.abc import Collection

from annotation.core.splits import TRAIN
from annotation.projects.models import Item, Project
from annotation.quality.models import UNSEEN_SOURCES
from annotation.work.copies import has_or_shares
from annotation.work.models import ANSWERED, Assignment, SeatState


def held_to_train(project: Project, groups: Collection[str]) -> set[str]:
    """Those of a batch of group digests that may not go to dev or test."""
    return unchecked(project, groups) | prompted(project, groups)


def unchecked(project: Project, groups: Collection[str]) -> set[str]:
    """Those in which an item has a label that no person has checked."""
    items = Item.stored.filter(project=project, group_digest__in=groups, decision__source__in=UNSEEN_SOURCES)
    return set(items.values_list("group_digest", flat=True))


def prompted(project: Project, groups: Collection[str]) -> set[str]:
    """Those with an answer that began from a suggestion, of a model or of a dictionary.

    It may still be on its annotator's screen, and a rejected one may come to count again.
    """
    shown = Assignment.objects.filter(saw_suggestion=True, state__in=[SeatState.LEASED, *ANSWERED])
    items = Item.stored.filter(has_or_shares(shown), project=project, group_digest__in=groups, split=TRAIN)
    return set(items.values_list("group_digest", flat=True))
