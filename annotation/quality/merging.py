"""The ways in which an export may merge answers."""

from collections.abc import Iterator

from django.db.models import QuerySet

from annotation.projects.models import Item, Project
from annotation.quality.judging import Judged, judge_all

MERGE_METHODS = ("plain",)


def merge_all(project: Project, items: QuerySet[Item], method: str) -> Iterator[Judged]:
    return judge_all(project, items)
