"""Which open seat a member takes next: on a started item, else by priority, drawn place and import order."""

from typing import Any

from django.db.models import BigIntegerField, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan

from annotation.db.prepared import execute, prepared
from annotation.projects.models import Item, Member, Privacy
from annotation.work.models import Assignment, SeatState, Suggestion

LAG = 3  # so that a seat which was locked, or not yet committed, when a search passed it is seen again
_ORDER = ("priority", "place", "item")


def barred_privacy(is_hired: bool) -> str:
    """A hired worker gets no item with personal details. No item's privacy is empty."""
    return Privacy.SUSPECT if is_hired else ""


def _own_row(member: Any) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member=member, item=OuterRef("item"), is_latest=Value(True))


def _id_of(row: QuerySet[Any]) -> Coalesce:
    """0 if there is none. For `EXISTS`, PostgreSQL may read all of a member's rows to look at one seat."""
    return Coalesce(Subquery(row.values("pk")), 0, output_field=BigIntegerField())


def is_not_barred(barred: Any) -> LessThan:
    """Of a row's item. As a condition on the join, it would lead PostgreSQL to go through all the items."""
    return LessThan(_id_of(Item.stored.filter(pk=OuterRef("item"), privacy=barred)), 1)


def _free_for(project: Any, member: Any, barred: Any) -> QuerySet[Assignment]:
    dealt_with = _own_row(member).exclude(state=SeatState.EXPIRED)
    seats = Assignment.objects.filter(LessThan(_id_of(dealt_with), 1), project=project, gold_use="")
    return seats.filter(is_not_barred(barred))


def _takeable(project: Any, member: Any, barred: Any, unstarted: bool) -> QuerySet[Any]:
    """Open seats with their items, less those that another turn holds."""
    # A bare boolean would be written as `NOT unstarted`, which SQLite cannot look up in an index.
    free = _free_for(project, member, barred).filter(state=SeatState.OPEN, unstarted=Value(unstarted))
    return (
        free.select_related("item")
        .defer("item__search_text", "item__unmasked")
        .annotate(
            given=F("item__decision__value"),
            was_here=_id_of(_own_row(member)),
            suggested=Subquery(Suggestion.objects.filter(item=OuterRef("item")).values("value")),
        )
        # The item first: a seat that is passed over would else stay locked, and hold up whoever has its item.
        .select_for_update(of=("item", "self"), no_key=True, skip_locked=True)
    )


@prepared
def _started(project: Any, member: Any, barred: Any) -> QuerySet[Any]:
    return _takeable(project, member, barred, unstarted=False).order_by("pk")[:1]


@prepared
def _started_since_bookmark(project: Any, member: Any, barred: Any) -> QuerySet[Any]:
    answered = Assignment.objects.counted().filter(member=member, answered_at__isnull=False)
    spots = answered.annotate(spot=Coalesce("bookmark", "pk", output_field=BigIntegerField()))
    bookmark = Subquery(spots.order_by("-answered_at").values("spot")[LAG : LAG + 1])
    started = _takeable(project, member, barred, unstarted=False)
    return started.filter(pk__gt=Coalesce(bookmark, 0, output_field=BigIntegerField())).order_by("pk")[:1]


@prepared
def _unstarted(project: Any, member: Any) -> QuerySet[Any]:
    return _takeable(project, member, "", unstarted=True).order_by(*_ORDER)[:1]


@prepared
def _unstarted_for_hired(project: Any, member: Any) -> QuerySet[Any]:
    free = _takeable(project, member, Privacy.SUSPECT, unstarted=True)
    # Here the bare boolean is needed as well: SQLite takes a partial index only for its very words.
    return free.filter(unstarted=True, held_back=Value(False)).order_by(*_ORDER)[:1]


def take_next(member: Member, is_hired: bool) -> Any:
    """An open seat, locked with its item, with `was_here`, `suggested` and the `given` part of its label.

    None if none is free just now.

    Someone far ahead of the others has answered thousands of the started items. The seats on those join the
    end of a line, as new rows, so the search goes on from where it ended `LAG` answers ago. Only when nothing
    else is left does it look further back, for what has come free there.
    """
    whose, barred = (member.project_id, member.pk), barred_privacy(is_hired)
    found = (
        _started_since_bookmark(*whose, barred)
        or (_unstarted_for_hired if is_hired else _unstarted)(*whose)
        or _started(*whose, barred)
    )
    return found[0] if found else None


def upcoming(member: Member, is_hired: bool) -> QuerySet[Assignment]:
    """The unstarted seats that no priority has moved, in their order and without locks."""
    free = seats_for(member, is_hired, SeatState.OPEN)
    return free.filter(unstarted=Value(True), priority=0).order_by(*_ORDER)


@prepared
def _unstarted_one(project: Any, member: Any, barred: Any, pk: Any) -> QuerySet[Any]:
    return _takeable(project, member, barred, unstarted=True).filter(pk=pk)


def take(member: Member, is_hired: bool, pk: int) -> Any:
    """That unstarted seat, as `take_next` would give it."""
    return next(iter(_unstarted_one(member.project_id, member.pk, barred_privacy(is_hired), pk)), None)


def open_item(member: Member, is_hired: bool) -> int | None:
    """An item on which the member could take a seat, whether or not it is locked."""
    free = seats_for(member, is_hired, SeatState.OPEN)
    items = (free.filter(held_back=False) if is_hired else free).values_list("item", flat=True)
    return next(iter(items[:1]), None)


def remove(seat: Assignment) -> list[Assignment]:
    """Take an open seat out of the line. If it is the item's first, the others are to join the started."""
    if not seat.unstarted:
        execute("DELETE FROM work_assignment WHERE id = %s", seat.pk)
        return []
    count = execute("DELETE FROM work_assignment WHERE item_id = %s AND state = 'open'", seat.item_id)
    kept = {name: getattr(seat, name) for name in ("project_id", "item_id", "held_back", "priority", "place")}
    return [Assignment(unstarted=False, **kept) for _ in range(count - 1)]


def seats_for(member: Member, is_hired: bool, *states: SeatState) -> QuerySet[Assignment]:
    """The seats in those states on items that the member has neither answered nor skipped."""
    return _free_for(member.project_id, member.pk, barred_privacy(is_hired)).filter(state__in=states)
