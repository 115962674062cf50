"""Gathering what was said about items, and merging it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.domain import Json
from annotation.domain.batches import BATCH
from annotation.domain.judgments import Judgments, Verdict
from annotation.domain.text import MAX_NAME
from annotation.projects.models import Item, Project
from annotation.quality.models import Decision
from annotation.work.models import Answer, Seat


class Judged(NamedTuple):
    item: Item
    judgments: Judgments
    verdict: Verdict


def judge(project: Project, items: Sequence[Item]) -> list[Judged]:
    answers: dict[int, dict[int, Json]] = defaultdict(dict)
    counted = Answer.objects.filter(assignment__item__in=items, assignment__state=Seat.SUBMITTED)
    for item_id, member_id, value in counted.values_list("assignment__item", "assignment__member", "value"):
        answers[item_id][member_id] = value  # the newest revision comes last
    finals = dict(Decision.objects.filter(item__in=items).values_list("item", "value"))
    names = annotator_names(project)
    kind, rules = project.kind, project.rules
    judged = []
    for item in items:
        by_name = sorted((names[member_id], value) for member_id, value in answers[item.pk].items())
        judgments = Judgments(item.content, dict(by_name), finals.get(item.pk))
        judged.append(Judged(item, judgments, kind.consensus.merge(judgments, item.overlap, rules)))
    return judged


def judge_all(project: Project, items: QuerySet[Item]) -> Iterator[Judged]:
    """In import order and in batches. Each verdict is merged from the very answers that come with it."""
    last = 0
    while batch := list(items.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield from judge(project, batch)
        last = batch[-1].pk


def annotator_names(project: Project) -> dict[int, str]:
    """A different name for each member. An imported name gives way to an account that shares it."""
    members = list(project.members.order_by("pk").values_list("pk", "name", "user"))
    accounts = {name for _, name, user in members if user}
    taken = {name for _, name, _ in members}
    names = {}
    for pk, name, user in members:
        if not user and name in accounts:
            stem, number = name[: MAX_NAME - 20], 1
            name = f"{stem} (imported)"
            while name in taken:
                number += 1
                name = f"{stem} (imported {number})"
        names[pk] = name
    return names
