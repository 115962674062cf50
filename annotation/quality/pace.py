"""How fast the answers come, and when the last seat will be filled."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from django.db.models import Count, Min, Q
from django.utils import timezone

from annotation.projects.models import Project
from annotation.work.models import Assignment

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)
FEWEST_ANSWERS = 20
SHORTEST = timedelta(minutes=5)
SITTING = timedelta(hours=3)
"""How long people may be expected to keep up the pace of the last hour."""
FURTHEST = timedelta(days=365)

Basis = Literal["done", "idle", "too_few", "too_slow", "hour", "day", "week"]


@dataclass(frozen=True)
class Pace:
    """Imported answers have no time, and gold answers fill no seat, so neither counts here."""

    last_hour: int
    last_day: int
    last_week: int
    seats_left: int
    basis: Basis
    """`hour`, `day` (less than one) or `week`: what `done_at` rests on. The others say why there is none."""
    per_hour: float | None = None
    done_at: datetime | None = None


def pace_of(project: Project, seats_left: int) -> Pace:
    now = timezone.now()
    in_hour, in_day = Q(answered_at__gt=now - HOUR), Q(answered_at__gt=now - DAY)
    # By member, since that index has the time.
    recent = Assignment.objects.counted().filter(member__in=project.members.all(), answered_at__gt=now - WEEK)
    found = recent.aggregate(
        hour=Count("state", filter=in_hour),
        day=Count("state", filter=in_day),
        week=Count("state"),
        hour_from=Min("answered_at", filter=in_hour),
        week_from=Min("answered_at"),
    )

    def pace(basis: Basis, per_hour: float | None = None, done_at: datetime | None = None) -> Pace:
        return Pace(found["hour"], found["day"], found["week"], seats_left, basis, per_hour, done_at)

    def per_hour(period: str) -> float | None:
        """From the period's first answer until now, so a pause slows it."""
        if found[period] < FEWEST_ANSWERS or (passed := now - found[f"{period}_from"]) < SHORTEST:
            return None
        return found[period] / (passed / HOUR)

    if not seats_left:
        return pace("done")
    if (rate := per_hour("hour")) and seats_left / rate <= SITTING / HOUR:
        return pace("hour", rate, now + seats_left / rate * HOUR)
    if not (rate := per_hour("week")):
        return pace("too_few" if found["week"] else "idle")
    if seats_left / rate > FURTHEST / HOUR:
        return pace("too_slow", rate)
    return pace("day" if now - found["week_from"] < DAY else "week", rate, now + seats_left / rate * HOUR)
