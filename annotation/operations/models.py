from django.db import models

from annotation.accounts.models import User
from annotation.projects.models import Project


class AuditEntry(models.Model):
    """Who did what. It outlives its project, so it also keeps the project's short name."""

    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # null: a command
    action = models.CharField(max_length=40)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="audit_entries")
    project_slug = models.CharField(max_length=64, blank=True)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Deletion(models.Model):
    """What it takes to bring a deleted project back."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="deletion")
    slug = models.CharField(max_length=64)
    members = models.JSONField()  # the ids of those who were active
    is_purging = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
