"""Making items gold, and the rules by which gold judges people."""

from django.db import transaction
from django.db.models import QuerySet, Sum

from annotation.accounts.models import User
from annotation.changes.operations import Operation, Pass
from annotation.changes.starting import changing, start
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.jobs.declaring import NoPayload
from annotation.kinds.records import Answer
from annotation.projects.models import Item, Project
from annotation.quality.gold_reach import gold_for_workers
from annotation.quality.models import UNSEEN_SOURCES, Decision
from annotation.quality.verdicts import verdicts_of
from annotation.work import seats
from annotation.work.gold import store_marks
from annotation.work.models import Assignment, Gold, SeatState, Use


def known_answer(item: Item) -> Answer | None:
    project = item.project
    [(_, judgments, verdict)] = verdicts_of(project, [item])
    return project.kind.marking.known_answer(judgments, verdict, project.rules)


@transaction.atomic
def make_gold(item: Item, use: str = Use.HIDDEN, explanation: str = "") -> Gold:
    """Freeze what is agreed now. An item that is gold already keeps its answer."""
    project = item.project
    project.lock(item)
    gold = Gold.objects.filter(item=item).first() or Gold(
        item=item, project=project, value=known_answer(item)
    )
    if not gold.value:
        raise Problem("Only an item that people agreed on, or that has a final label, can become gold.")
    if gold._state.adding and Decision.objects.filter(item=item, source__in=UNSEEN_SOURCES).exists():
        raise Problem("This label comes from a filter or a model. Check it and set it yourself first.")
    gold.use, gold.explanation = use, explanation
    gold.save()
    store_marks(project, item.assignments.all())
    seats.reconcile(project, [item.pk])
    return gold


@transaction.atomic
def remove_gold(item: Item) -> None:
    """The answers to it stay, but no longer count for or against anyone."""
    item.project.lock()
    Gold.objects.filter(item=item).delete()
    store_marks(item.project, item.assignments.all())
    seats.reconcile(item.project, [item.pk])


def follow_decision(item: Item) -> None:
    """A reviewer's word on a gold item corrects the gold, and everyone's marks."""
    gold = Gold.objects.filter(item=item)
    if not gold.exists():
        return
    if value := known_answer(item):
        gold.update(value=value)
        store_marks(item.project, item.assignments.all())
    else:
        remove_gold(item)


def save_rules(project: Project, values: Json, by: User | None = None) -> None:
    with changing(project):
        project.gold_values = values
        project.save(update_fields=["gold_values"])
        start(project, MarkingAgain, NoPayload(), by)


class MarkingAgain(Operation[NoPayload]):
    name, caption, lane = "gold-rules", _("Marking the gold answers again"), "gold"

    def size(self) -> int:
        return self.project.assignments.filter(state=SeatState.CHECKED).count()

    def passes(self) -> list[Pass]:
        # By assignment, since a gold item has an answer from everyone.
        checked = self.project.assignments.filter(state=SeatState.CHECKED).values_list("pk", flat=True)
        return [Pass(checked.all, self._apply)]

    def _apply(self, pks: list[int]) -> int:
        store_marks(self.project, Assignment.objects.filter(pk__in=pks))
        return len(pks)


def with_marks(project: Project) -> QuerySet[Gold]:
    """With the `right` and `judged` of all who answered, by which a wrong gold answer shows itself."""
    sums = {name: Sum(f"item__assignments__{name}", default=0) for name in ("right", "judged")}
    gold = project.gold.filter(item__withdrawn=False).select_related("item__project")
    return gold.annotate(**sums).order_by("use", "item")


def judgments_in(project: Project, use: Use) -> int:
    """How many judgments someone who gave all the known answers would make."""
    marking, strict = project.kind.marking, project.gold_rules.strict
    rows = gold_for_workers(project, use).values_list("item__content", "value")
    return sum(len(marking.checks(content, known, known, strict)) for content, known in rows)
