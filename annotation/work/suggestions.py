"""Which seats show a model's suggestion."""

import hashlib

from annotation.domain.splits import TRAIN
from annotation.work.models import Assignment, Suggestion

WITHHELD_ONE_IN = 5


def attach(seat: Assignment) -> None:
    """Dev and test labels must owe nothing to a model."""
    item = seat.item
    if item.split == TRAIN and (found := Suggestion.objects.filter(item=item).first()):
        seat.suggestion = found.value
        seat.saw_suggestion = not is_withheld(item.pk)


def is_withheld(item_id: int) -> bool:
    """A random fifth goes without, so that gold does not stand out and the effect can be measured."""
    return int.from_bytes(hashlib.sha256(str(item_id).encode()).digest()) % WITHHELD_ONE_IN == 0
