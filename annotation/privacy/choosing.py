"""A researcher's choices. Each is about a detail, holds wherever that is, and can be taken back."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

from django.db.models import Count, Min, QuerySet

from annotation.accounts.models import User
from annotation.changes.operations import ids
from annotation.changes.starting import changing, start
from annotation.core.batches import batched
from annotation.core.personal import find_personal
from annotation.core.personal.choices import MASK, Action, Choices
from annotation.core.personal.finds import Sort, folded
from annotation.core.problems import Problem
from annotation.core.splits import digest
from annotation.core.text import check_text
from annotation.privacy.models import Choice, Detail, Sighting
from annotation.privacy.operations import (
    FIELDS,
    Choosing,
    Chosen,
    Restoring,
    Which,
    Withdrawal,
    WithdrawalAlone,
)
from annotation.privacy.verdicts import searched_texts
from annotation.projects.models import Item, Privacy, Project

UNDECIDED = ""
ACTIONS = {action.value: action.value for action in Action} | {"reconsider": UNDECIDED}
LISTS = {"suspect": UNDECIDED, "masked": Action.MASK, "left_out": Action.LEAVE_OUT, "allowed": Action.ALLOW}


def details_of(project: Project, action: str, items: QuerySet[Item] | None = None) -> QuerySet[Detail]:
    """Those for which that was chosen, or that wait for a choice; with `items`, only the ones in them."""
    seen = project.sightings.filter(item__in=project.items.all() if items is None else items)
    if action:
        chosen = project.choices.filter(action=action).order_by("-pk")
        return chosen if items is None else chosen.filter(key__in=seen.values("key"))
    waiting = seen.exclude(key__in=project.choices.values("key"))
    return Sighting.objects.filter(
        pk__in=waiting.values("key").annotate(first=Min("pk")).values("first")
    ).order_by("pk")


class _Spread(TypedDict):
    items: int
    """How many have the detail."""
    first: int | None
    """The first of those."""


class Described(_Spread):
    text: str
    sort: str


def described(project: Project, details: Sequence[Detail]) -> list[Described]:
    counts: dict[str, _Spread] = {}
    for batch in batched(details):
        seen = project.sightings.filter(key__in=[each.key for each in batch]).values_list("key")
        for key, count, first in seen.annotate(Count("item"), Min("item")):
            counts[key] = {"items": count, "first": first}
    nowhere: _Spread = {"items": 0, "first": None}
    return [{"text": each.text, "sort": each.sort, **counts.get(each.key, nowhere)} for each in details]


def choose(project: Project, details: Iterable[Detail], action: str, by: User | None = None) -> None:
    """UNDECIDED takes a choice back."""
    if (chosen := _chosen(details, action))["keys"]:
        start(project, Choosing, chosen, by)


def _chosen(details: Iterable[Detail], action: str) -> Chosen:
    by_key = {each.key: each for each in details}
    selected = [{name: getattr(each, name) for name in FIELDS} for each in by_key.values() if not each.pk]
    return {"action": action, "keys": list(by_key), "selected": selected}


def known(project: Project, key: str) -> Detail | None:
    return project.choices.filter(key=key).first() or project.sightings.filter(key=key).first()


def selection(project: Project, text: str, item: Item | None = None) -> Detail:
    """Any text as a detail. If the item is named, the detail is sure to be found in it."""
    text = check_text(text).strip().strip(MASK).strip()
    if not (form := folded(text)):
        raise Problem("This is masked already.")
    sort, whole = Sort.SELECTION, [find for find in find_personal(text) if find[:2] == (0, len(text))]
    if whole:
        sort, form = whole[0].sort, whole[0].form
    key = digest(form)
    if listed := known(project, key):
        sort = Sort(listed.sort)
    if item:
        texts = searched_texts(item, project.kind)
        fitting = next((each for each in (sort, Sort.FRAGMENT) if _is_in(texts, form, each)), None)
        if not fitting:
            raise Problem("“{text}” is not in this item. Select a part of one text.", text=text[:80])
        sort = fitting
    return Choice(key=key, form=form, sort=sort, text=text)


def _is_in(texts: Sequence[str], form: str, sort: Sort) -> bool:
    choices = Choices([(form, sort, Action.MASK)])
    return any(choices.mask(text) != text for text in texts)


# The same by item, for all the details in it.


def mask(project: Project, items: QuerySet[Item], by: User | None = None) -> None:
    allowed = details_of(project, Action.ALLOW, items.filter(privacy=Privacy.ALLOWED))
    choose(project, [*details_of(project, UNDECIDED, items), *allowed], Action.MASK, by)


def allow(project: Project, items: QuerySet[Item], by: User | None = None) -> None:
    choose(project, details_of(project, UNDECIDED, items), Action.ALLOW, by)


def reconsider(project: Project, items: QuerySet[Item], by: User | None = None) -> None:
    chosen = [*details_of(project, Action.MASK, items), *details_of(project, Action.ALLOW, items)]
    choose(project, chosen, UNDECIDED, by)


def withdraw(project: Project, items: QuerySet[Item], by: User | None = None) -> None:
    """An item that waits for a choice goes for its details' sake, and so do all others that have them."""
    _move(project, items, Withdrawal, _chosen(details_of(project, UNDECIDED, items), Action.LEAVE_OUT), by)


def withdraw_alone(project: Project, items: QuerySet[Item], by: User | None = None) -> None:
    start(project, WithdrawalAlone, Which(items=list(ids(items))), by)


def restore(project: Project, items: QuerySet[Item], by: User | None = None) -> None:
    left_out = details_of(project, Action.LEAVE_OUT, items.filter(privacy=Privacy.LEFT_OUT))
    _move(project, items, Restoring, _chosen(left_out, UNDECIDED), by)


def _move(
    project: Project, items: QuerySet[Item], operation: type[Withdrawal], chosen: Chosen, by: User | None
) -> None:
    pks = list(ids(items))
    with changing(project):  # both or neither, so that no export comes between them
        if chosen["keys"]:
            start(project, Choosing, chosen, by)
        start(project, operation, Which(items=pks), by)


BY_ITEM: dict[str, Callable[[Project, QuerySet[Item], User | None], None]] = {
    "mask": mask,
    "allow": allow,
    "reconsider": reconsider,
    "withdraw": withdraw,
    "withdraw_alone": withdraw_alone,
    "restore": restore,
}
