"""Handing out gold items, marking the answers, and what follows for the annotator."""

import json
import random
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.core.batches import BATCH
from annotation.db.prepared import execute, prepared
from annotation.kinds.gold import Check, CheckSums, Marks
from annotation.projects.models import Member, Project, Role, Standing
from annotation.work.models import Answer, Assignment, Gold, SeatState, Use
from annotation.work.queue import barred_privacy, is_not_barred
from annotation.work.turns import EVER


def _unseen(project: Any, member: Any, barred: Any) -> QuerySet[Gold]:
    own = Assignment.objects.filter(member=member).exclude(state=SeatState.EXPIRED)
    is_new = (~Exists(own.filter(item=OuterRef(column))) for column in ("item", "item__copy_of"))
    gold = Gold.objects.filter(*is_new, project=project, item__withdrawn=False)
    return gold.filter(is_not_barred(barred)).select_related("item")


@prepared
def _first_unseen(project: Any, member: Any, barred: Any, use: Any) -> QuerySet[Gold]:
    return _unseen(project, member, barred).filter(use=use).order_by("item")[:1]


@prepared
def _random_hidden(project: Any, member: Any, barred: Any) -> QuerySet[Gold]:
    return _unseen(project, member, barred).filter(use=Use.HIDDEN).order_by("?")[:1]


def _markable(**assignment: Any) -> QuerySet[Answer, Any]:
    """The answers, beside what is known now, of the assignments that match."""
    assignment |= {"state": SeatState.CHECKED, "item__gold__isnull": False, "item__withdrawn": False}
    answers = Answer.objects.filter(**{f"assignment__{name}": value for name, value in assignment.items()})
    return answers.values_list(
        "assignment", "assignment__item__content", "assignment__item__gold__value", "value"
    )


@prepared
def _markable_of(assignment: Any) -> QuerySet[Answer, Any]:
    return _markable(pk=assignment)


@prepared
def _markable_since(member: Any, since: Any, use: Any) -> QuerySet[Answer, Any]:
    return _markable(member=member, answered_at__gt=since, gold_use=use)


def next_at_entrance(member: Member, is_hired: bool) -> Gold | None:
    whose = member.project_id, member.pk, barred_privacy(is_hired)
    return next(iter(_first_unseen(*whose, Use.PRACTICE) or _first_unseen(*whose, Use.TEST)), None)


def entrance_item(member: Member, is_hired: bool) -> Gold | None:
    """A newcomer's next practice or test item. After the last, they are judged.

    They stay new while a test item is held back from them: a test that they never took qualifies no one.
    """
    if not is_newcomer(member):
        return None
    if gold := next_at_entrance(member, is_hired):
        return gold
    if not awaits_test(member):
        fails = member.project.gold_rules.fails_on(_sums(member, Use.TEST), is_test=True)
        _set_standing(member, Standing.FAILED if fails else Standing.QUALIFIED)
    return None


def is_newcomer(member: Member) -> bool:
    return member.standing == Standing.NEW and member.role == Role.ANNOTATOR


def awaits_test(member: Member) -> bool:
    """Whether a newcomer has a test item still to answer, held back or not."""
    return is_newcomer(member) and bool(
        _first_unseen(member.project_id, member.pk, barred_privacy(False), Use.TEST)
    )


def hidden_item(member: Member, is_hired: bool, votes: int) -> Gold | None:
    """At random, but the more surely the further the member is behind their share."""
    if member.role != Role.ANNOTATOR:
        return None
    met, sums = _record(member)
    share = member.project.gold_rules.share_at(sums.count - sums.hedges)
    if random.random() >= (votes + met + 1) * share / 100 - met:
        return None
    return next(iter(_random_hidden(member.project_id, member.pk, barred_privacy(is_hired))), None)


def _record(member: Member) -> tuple[int, CheckSums]:
    """How many hidden items they have answered since they were last judged afresh, and how."""
    if member.gold_record is None:
        own = member.assignments.filter(state=SeatState.CHECKED, gold_use=Use.HIDDEN)
        _keep(member, own.filter(answered_at__gt=_since(member)).count(), _sums(member, Use.HIDDEN))
    assert member.gold_record
    return member.gold_record["met"], CheckSums(**member.gold_record["sums"])


def _keep(member: Member, met: int, sums: CheckSums) -> None:
    member.gold_record = {"met": met, "sums": vars(sums)}
    execute(
        "UPDATE projects_member SET gold_record = %s WHERE id = %s", json.dumps(member.gold_record), member.pk
    )


def _since(member: Member) -> datetime:
    return member.judged_since or EVER


def checks_of(project: Project, assignment: Assignment) -> list[Check]:
    return _checks(project, _markable_of(assignment.pk)).get(assignment.pk, [])


def _checks(project: Project, markable: Iterable[Any]) -> dict[int, list[Check]]:
    """Of each assignment's latest answer. During a renaming, either side may have a label's old name."""
    marking, strict = project.kind.marking, project.gold_rules.strict
    rename = project.kind.current_names(project)
    return {
        pk: marking.checks(content, rename(known), rename(given), strict)
        for pk, content, known, given in markable
    }


def store_marks(project: Project, assignments: QuerySet[Assignment]) -> None:
    """For the pages to sum. After a known answer or the rule has changed, it changes no one's standing."""
    checks = _checks(project, _markable(pk__in=assignments))
    marked = [Assignment(pk=pk, **Marks.of(each)._asdict()) for pk, each in checks.items()]
    checked = assignments.filter(state=SeatState.CHECKED)
    Member.objects.filter(pk__in=checked.values("member")).update(gold_record=None)
    checked.update(right=0, judged=0)  # some may no longer be gold
    Assignment.objects.bulk_update(marked, Marks._fields, batch_size=BATCH)


def mark(member: Member, own: Assignment, is_edit: bool) -> None:
    """Mark the latest answer, and pause someone who has fallen below the bar."""
    checks = checks_of(member.project, own)
    execute(
        'UPDATE work_assignment SET "right" = %s, judged = %s WHERE id = %s AND state = %s',
        *(*Marks.of(checks), own.pk, SeatState.CHECKED),
    )
    if own.gold_use == Use.HIDDEN and own.answered_at and own.answered_at > _since(member):
        if is_edit or member.gold_record is None:
            member.gold_record = None  # the answers are summed again, this one among them
            _record(member)
        else:
            met, sums = _record(member)
            _keep(member, met + 1, sums.add(checks))
    if member.standing == Standing.QUALIFIED and member.project.gold_rules.fails_on(_record(member)[1]):
        _set_standing(member, Standing.PAUSED)


def _sums(member: Member, use: Use) -> CheckSums:
    checks = _checks(member.project, _markable_since(member.pk, _since(member), use))
    return CheckSums().add([check for each in checks.values() for check in each])


def _set_standing(member: Member, standing: Standing) -> None:
    member.standing = standing
    member.save(update_fields=["standing"])
