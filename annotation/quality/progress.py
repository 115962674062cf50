"""The counts by which a researcher follows a project."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Func, IntegerField, Max, OuterRef, QuerySet, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from annotation.domain.judgments import Status
from annotation.domain.splits import SPLITS
from annotation.projects.models import HIDDEN, Import, Item, Member, Project
from annotation.quality.models import Score
from annotation.work.models import ANSWERED, Answer, Assignment, Seat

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
    seats_alone = _in_sight(project.assignments.filter(gold_use=""), _hidden_imports(project))
    counts = dict(seats_alone.values_list("state").annotate(Count("pk")))
    seats = {state: counts.get(state, 0) for state in Seat.values}
    # A lease that has run out is only ended by the next claim.
    overdue = seats_alone.filter(state=Seat.LEASED, expires_at__lte=timezone.now()).count()
    return seats | {"leased": seats["leased"] - overdue, "open": seats["open"] + overdue}


def tallies(project: Project) -> dict[str, int]:
    """The kind's own counts, summed over the items, by caption."""
    captions = project.kind.tallies
    sums = {name: Sum(Cast(KT(f"tallies__{name}"), IntegerField()), default=0) for name in captions}
    scores = Score.objects.filter(item__project=project).exclude(item__origin__in=_hidden_imports(project))
    totals = scores.aggregate(**sums)
    return {caption: totals[name] for name, caption in captions.items()}


def members_at_work(project: Project) -> QuerySet[Member]:
    """Members with `done`, `last_answer` and `pace` (mean seconds over their latest answers).

    Each comes from an index or a few rows, as a join would read every answer of the project.
    """
    hidden = _hidden_imports(project)
    answered = _in_sight(Assignment.objects.filter(member=OuterRef("pk"), state__in=ANSWERED), hidden)
    own = answered.order_by().values("member")
    counted = Assignment.objects.filter(member=OuterRef(OuterRef("pk")), state=Seat.SUBMITTED)
    latest = Answer.objects.filter(assignment__in=counted.order_by("-answered_at").values("pk")[:PACE_OVER])
    members = project.members.exclude(pk__in=[pk for each in hidden for pk in each.annotators])
    return members.annotate(
        done=Coalesce(own.annotate(done=Count("state")).values("done"), 0),
        last_answer=own.annotate(last=Max("answered_at")).values("last"),
        pace=latest.order_by().values(pace=Func("seconds", function="AVG")),
    ).order_by("-done", "name")
