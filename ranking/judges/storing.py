"""Writing judges and their judgments."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.db import bulk
from annotation.projects.models import Item
from ranking.judges.models import Judge, Judgment, Taught
from ranking.judges.reading import Said

_IDENTITY = ("source", "gives_grades", "run_number", "endpoint", "model")


class Judged(NamedTuple):
    item: int
    candidate: str
    digest: str
    said: Said


def continued(wanted: Judge) -> Judge | None:
    """The stored judge of that name. One judge's figures must not mix two models."""
    stored = wanted.project.judges.filter(name=wanted.name).first()
    if stored and any(getattr(stored, name) != getattr(wanted, name) for name in _IDENTITY):
        if stored.source == wanted.source and stored.gives_grades != wanted.gives_grades:
            problem = Problem("The judge “{name}” cannot have both grades and scores.", name=wanted.name)
        else:
            problem = Problem("The judge “{name}” was made from another source.", name=wanted.name)
        problem.advice = Problem("Choose another name, or replace it (--replace).")
        raise problem
    return stored


@transaction.atomic
def appoint(wanted: Judge, replace: bool, user: User | None) -> Judge:
    """The judge to add judgments to: the stored one, or `wanted` if that is new or replaces it."""
    wanted.project.lock()
    if not replace and (stored := continued(wanted)):
        return stored
    if earlier := wanted.project.judges.filter(name=wanted.name).first():
        remove(earlier, user)
    wanted.save()
    return wanted


def remove(judge: Judge, user: User | None) -> None:
    """The caller holds the project's lock."""
    log_action(user, Action.DELETE_JUDGE, judge.project, judge.name)
    bulk.delete(judge.judgments.all())
    judge.delete()


def store(judge: Judge, judgments: Iterable[Judged]) -> None:
    """In short transactions, so that annotators do not wait.

    A reply's earlier judgment gives way to a new row, by whose id a stored leaderboard knows it is outdated.
    """
    for batch in batched(judgments):
        with transaction.atomic():
            present = _still_there(judge, [each.item for each in batch])
            places = {(each.item, each.candidate) for each in batch}
            stored = judge.judgments.filter(item__in=present).values_list("pk", "item", "candidate")
            if earlier := [row[0] for row in stored if row[1:] in places]:
                bulk.delete(Judgment.objects.filter(pk__in=earlier))
            rows = [
                {"judge_id": judge.pk, "item_id": item, "candidate": key, "digest": digest, **said._asdict()}
                for item, key, digest, said in batch
                if item in present
            ]
            bulk.insert(Judgment, rows)


def teach(judge: Judge, items: Iterable[int]) -> None:
    for batch in batched(items):
        with transaction.atomic():
            rows = [Taught(judge=judge, item_id=item) for item in _still_there(judge, batch)]
            Taught.objects.bulk_create(rows, ignore_conflicts=True)


def _still_there(judge: Judge, items: list[int]) -> set[int]:
    """An import may have been undone since the items were read."""
    judge.project.lock()
    if not Judge.objects.filter(pk=judge.pk).exists():
        raise Problem("The judge “{name}” has been deleted.", name=judge.name)
    return set(Item.objects.filter(pk__in=items).values_list("pk", flat=True))
