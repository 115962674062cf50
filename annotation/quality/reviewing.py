"""What needs a reviewer, and the decisions that settle it."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from annotation.core.problems import Problem
from annotation.kinds import records
from annotation.kinds.judgments import CONTESTED, Status
from annotation.projects.models import Item, Member, Project, SourceType
from annotation.quality.gold_items import follow_decision
from annotation.quality.models import Decision, Flag
from annotation.work import seats
from annotation.work.copies import shared_with
from annotation.work.marks import mark_changed
from annotation.work.models import Answer


def flag(item: Item, member: Member, comment: str) -> None:
    if not item.flags.filter(member=member, comment=comment, is_open=True).exists():
        item.flags.create(member=member, comment=comment)


def waiting_for_review(project: Project) -> QuerySet[Item]:
    """Flagged or disputed. A decision takes an item out at once, before a worker has scored it again."""
    is_flagged = Exists(Flag.objects.filter(item=OuterRef("pk"), is_open=True))
    is_disputed = Q(score__status=Status.DISPUTED) | Q(**{f"score__tallies__{CONTESTED}__gt": 0})
    is_disputed &= ~Q(decision__source=SourceType.PERSON, needs_answers=False)
    is_listed_as_its_first = Exists(project.items.filter(is_disputed, pk=OuterRef("copy_of")))
    is_disputed &= Q(copy_of=None) | ~Q(is_listed_as_its_first)
    return (
        project.items.annotate(is_flagged=is_flagged).filter(Q(is_flagged=True) | is_disputed).order_by("pk")
    )


def counted_answers(project: Project) -> QuerySet[Answer]:
    counted = Answer.objects.counted().filter(assignment__project=project)
    return counted.select_related("assignment__member", "assignment__item")


def takeable(item: Item) -> list[Answer]:
    """Each annotator's latest counted answer, by name, as the item's page shows them."""
    counted = Answer.objects.counted().filter(assignment__item=item.copy_of_id or item.pk)
    latest = {answer.assignment_id: answer for answer in counted.select_related("assignment__member")}
    return sorted(
        latest.values(), key=lambda answer: answer.assignment.member.name if answer.assignment.member else ""
    )


def taken(item: Item, answer_id: int) -> records.Answer:
    """The value of one of the answers that count for the item."""
    counted = Answer.objects.counted().filter(assignment__item=item.copy_of_id or item.pk)
    answer = get_object_or_404(counted, pk=answer_id)
    if counted.filter(assignment=answer.assignment_id, pk__gt=answer.pk).exists():  # or its spans have moved
        raise Problem("The item has changed meanwhile. Look at it, and try again.")
    return shared_with(item.project.kind, item, answer.value)


@transaction.atomic
def decide(item: Item, reviewer: Member, answer: records.Answer, keep_open: bool = False) -> None:
    """Make an answer, in its stored form, the item's final label.

    With `keep_open`, annotators go on with whatever that leaves unlabelled.
    """
    project = reviewer.project
    project.lock(item)
    before = Decision.objects.filter(item=item).first()
    imported = (before.value if before.source == SourceType.IMPORTED else before.replaced) if before else None
    parts = project.kind.parts
    is_in_parts = bool(parts and parts.counts_apart(item.content))
    # The answer may be about the missing part alone, or about a late system's reply.
    standing = before.value if before and (item.needs_answers or is_in_parts) else imported
    value = project.kind.decide(project.kind.current_names(project)(answer), standing, project.rules)
    is_open = item.needs_answers and bool(project.kind.missing_parts(project)(value))
    source = {"source": SourceType.PERSON, "reviewer": reviewer, "source_name": ""}
    Decision.objects.update_or_create(item=item, defaults={"value": value, "replaced": imported, **source})
    close_flags(item)
    _follow(item, is_open or ((keep_open or is_in_parts) and project.kind.needs_answers(value, item.content)))


@transaction.atomic
def withdraw(item: Item) -> None:
    """Take back a label that was set here, so that the votes or the imported label count again."""
    item.project.lock(item)
    if decision := Decision.objects.filter(item=item).exclude(source=SourceType.IMPORTED).first():
        decision.delete()
        if decision.replaced:
            Decision.objects.create(item=item, value=decision.replaced)
        imported = decision.replaced
        kind = item.project.kind
        is_open = not imported or kind.needs_answers(imported, item.content)
        was_sent_out = item.assignments.filter(layout__has_key="given").exists()
        _follow(item, is_open or was_sent_out)


def close_flags(item: Item) -> None:
    item.flags.update(is_open=False)


def _follow(item: Item, needs_answers: bool) -> None:
    row = Item.objects.filter(pk=item.pk)
    row.update(needs_answers=needs_answers)
    follow_decision(item)
    seats.reconcile(item.project, [item.pk])
    mark_changed(item.project, row)
