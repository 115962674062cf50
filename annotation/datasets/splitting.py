"""Which split an item gets when its record names none."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from annotation.domain.batches import batched
from annotation.domain.splits import deal
from annotation.projects.models import Item, Project


class Dealer:
    """A group stays in the split where it was first seen, whatever the shares have become since."""

    def __init__(self, project: Project, coming: Iterable[tuple[str, str | None]]) -> None:
        """`coming` has the (group digest, named split) of each record that is about to be stored."""
        self.project = project
        self.seen: dict[str, str] = {}
        stored = Item.objects.filter(project=project).order_by("pk").values_list("group_digest", "split")
        for group, split in [*stored, *coming]:
            if split:
                self.seen.setdefault(group, split)

    def split_of(self, group: str) -> str:
        return self.seen.get(group) or deal(group, self.project.dev_share, self.project.test_share)


@transaction.atomic
def deal_again(project: Project) -> None:
    """Give the current shares to the items that were split by hash. Only safe before any model saw them."""
    project.lock()
    named = dict(
        project.items.filter(split_is_named=True).order_by("-pk").values_list("group_digest", "split")
    )
    moves = defaultdict(list)
    for pk, group in project.items.filter(split_is_named=False).values_list("pk", "group_digest"):
        moves[named.get(group) or deal(group, project.dev_share, project.test_share)].append(pk)
    for split, ids in moves.items():
        for batch in batched(ids):
            Item.objects.filter(pk__in=batch).update(split=split)
