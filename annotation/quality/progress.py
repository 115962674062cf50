"""The counts by which a researcher follows a project."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Case, Count, Func, Max, OuterRef, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.core.splits import SPLITS
from annotation.kinds.judgments import Status
from annotation.projects.models import HIDDEN, Import, Item, Member, Project, SourceType
from annotation.work.models import ANSWERED, Answer, Assignment, SeatState

PACE_OVER = 50


@dataclass(frozen=True)
class Counts:
    labelled: int
    waiting: int
    disputed: int

    @property
    def items(self) -> int:
        return self.labelled + self.waiting + self.disputed


def split_counts(project: Project) -> dict[str, Counts]:
    """By split, and under "all". An item that has not been scored yet is waiting."""
    counts: Counter[tuple[str, str]] = Counter()
    for split, status, number in project.items.values_list("split", "score__status").annotate(Count("pk")):
        for row in (split, "all"):
            counts[row, status or Status.WAITING] += number
    return {
        row: Counts(**{status.value: counts[row, status] for status in Status}) for row in (*SPLITS, "all")
    }


def _hidden_imports(project: Project) -> QuerySet[Import]:
    return project.imports.filter(stage__in=HIDDEN)


def _in_sight(assignments: QuerySet[Assignment], hidden: QuerySet[Import]) -> QuerySet[Assignment]:
    """Usually nothing is hidden, and the counts then come from an index alone."""
    return assignments.exclude(item__in=Item.stored.filter(origin__in=hidden)) if hidden else assignments


def seat_counts(project: Project) -> dict[str, int]:
    rows = _in_sight(project.assignments.all(), _hidden_imports(project))
    counts = dict(rows.values_list("state").annotate(Count("state")))
    seats = {state: counts.get(state, 0) for state in SeatState.values}
    # Gold takes no seat, and a lease that has run out is only ended by the next claim.
    ends = rows.filter(state=SeatState.LEASED, gold_use="").values_list("expires_at", flat=True)
    overdue = sum(end is not None and end <= timezone.now() for end in ends)
    return seats | {"leased": len(ends) - overdue, "open": seats["open"] + overdue}


def tallies(project: Project) -> dict[str, int]:
    """The kind's own counts, summed over the items, by caption."""
    captions = project.kind.tallies
    # Few items differ in their counts, and grouping is quicker than reading inside each one's JSON.
    totals: Counter[str] = Counter()
    for own, items in project.items.values_list("score__tallies").annotate(Count("pk")).order_by():
        totals.update({name: count * items for name, count in (own or {}).items()})
    return {caption: totals[name] for name, caption in captions.items()}


def members_at_work(project: Project) -> QuerySet[Member]:
    """Members with `done`, `last_answer` and `pace` (mean seconds over their latest answers).

    Each comes from an index or a few rows, as a join would read every answer of the project.
    """
    hidden = _hidden_imports(project)
    answered = _in_sight(Assignment.objects.filter(member=OuterRef("pk"), state__in=ANSWERED), hidden)
    own = answered.order_by().values("member")

    def number(column: str) -> Coalesce:
        return Coalesce(own.annotate(done=Count(column)).values("done"), 0)

    counted = Assignment.objects.counted().filter(member=OuterRef(OuterRef("pk")))
    latest = Answer.objects.filter(assignment__in=counted.order_by("-answered_at").values("pk")[:PACE_OVER])
    members = project.members.exclude(pk__in=[pk for each in hidden for pk in each.annotators])
    return members.annotate(
        # An imported answer has no time, and neither has the duplicate that a parted copy took along.
        done=Case(When(source=SourceType.PERSON, then=number("answered_at")), default=number("state")),
        last_answer=own.annotate(last=Max("answered_at")).values("last"),
        pace=latest.order_by().values(pace=Func("seconds", function="AVG")),
    ).order_by("-done", "name")
