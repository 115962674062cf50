from django.db import models

from annotation.projects.models import Item, Project
from annotation.training.models import Run


class Pin(models.Model):
    """A case that must never break. That of an item follows the item's text and label."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pins")
    key = models.CharField(max_length=24)  # a digest of what it is about
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    content = models.JSONField(null=True)  # these three are for a pin without an item
    example = models.JSONField(null=True)
    expects_unsure = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="pinned_once")]


class PinPrediction(models.Model):
    """Whether it is right is worked out when it is read, since a label or a threshold may change."""

    pin = models.ForeignKey(Pin, models.CASCADE, related_name="predictions", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=24)  # of the content that was predicted
    value = models.JSONField()
    was_trained_on = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pin", "run"], name="pin_predicted_once")]


class Threshold(models.Model):
    """A run's prediction is unsure below this chance. Without one, its model decides."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    value = models.FloatField()
    chosen_at = models.DateTimeField(auto_now=True)
