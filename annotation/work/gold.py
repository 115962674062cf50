"""Handing out gold items, marking the answers, and what follows for the annotator."""

import random

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from annotation.domain.batches import BATCH
from annotation.domain.gold import Check, Marks
from annotation.projects.models import Member, Privacy, Project, Role, Standing
from annotation.work.models import Answer, Assignment, Gold, Seat, Use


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
    has_failed = member.project.gold_rules.fails(marks_of(member.assignments.filter(gold_use=Use.TEST)))
    set_standing(member, Standing.FAILED if has_failed else Standing.QUALIFIED)
    return None


def hidden_item(member: Member, is_stranger: bool) -> Gold | None:
    """At random, but the more surely the further the member is behind their share."""
    project = member.project
    if member.role != Role.ANNOTATOR or not project.gold.filter(use=Use.HIDDEN).exists():
        return None
    given = _since_judged(member).filter(gold_use__in=["", Use.HIDDEN], answered_at__isnull=False)
    counts = given.aggregate(items=Count("pk"), gold=Count("pk", filter=Q(gold_use=Use.HIDDEN)))
    if random.random() >= (counts["items"] + 1) * project.gold_rules.share / 100 - counts["gold"]:
        return None
    return unseen(member, is_stranger).filter(use=Use.HIDDEN).order_by("?").first()


def checks_of(assignment: Assignment) -> list[Check]:
    project, latest = assignment.project, assignment.answers.last()
    gold = Gold.objects.filter(item=assignment.item_id).first()
    if not (gold and latest):
        return []
    return project.kind.marking.checks(
        assignment.item.content, gold.value, latest.value, project.gold_rules.strict
    )


def mark(member: Member, assignment: Assignment) -> None:
    """Mark the latest answer, and pause someone who has fallen below the bar."""
    _enter(assignment, checks_of(assignment))
    assignment.save(update_fields=["right", "judged"])
    hidden = _since_judged(member).filter(gold_use=Use.HIDDEN)
    if member.standing == Standing.QUALIFIED and member.project.gold_rules.fails(marks_of(hidden)):
        set_standing(member, Standing.PAUSED)


def mark_again(project: Project, gold: QuerySet[Gold]) -> None:
    """After a known answer or the rule has changed. It changes no one's standing."""
    known = {pk: rest for pk, *rest in gold.values_list("item", "item__content", "value")}
    answers = Answer.objects.filter(assignment__state=Seat.CHECKED, assignment__item__gold__in=gold)
    marking, strict = project.kind.marking, project.gold_rules.strict
    marked = {}
    for seat, item, value in answers.values_list("assignment", "assignment__item", "value"):
        content, expected = known[item]
        marked[seat] = _enter(Assignment(pk=seat), marking.checks(content, expected, value, strict))
    Assignment.objects.bulk_update(marked.values(), ["right", "judged"], batch_size=BATCH)


def marks_of(assignments: QuerySet[Assignment]) -> Marks:
    return Marks(**assignments.aggregate(right=Sum("right", default=0), judged=Sum("judged", default=0)))


def set_standing(member: Member, standing: Standing) -> None:
    member.standing = standing
    member.save(update_fields=["standing"])


def _since_judged(member: Member) -> QuerySet[Assignment]:
    since = member.judged_since
    return member.assignments.filter(answered_at__gt=since) if since else member.assignments.all()


def _enter(assignment: Assignment, checks: list[Check]) -> Assignment:
    assignment.right, assignment.judged = sum(check.is_right for check in checks), len(checks)
    return assignment
