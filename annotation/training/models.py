from django.db import models

from annotation.accounts.models import User
from annotation.domain.model_spec import ModelSpec
from annotation.jobs.models import Job
from annotation.projects.models import Project


class Vectors(models.Model):
    """Word vectors. They belong to the installation, and any project may train with them."""

    name = models.CharField(max_length=100, unique=True)
    folder = models.CharField(max_length=100)
    words = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    params = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Snapshot(models.Model):
    """A project's labelled items at one moment, tokenised, as files that never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    digest = models.CharField(max_length=64)
    folder = models.CharField(max_length=100)
    counts = models.JSONField()  # labelled items by split
    dev_is_held_out = models.BooleanField()
    created_at = models.DateTimeField(auto_now_add=True)


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    started_by = models.ForeignKey(User, models.PROTECT, null=True)
    model = models.CharField(max_length=40)
    preset = models.CharField(max_length=20)
    params = models.JSONField()
    seed = models.PositiveIntegerField()
    vectors = models.ForeignKey(Vectors, models.PROTECT, null=True)
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT, null=True)
    # The rest is set when the training has ended well.
    folder = models.CharField(max_length=100, blank=True)
    metrics = models.JSONField(null=True)
    dev_metrics = models.JSONField(null=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def spec(self) -> ModelSpec:
        return self.project.kind.models[self.model]

    @property
    def title(self) -> str:
        return f"#{self.pk} {self.model}"

    @property
    def headline(self) -> dict[str, str]:
        return self.project.kind.headline(self.metrics) if self.metrics else {}
