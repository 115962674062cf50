from datetime import timedelta

from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.core.problems import Problem
from annotation.projects.models import Item, Project

SILENT_AFTER = timedelta(seconds=2)


class Changes(models.QuerySet["Change"]):
    def under_way(self) -> "Changes":
        """Oldest first, and without the parameters, which may list every item."""
        return self.filter(finished_at=None).defer("params").order_by("pk")

    def unattended(self) -> "Changes":
        now = timezone.now()  # a clock may have been set back since
        return self.under_way().exclude(touched_at__range=(now - SILENT_AFTER, now + SILENT_AFTER))


class Change(models.Model):
    """The row is the truth: it is saved with each batch, so any process can go on from it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # null: a command
    operation = models.CharField(max_length=40)
    caption = models.CharField(max_length=100)  # in English, and translated when it is shown
    detail = models.TextField(blank=True, default="")  # the users' own words for it, such as a label's name
    lane = models.CharField(max_length=20)
    undoes = models.ForeignKey("self", models.CASCADE, null=True, related_name="undos")
    params = models.JSONField(default=dict)
    count = models.PositiveIntegerField(default=0)  # the items or answers that it has changed
    left_alone = models.PositiveIntegerField(default=0)  # those that it was asked to change, and must not
    error = models.JSONField(null=True)  # why it turned back
    # The pass that is under way, the last key that it did, and how far that is.
    stage = models.PositiveSmallIntegerField(default=0)
    cursor = models.BigIntegerField(default=-1)
    fraction = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    touched_at = models.DateTimeField(null=True)  # by the last batch
    finished_at = models.DateTimeField(null=True)

    objects = Changes.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project"], condition=models.Q(finished_at=None), name="changes_under_way")
        ]

    @property
    def percent(self) -> int:
        return int(100 * self.fraction)

    @property
    def problem(self) -> Problem | None:
        return Problem.from_json(self.error) if self.error else None


class Kept(models.Model):
    """What a change replaced in an item, for an undo."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="kept", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    before = models.JSONField()
    after = models.JSONField(null=True)  # what must still be so for an undo
    is_undone = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "item"], name="item_kept_once")]
