"""Setting aside all of one person's answers, and taking that back. No answer is ever deleted."""

from typing import TypedDict

from django.db.models import QuerySet

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.changes.operations import Operation, Pass, weighed
from annotation.changes.pace import Keys
from annotation.changes.starting import changing, start
from annotation.core.problems import gettext_noop as _
from annotation.projects.models import Item, Member
from annotation.work import seats
from annotation.work.labelling import set_active
from annotation.work.marks import mark_changed
from annotation.work.models import Assignment, SeatState


def set_rejected(member: Member, rejected: bool, by: User | None = None) -> None:
    """Rejecting reopens their seats and suspends them. Undoing it only counts every answer again."""
    project = member.project
    with changing(project):
        Member.objects.filter(pk=member.pk).update(rejected=rejected)
        if rejected:
            set_active(member, False)
        log_action(by, Action.REJECT if rejected else Action.COUNT_AGAIN, project, f"member {member.pk}")
        start(project, Rejection if rejected else CountingAgain, Whose(member=member.pk), by)


class Whose(TypedDict):
    member: int


class Rejection(Operation[Whose]):
    name, caption, lane = "reject", _("Setting answers aside"), "members"
    before, after = SeatState.SUBMITTED, SeatState.REJECTED

    @property
    def assignments(self) -> QuerySet[Assignment]:
        return Assignment.objects.filter(member=self.params["member"])

    def size(self) -> int:
        return self.assignments.count()

    def passes(self) -> list[Pass]:
        return [Pass(self._items, self._apply)]

    def catch_up(self, pks: list[int]) -> None:
        self._apply(pks)

    def _items(self) -> Keys:
        return weighed(Item.stored.filter(pk__in=self.assignments.values("item")))

    def _apply(self, pks: list[int]) -> int:
        # By item alone: with the member, the database would read all their assignments for each batch.
        rows = Assignment.objects.filter(item__in=pks).values_list("pk", "member", "state")
        moving = [pk for pk, *whose in rows if whose == [self.params["member"], self.before]]
        Assignment.objects.filter(pk__in=moving).update(state=self.after)
        seats.reconcile(self.project, pks)
        mark_changed(self.project, Item.stored.filter(pk__in=pks))
        return len(moving)


class CountingAgain(Rejection):
    name, caption = "count-again", _("Counting answers again")
    before, after = SeatState.REJECTED, SeatState.SUBMITTED
