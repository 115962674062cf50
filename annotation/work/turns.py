"""A member's turn: a transaction in which they claim, answer or skip, beside the turns of all the others.

It shares the project's lock, holds the member's and an item's, and reads all three after it has them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Case, Count, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.http import Http404
from django.utils import timezone

from annotation.db import locks
from annotation.db.prepared import prepared
from annotation.projects.models import Member
from annotation.work import seats
from annotation.work.models import Assignment, Gold, SeatState, Use

T = TypeVar("T")

EVER = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Turn:
    """What a claim must know. It is read in one statement with the member, and kept true by their steps."""

    member: Member
    items: set[int]  # those that are locked
    lease_id: int | None
    has_overdue: bool  # someone else's lease has run out
    votes: int | None  # since they were last judged afresh; None where there is no hidden gold to meet

    def require(self, item: int) -> None:
        if item not in self.items:
            raise MustWait(item)


class MustWait(Exception):
    """For an item, or else for leases to be expired. To wait with an item in hand could deadlock."""

    def __init__(self, item: int | None = None) -> None:
        self.item = item


_current: ContextVar[Turn | None] = ContextVar("turn", default=None)


def may_work(member: Member) -> bool:
    return member.active and not member.rejected


def _with_facts(rows: QuerySet[Any], path: str, project: Any, member: Any, now: Any) -> QuerySet[Any]:
    leases = Assignment.objects.filter(state=SeatState.LEASED)
    since = Coalesce(OuterRef(f"{path}judged_since"), Value(EVER))
    votes = Assignment.objects.counted().filter(member=member, answered_at__gt=since).values("member")
    has_hidden = Exists(Gold.objects.filter(project=project, use=Use.HIDDEN))
    return rows.defer(f"{path}project__guideline").annotate(
        lease_id=Subquery(leases.filter(member=member).values("pk")),
        has_overdue=Exists(leases.filter(project=project, expires_at__lte=now).exclude(member=member)),
        votes=Case(When(has_hidden, then=Coalesce(Subquery(votes.annotate(n=Count("*")).values("n")), 0))),
    )


@prepared
def _member(project: Any, member: Any, now: Any) -> QuerySet[Any]:
    return _with_facts(Member.objects.filter(pk=member).select_related("project"), "", project, member, now)


@prepared
def _assignment(project: Any, member: Any, now: Any, pk: Any) -> QuerySet[Any]:
    own = Assignment.objects.filter(pk=pk, member=member).select_related("member__project", "item")
    return _with_facts(own.defer("item__search_text", "item__unmasked"), "member__", project, member, now)


@contextmanager
def turn(member: Member, own: Assignment | None = None, item: int | None = None) -> Iterator[Turn]:
    """`member`, its project and `own` become what is stored now. Within a turn, it is that turn.

    `own` is not found if its member may no longer work.
    """
    item = own.item_id if own else item
    if current := _current.get():
        assert current.member is member
        if item:
            current.require(item)
        yield current
        return
    with transaction.atomic():
        items = [item] if item else []
        locks.lock(member.project_id, shared=True, member=member.pk, items=items)
        whose = member.project_id, member.pk, timezone.now()
        found = _assignment(*whose, own.pk) if own else _member(*whose)
        if not found or (own and not may_work(found[0].member)):
            raise Http404
        [row] = found
        if own and row.item_id != item:  # the seat has just been handed to a copy
            items = [row.item_id]
            locks.lock(member.project_id, shared=True, items=items)
        vars(member).update(vars(row.member if own else row))
        if own:
            vars(own).update(vars(row))
            own.member, own.project, own.item.project = member, member.project, member.project
        current = Turn(member, set(items), row.lease_id, row.has_overdue, row.votes)
        token = _current.set(current)
        try:
            yield current
        finally:
            _current.reset(token)


def current_turn() -> Turn:
    current = _current.get()
    assert current, "This needs a member's turn."
    return current


def patiently(member: Member, step: Callable[[], T]) -> T:
    """Take a step in a turn. What it must wait for is waited for with no item held, and it is taken again."""
    if _current.get():
        return step()
    item = None
    while True:
        with turn(member, item=item):
            try:
                return step()
            except MustWait as wait:
                item = wait.item
        if item is None:
            with transaction.atomic():
                member.project.lock()
                seats.expire_leases(member.project)
