"""The rules that hold wherever items change their split."""

from collections.abc import Collection

from annotation.projects.models import Item, Project, SourceType

UNSEEN_SOURCES = (SourceType.MODEL, SourceType.RULE)
"""Of final labels that no person has checked, which only training items may have."""


def held_to_train(project: Project, groups: Collection[str]) -> set[str]:
    """Those of a batch of group digests in which an item has such a label."""
    items = Item.stored.filter(project=project, group_digest__in=groups, decision__source__in=UNSEEN_SOURCES)
    return set(items.values_list("group_digest", flat=True))
