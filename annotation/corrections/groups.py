"""The rules that hold wherever items change their split."""

from collections.abc import Collection

from annotation.projects.models import Item, Project
from annotation.quality.models import UNSEEN_SOURCES


def held_to_train(project: Project, groups: Collection[str]) -> set[str]:
    """Those of a batch of group digests in which an item has a label that no person has checked."""
    items = Item.stored.filter(project=project, group_digest__in=groups, decision__source__in=UNSEEN_SOURCES)
    return set(items.values_list("group_digest", flat=True))
