"""Counting what an action would change, and starting it on exactly those items."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import QuerySet

from annotation.bulk.base import Action, Passed, Request, Values, changing_of
from annotation.changes.models import Change
from annotation.changes.operations import ids
from annotation.changes.starting import start
from annotation.core.batches import batched
from annotation.core.problems import Problem
from annotation.core.splits import digest
from annotation.corrections.recording import scored
from annotation.corrections.states import State
from annotation.projects.models import Item, Member
from annotation.quality.filtering import ItemFilter
from annotation.quality.scoring import score

SAMPLE = 10


@dataclass
class Plan:
    action: Action
    member: Member
    found: int
    """By the filter."""
    reached: int = 0
    """With the rest of their groups, if the action takes those along."""
    items: list[int] = field(default_factory=list)
    """Those that it will change."""
    passed: Counter[str] = field(default_factory=Counter)
    """How many stay as they are, by reason."""
    effect: str = ""
    """A digest of what the items become. More votes, asked for twice, reach the same items."""

    @property
    def token(self) -> str:
        """The same only for the same action with the same effect on the same items."""
        return digest(repr((self.action.name, sorted(self.action.values.items()), self.items, self.effect)))

    def sample(self) -> dict[int, tuple[State, State]]:
        """Before and after, for items from all over the list."""
        pks = self.items[:: max(1, len(self.items) // SAMPLE)][:SAMPLE]
        return self.action.contrast(changing_of(self.action.outcomes(pks)))


def plan(member: Member, action: type[Action], chosen: ItemFilter, values: Values) -> Plan:
    """It takes no lock, so it holds up no annotator however many items it reads."""
    project = member.project
    if chosen.reads_labels:
        score(project)
    return plan_for(member, action, chosen.items_of(project), values, is_ticked=bool(chosen.ids))


def plan_for(
    member: Member, action: type[Action], found: QuerySet[Item], values: Values, is_ticked: bool
) -> Plan:
    request = Request(items=[], values=values, member=member.pk, is_ticked=is_ticked)
    made = Plan(action(Change(params=request), member.project), member, found.count())
    for batch in batched(sorted(set(ids(made.action.reach(found))))):
        made.reached += len(batch)
        for pk, outcome in sorted(made.action.outcomes(batch).items()):
            if isinstance(outcome, Passed):
                made.passed[outcome.reason] += 1
            else:
                made.items.append(pk)
                made.effect = digest(made.effect + repr(outcome))
    made.items = sorted(set(made.items))  # the holder of many copies may have come with each batch of them
    return made


def carry_out(planned: Plan, token: str | None = None) -> Change:
    """`token` is that of the plan which the user saw."""
    if token not in (None, planned.token):
        raise Problem(
            "The items have changed since the preview, so nothing was done. Now {count} would change.",
            count=f"{len(planned.items):,}",
        )
    if not planned.items:
        raise Problem("This would change no item.")
    action, request = planned.action, planned.action.params.copy()
    request["items"] = planned.items
    return scored(start(action.project, type(action), request, planned.member.user, action.detail))
