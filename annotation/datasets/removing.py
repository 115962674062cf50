"""Taking out all that an import brought, once it is hidden. A pass may be repeated."""

from functools import partial

from annotation.changes.operations import Pass, weighed
from annotation.datasets import additions
from annotation.db import bulk
from annotation.projects.models import Import, Item, Project, Stage
from annotation.work import copies
from annotation.work.models import Answer, Assignment, SeatState


def removal(project: Project, origin: Import) -> list[Pass]:
    def take_back(pks: list[int]) -> int:
        additions.take_back(project, list(origin.additions.filter(item__in=pks).order_by("item")))
        return len(pks)

    def delete_members(pks: list[int]) -> None:
        project.members.filter(pk__in=pks, assignments=None).delete()

    def forget_labels() -> list[int]:
        if names := project.kind.names:
            names.forget_labels(project, origin.labels)  # it reads for long, and locks by itself
        return [origin.pk]

    def end(_: list[int]) -> None:
        origin.stage = Stage.UNDONE
        origin.save(update_fields=["stage"])

    return [
        Pass(origin.additions.values_list("item", flat=True).all, take_back),
        Pass(lambda: weighed(Item.stored.filter(origin=origin)), partial(_delete_items, project)),
        Pass(lambda: origin.annotators, delete_members),
        Pass(forget_labels, end),
    ]


def _delete_items(project: Project, pks: list[int]) -> int:
    bulk.delete(Answer.objects.filter(assignment__item__in=pks))
    bulk.delete(Assignment.objects.filter(item__in=pks, state__in=[SeatState.SUBMITTED, SeatState.REJECTED]))
    copies.delete_items(project, pks)
    return len(pks)
