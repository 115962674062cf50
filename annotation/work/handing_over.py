"""Which of a set of copies holds its seats and answers. Callers hold the project's lock."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.changes.merged_votes import Place, follow_votes
from annotation.changes.operations import operation_of
from annotation.core.batches import batched
from annotation.db import bulk
from annotation.projects.models import Item, Project
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment, Suggestion

TERMS = ("overlap", "has_own_overlap", "finished_under")
"""The holder's say how many answers the set needs."""

Unfitness = tuple[bool, bool, bool, bool]


def holders(pks: Iterable[int]) -> set[int]:
    """The items on which these items' seats and answers lie: for most, the item itself."""
    links = (Item.stored.filter(pk__in=batch).values_list("pk", "copy_of") for batch in batched(pks))
    return {holder or pk for rows in links for pk, holder in rows}


def has_copies() -> Exists:
    return Exists(Item.stored.filter(copy_of=OuterRef("pk")))


def fit_holders(project: Project, pks: list[int], is_unfinished: Callable[[Item], bool]) -> set[int]:
    """The holders of a batch, once those that can no longer serve their copies have handed over.

    One that has a final label of its own goes on holding a finished set, since no one will be shown it.
    """
    found = holders(pks)
    has_left = Q(withdrawn=True) | Q(gold__isnull=False) | Q(decision__isnull=False)
    unfit = _with_facts(Item.stored.filter(has_left, has_copies(), pk__in=found))
    if not unfit:
        return found
    heirs = heirs_of([item.pk for item in unfit])
    for item in unfit:
        if item.pk in heirs:
            own, (best, heir) = _unfitness(item), heirs[item.pk]
            if best[:2] < own[:2] or (best < own and is_unfinished(item)):
                hand_over(project, item, heir)
                found.add(heir)
    return found


def _with_facts(items: QuerySet[Item]) -> QuerySet[Any]:
    return items.annotate(is_gold=Q(gold__isnull=False), has_final=Q(decision__isnull=False))


def _unfitness(item: Item) -> Unfitness:
    facts = vars(item)
    return item.withdrawn, facts["is_gold"], not item.needs_answers, facts["has_final"]


def heirs_of(pks: Collection[int], leaving: Collection[int] = ()) -> dict[int, tuple[Unfitness, int]]:
    """Each holder's fittest copy: the last of the earliest import.

    So a large change, which walks upwards, seldom meets the heir again, and a later import can be undone.
    """
    copies = Item.objects.filter(~Exists(Assignment.objects.filter(item=OuterRef("pk"))), copy_of__in=pks)
    rows = _with_facts(copies).values_list(
        "copy_of", "pk", "origin", "withdrawn", "is_gold", "needs_answers", "has_final"
    )
    ranked = defaultdict(list)
    for holder, pk, origin, withdrawn, is_gold, needs_answers, has_final in rows:
        if pk not in leaving:
            ranked[holder].append(((withdrawn, is_gold, not needs_answers, has_final), origin or 0, -pk))
    best = {holder: min(own) for holder, own in ranked.items()}
    return {holder: (unfitness, -place) for holder, (unfitness, _, place) in best.items()}


def hand_over(project: Project, holder: Item, heir_id: int) -> None:
    """The two change places. The seats keep their ids, so leases, drafts and pay are untouched."""
    heir = Item.stored.get(pk=heir_id)
    seats = Assignment.objects.filter(item=holder, gold_use="")
    if heir.content != holder.content:
        _translate(project, seats, holder, heir)
    follow_votes({Place(holder.pk, pk): [Place(heir_id, pk)] for pk in seats.values_list("pk", flat=True)})
    seats.update(item=heir)
    if not Suggestion.stored.filter(item=heir).exists():
        Suggestion.stored.bulk_create(
            Suggestion(**row | {"id": None, "item_id": heir_id})
            for row in Suggestion.stored.filter(item=holder).values()
        )
    Item.stored.filter(Q(copy_of=holder) | Q(pk=holder.pk)).update(copy_of=heir)
    Item.stored.filter(pk=heir_id).update(copy_of=None, **{name: getattr(holder, name) for name in TERMS})
    mark_changed(project, Item.stored.filter(pk__in=[holder.pk, heir_id]))
    catch_up(project, [heir_id])


def catch_up(project: Project, pks: list[int]) -> None:
    """A large change walks the items once, and may have passed those that answers have just moved to."""
    for change in project.changes.under_way().defer(None):
        operation_of(change)(change, project).catch_up(pks)


def _translate(project: Project, seats: QuerySet[Assignment], source: Item, target: Item) -> None:
    """Copies have the same texts, but may give their parts other ids."""
    for model, rows, column in (
        (Assignment, seats.filter(layout__isnull=False), "layout"),
        (Answer, Answer.objects.filter(assignment__in=seats), "value"),
    ):
        changed = [
            {"id": pk, column: project.kind.for_copy(value, source.content, target.content)}
            for pk, value in rows.values_list("pk", column)
        ]
        bulk.update(model, changed)
