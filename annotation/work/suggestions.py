"""Which seats show a model's suggestion."""

import hashlib

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.splits import TRAIN
from annotation.work.models import Assignment

WITHHELD_ONE_IN = 5


def attach(seat: Assignment, suggested: Json | None) -> None:
    """Dev and test labels must owe nothing to a model."""
    item = seat.item
    if suggested and item.split == TRAIN and (valid := _as_valid(seat, suggested)):
        seat.suggestion = valid
        seat.saw_suggestion = not is_withheld(item.pk)


def _as_valid(seat: Assignment, value: Json) -> Json | None:
    """The labels may have changed since a worker made it, and Enter must never be refused."""
    assert seat.member and seat.layout is not None
    project = seat.member.project
    shown = project.kind.present_answer(seat.layout, value)
    try:
        return project.kind.clean_answer(project, seat.item.content, seat.layout, shown)
    except Problem:
        return None


def is_withheld(item_id: int) -> bool:
    """A random fifth goes without, so that gold does not stand out and the effect can be measured."""
    return int.from_bytes(hashlib.sha256(str(item_id).encode()).digest()) % WITHHELD_ONE_IN == 0
