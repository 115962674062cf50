"""Whether a project's gold would stop someone who answers without reading."""

import random
from itertools import chain
from math import ceil

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.kinds.gold import Check
from annotation.projects.models import Privacy, Project
from annotation.work.models import Gold, Use

MOST_READ = 500
DRAWS = 50
STOPPED_SHARE = 0.9


def gold_for_workers(project: Project, use: Use) -> QuerySet[Gold]:
    return project.gold.filter(use=use, item__withdrawn=False).exclude(item__privacy=Privacy.SUSPECT)


def blind_spots(project: Project, hidden_items: float = MOST_READ) -> list[str]:
    """Warnings, for people who each meet that many hidden gold items."""
    found = []
    if held := project.gold.filter(
        use=Use.TEST, item__withdrawn=False, item__privacy=Privacy.SUSPECT
    ).count():
        warning = _(
            "Qualification test items that may hold personal details: {count}. No worker can finish "
            "the test until you deal with them under Personal details."
        )
        found.append(warning.format(count=held))
    if passing := constants_that_pass(project, ceil(hidden_items)):
        warning = _(
            "Gold would not stop someone who gives the same answer ({answers}) every time. "
            "Add test items or hidden gold with other answers."
        )
        found.append(warning.format(answers=", ".join(passing)))
    return found


def constants_that_pass(project: Project, hidden_items: int) -> list[str]:
    """Each constant answer takes the test, and then meets seeded draws of the hidden gold."""
    marking, rules = project.kind.marking, project.gold_rules
    rows = [
        row
        for use in (Use.TEST, Use.HIDDEN)
        for row in gold_for_workers(project, use)
        .order_by("pk")
        .values_list("use", "item__content", "value")[:MOST_READ]
    ]
    passing = []
    for name, answers in marking.constant_answers([known for _use, _content, known in rows]).items():
        test: list[Check] = []
        hidden: list[list[Check]] = []
        for (use, content, known), answer in zip(rows, answers, strict=True):
            checks = marking.checks(content, known, answer, rules.strict)
            if use == Use.TEST:
                test += checks
            else:
                hidden.append(checks)
        if rules.fails(test, is_test=True):
            continue
        draw, met = random.Random(0), min(len(hidden), hidden_items) if rules.share else 0
        stopped = sum(rules.fails(list(chain(*draw.sample(hidden, met)))) for _draw in range(DRAWS))
        if stopped < STOPPED_SHARE * DRAWS:
            passing.append(name)
    return passing
