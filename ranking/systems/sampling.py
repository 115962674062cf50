"""Telling the votes of the random part from those on items that a model or a filter picked.

Contexts with systems are handed out in a random order, so whatever is graded is a random part of them. A seat
leaves that order only by a priority: from active learning, "label next" or "ask for more votes".
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from django.db.models import Min

from annotation.projects.models import Project, SourceType
from annotation.quality.verdicts import annotator_names
from ranking.domain.types import Graded


def picked_votes(project: Project) -> dict[int, set[str]]:
    """By item id, the names of those who graded it because it was picked."""
    picked = project.assignments.counted().exclude(priority=0).values_list("item", "member")
    names, by_item = annotator_names(project), defaultdict(set)
    for item_id, member_id in picked:
        by_item[item_id].add(names[member_id])
    return dict(by_item)


def without_picked(judgments: Graded, names: Collection[str]) -> Graded:
    return replace(
        judgments, answers={name: own for name, own in judgments.answers.items() if name not in names}
    )


def has_imported_votes(project: Project) -> bool:
    """They are taken as a random part, though no one here drew it."""
    return project.assignments.counted().filter(member__source=SourceType.IMPORTED).exists()


def later_imports(project: Project) -> set[int]:
    """Those since the first vote that was given here. Their contexts missed the beginning of the draw."""
    votes = project.assignments.counted().filter(member__source=SourceType.PERSON)
    began = votes.aggregate(first=Min("answered_at"))["first"]
    return set(project.imports.filter(created_at__gt=began).values_list("pk", flat=True)) if began else set()
