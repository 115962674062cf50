"""Sharing the lock with those who are labelling: short transactions, and a pause after each."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from math import inf

from django.apps import apps
from django.db import connection
from django.utils import timezone

from annotation.core.batches import BATCH
from annotation.projects.models import Project

BATCH_SECONDS = 0.06
FIRST_WEIGHT = 20
_LEAST_PAUSE, _PAUSE_PER_ANSWER, _MOST_PAUSE = 0.02, 0.012, 1.0  # seconds


Keys = Iterable[int] | Mapping[int, int]
"""Alone, or each with its weight: about how much work it is, beside the others."""


class Pace:
    """Cuts keys into batches in rising order, each sized by the time that the one before took."""

    def __init__(self, keys: Keys, after: int = -1) -> None:
        self._weights = keys if isinstance(keys, Mapping) else dict.fromkeys(keys, 1)
        self._left = deque(sorted(key for key in self._weights if key > after))
        self._room, self._quickest = float(FIRST_WEIGHT), inf

    @property
    def is_over(self) -> bool:
        return not self._left

    @property
    def fraction(self) -> float:
        return 1 - len(self._left) / max(1, len(self._weights))

    @contextmanager
    def batch(self) -> Iterator[list[int]]:
        """Enter it under the lock, so that the wait for that is not timed."""
        keys: list[int] = []
        weight = 0
        while self._left and len(keys) < BATCH:
            if keys and weight + self._weights[self._left[0]] > self._room:
                break
            keys.append(self._left.popleft())
            weight += self._weights[keys[-1]]
        began = time.perf_counter()
        yield keys
        seconds = time.perf_counter() - began
        # Part of a batch's time does not shrink with its size. Aiming below that would end in single items.
        self._quickest = min(self._quickest, seconds)
        aim = min(max(BATCH_SECONDS, 2 * self._quickest), 3 * BATCH_SECONDS)
        self._room = min(weight * aim / max(seconds, 1e-6), 2 * weight)


def give_way() -> None:
    """Each answer that is stored meanwhile makes the pause longer, so a crowd has the lock nearly alone."""
    if not connection.in_atomic_block and is_anyone_labelling():
        # By name, since the room of the answers stands on this one.
        newest = apps.get_model("work.Answer").objects.order_by("-pk").values_list("pk", flat=True)
        before, paused, due = newest.first() or 0, 0.0, _LEAST_PAUSE
        while paused < due:
            time.sleep(due - paused)
            stored = (newest.first() or 0) - before
            paused, due = due, min(_LEAST_PAUSE + _PAUSE_PER_ANSWER * stored, _MOST_PAUSE)


def is_anyone_labelling() -> bool:
    """In any project, since on SQLite they all share one lock."""
    seats = apps.get_model("work.Assignment").objects.filter(project__in=Project.objects.all())
    return seats.filter(state="leased", expires_at__gt=timezone.now()).exists()
