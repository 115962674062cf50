import json
import zlib

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME
from annotation.kinds.judgments import Status
from annotation.projects.models import Item, Member, SourceType

STATUS_CHOICES = {
    Status.LABELLED.value: _("Labelled"),
    Status.WAITING.value: _("Waiting for answers"),
    Status.DISPUTED.value: _("Disputed"),
}

UNSEEN_SOURCES = (SourceType.MODEL, SourceType.RULE)
"""Of final labels that no person has checked, which only training items may have."""


class Decision(models.Model):
    """A final label. It is not a vote, and no merge overrides it."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="decision")
    value = models.JSONField()
    source = models.CharField(max_length=10, choices=SourceType, default=SourceType.IMPORTED)
    reviewer = models.ForeignKey(Member, models.RESTRICT, null=True)  # if the source is a person
    source_name = models.CharField(max_length=MAX_NAME, blank=True)  # if it is a model or a rule
    replaced = models.JSONField(null=True)  # the imported label, which a withdrawal brings back
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(source="person", reviewer__isnull=False)
                | (~Q(source="person") & Q(reviewer=None)),
                name="reviewer_is_the_person",
            )
        ]

    @property
    def revision(self) -> int:
        """Decisions are replaced, not appended, so the number is made from the label."""
        return zlib.crc32(json.dumps(self.value, sort_keys=True).encode())


class Flag(models.Model):
    """An annotator's request that a reviewer look at an item."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="flags")
    member = models.ForeignKey(Member, models.RESTRICT)
    comment = models.TextField()
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Score(models.Model):
    """An item's verdict as the worker last computed it. It can always be computed again."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="score")
    status = models.CharField(max_length=10, choices=STATUS_CHOICES)
    label = models.JSONField()
    tallies = models.JSONField()
    answers = models.PositiveIntegerField()
    # What it is found and sorted by; see `facets`.
    terms = models.TextField(default="")
    disagreement = models.FloatField(null=True)
    lowest = models.FloatField(null=True)
    highest = models.FloatField(null=True)


class Doubt(models.Model):
    """A model's objection to one part of a training label, from the last check."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="doubts", db_index=False)
    part = models.CharField(max_length=10)
    version = models.PositiveIntegerField()  # the item's, when it was checked
    confidence = models.FloatField()
    labelled = models.JSONField()
    predicted = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "part"], name="part_doubted_once")]


class Confidence(models.Model):
    """How sure of its own answer the last model was that saw the item without having learnt from it."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="confidence")
    value = models.FloatField()
