from django.db import models

from annotation.projects.models import Project


class ReasonList(models.Model):
    """The reasons that a project offers for △ and ×. One that has no row offers the 17 error types."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    entries = models.JSONField()  # of `types.Reason`, in their order, with those no longer offered
