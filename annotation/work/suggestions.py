"""Which seats show a suggestion, of a model or of a dictionary."""

import hashlib

from annotation.core.problems import Problem
from annotation.core.splits import TRAIN
from annotation.kinds.records import Answer, Content, Layout
from annotation.projects.models import Project
from annotation.work.models import Assignment

WITHHELD_ONE_IN = 5


def attach(seat: Assignment, suggested: Answer | None) -> None:
    """Dev and test labels must owe nothing to a model."""
    item = seat.item
    if item.split != TRAIN:
        return
    assert seat.member and seat.layout is not None
    project = seat.member.project
    valid = suggested and _as_valid(project, item.content, seat.layout, suggested)
    if suggestion := valid or project.kind.pre_tag(project, item.content, seat.layout):
        seat.suggestion = suggestion
        seat.saw_suggestion = not is_withheld(item.pk)


def _as_valid(project: Project, content: Content, layout: Layout, value: Answer) -> Answer | None:
    """The labels may have changed since a worker made it, and Enter must never be refused."""
    shown = project.kind.present_answer(layout, value)
    try:
        return project.kind.clean_answer(project, content, layout, shown)
    except Problem:
        return None


def is_withheld(item_id: int) -> bool:
    """A random fifth goes without, so that gold does not stand out and the effect can be measured."""
    return int.from_bytes(hashlib.sha256(str(item_id).encode()).digest()) % WITHHELD_ONE_IN == 0
