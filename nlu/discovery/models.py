from django.db import models

from annotation.projects.models import Project


class Group(models.Model):
    """It keeps the texts that have been labelled since, so that an undo brings them back into it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="groups")
    digests = models.JSONField()  # of its texts, from the most typical to the least
    words = models.JSONField()
    made_by = models.PositiveIntegerField()  # the job's number; the latest groups come first
    encoder = models.TextField(blank=True)
    was_named = models.BooleanField(default=False)
