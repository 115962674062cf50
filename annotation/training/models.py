from typing import Any

from django.db import models

from annotation.accounts.models import User
from annotation.core.options import parse_options
from annotation.jobs.models import Job, State
from annotation.kinds.model_spec import ModelSpec
from annotation.projects.models import Project

OUTSIDE = "outside"
"""The `model` of a run that is only the uploaded predictions of another system."""


class Vectors(models.Model):
    """Word vectors. Those of no project were made by a command, and every project may use them."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="vectors")
    name = models.CharField(max_length=100)
    folder = models.CharField(max_length=100)
    words = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    params = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="vectors_name_once"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(project=None), name="shared_name_once"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Snapshot(models.Model):
    """A project's labelled items at one moment, tokenised, as files that never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    digest = models.CharField(max_length=64)
    folder = models.CharField(max_length=100)
    counts = models.JSONField()  # labelled items by split
    dev_is_held_out = models.BooleanField()
    corpus = models.JSONField(null=True)  # how many of its dialogues were kept and removed
    rule_values = models.JSONField(null=True)  # the project's at that moment
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def rules(self) -> Any:
        return parse_options(self.project.kind.rules, self.rule_values or {})


class Novelty(models.Model):
    """How a snapshot's dev and test rows stand to its train rows. It can always be computed again."""

    snapshot = models.OneToOneField(Snapshot, models.CASCADE, primary_key=True)
    unknown_words = models.JSONField()
    repeated = models.JSONField()  # the ids of those whose text is in train too


class Study(models.Model):
    """The runs that repeat a paper's experiment. They share the snapshot that the first one takes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    started_by = models.ForeignKey(User, models.PROTECT, null=True)
    model = models.CharField(max_length=40)
    preset = models.CharField(max_length=20)
    params = models.JSONField()
    seed = models.PositiveIntegerField()
    vectors = models.ForeignKey(Vectors, models.RESTRICT, null=True)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="runs")
    arm = models.CharField(max_length=40, blank=True)  # its part in the study
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, null=True)
    # Higher for labels that were taken later. The snapshot's id cannot say: an equal one is used again.
    freeze_number = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=100, blank=True)  # of an outside system
    # A point of another run's learning curve: it learns from fewer items, and its model is not kept.
    point_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="points")
    train_size = models.PositiveIntegerField(null=True)
    checkpoint = models.CharField(max_length=100, blank=True)  # the newest whole one, while it trains
    # The rest is set when the training has ended well.
    folder = models.CharField(max_length=100, blank=True)
    metrics = models.JSONField(null=True)
    dev_metrics = models.JSONField(null=True)
    findings = models.JSONField(null=True)  # see `evaluation.measuring`
    train_predictions = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    @property
    def spec(self) -> ModelSpec:
        return self.project.kind.models[self.model]

    @property
    def title(self) -> str:
        return f"#{self.pk} {self.name or self.model}"

    @property
    def has_general_vectors(self) -> bool:
        return bool((self.job.result or {}).get("general_vectors"))

    @property
    def is_outside(self) -> bool:
        return self.model == OUTSIDE

    @property
    def has_model(self) -> bool:
        return self.job.state == State.DONE and not self.is_outside and not self.point_of_id
