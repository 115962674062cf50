"""Handing out gold items, marking the answers, and what follows for the annotator."""

import random
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.domain.batches import BATCH
from annotation.domain.gold import Check, Marks
from annotation.prepared import prepared
from annotation.projects.models import Member, Privacy, Project, Role, Standing
from annotation.work.models import Answer, Assignment, Gold, Seat, Use


@prepared
def _any_hidden(project: Any) -> QuerySet[Gold, int]:
    return Gold.objects.filter(project=project, use=Use.HIDDEN).values_list("pk", flat=True)[:1]


def unseen(member: Member, is_stranger: bool) -> QuerySet[Gold]:
    dealt_with = member.assignments.filter(item=OuterRef("item")).exclude(state=Seat.EXPIRED)
    gold = member.project.gold.filter(~Exists(dealt_with), item__withdrawn=False)
    return gold.exclude(item__privacy=Privacy.SUSPECT) if is_stranger else gold


def entrance_item(member: Member, is_stranger: bool) -> Gold | None:
    """A newcomer's next practice or test item. After the last, they are judged."""
    if member.standing != Standing.NEW or member.role != Role.ANNOTATOR:
        return None
    waiting = unseen(member, is_stranger).order_by("item")
    if gold := waiting.filter(use=Use.PRACTICE).first() or waiting.filter(use=Use.TEST).first():
        return gold
    _set_standing(member, Standing.FAILED if _fails(member, Use.TEST) else Standing.QUALIFIED)
    return None


def hidden_item(member: Member, is_stranger: bool) -> Gold | None:
    """At random, but the more surely the further the member is behind their share."""
    project = member.project
    if member.role != Role.ANNOTATOR or not _any_hidden(project.pk):
        return None
    own = _since_judged(member)
    marks = own.filter(state=Seat.CHECKED, gold_use=Use.HIDDEN).values_list("judged", flat=True)
    items = len(marks) + own.filter(state=Seat.SUBMITTED).count()
    if random.random() >= (items + 1) * project.gold_rules.share_at(sum(marks)) / 100 - len(marks):
        return None
    return unseen(member, is_stranger).filter(use=Use.HIDDEN).order_by("?").first()


def checks_of(project: Project, assignments: QuerySet[Assignment]) -> dict[int, list[Check]]:
    """The latest answer of each assignment against what is known now."""
    answers = Answer.objects.filter(
        assignment__in=assignments.filter(state=Seat.CHECKED),
        assignment__item__gold__isnull=False,
        assignment__item__withdrawn=False,
    )
    rows = answers.values_list(
        "assignment", "assignment__item__content", "assignment__item__gold__value", "value"
    )
    marking, strict = project.kind.marking, project.gold_rules.strict
    return {pk: marking.checks(content, known, given, strict) for pk, content, known, given in rows}


def store_marks(project: Project, assignments: QuerySet[Assignment]) -> None:
    """For the pages to sum. After a known answer or the rule has changed, it changes no one's standing."""
    marked = [
        Assignment(pk=pk, **Marks.of(each)._asdict()) for pk, each in checks_of(project, assignments).items()
    ]
    assignments.filter(state=Seat.CHECKED).update(right=0, judged=0)  # some may no longer be gold
    Assignment.objects.bulk_update(marked, Marks._fields, batch_size=BATCH)


def mark(member: Member, assignment: Assignment) -> None:
    """Mark the latest answer, and pause someone who has fallen below the bar."""
    store_marks(member.project, Assignment.objects.filter(pk=assignment.pk))
    if member.standing == Standing.QUALIFIED and _fails(member, Use.HIDDEN):
        _set_standing(member, Standing.PAUSED)


def _fails(member: Member, use: Use) -> bool:
    checks = checks_of(member.project, _since_judged(member).filter(gold_use=use))
    return member.project.gold_rules.fails([check for each in checks.values() for check in each])


def _set_standing(member: Member, standing: Standing) -> None:
    member.standing = standing
    member.save(update_fields=["standing"])


def _since_judged(member: Member) -> QuerySet[Assignment]:
    since = member.judged_since
    return member.assignments.filter(answered_at__gt=since) if since else member.assignments.all()
