from django.db import models

from annotation.jobs.models import Job
from annotation.projects.models import Import, Item, Project
from annotation.quality.filtering import ItemFilter


class Addition(models.Model):
    """What an import adds to an item that is already there. It waits here until the import is whole."""

    origin = models.ForeignKey(Import, models.CASCADE, related_name="additions", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    answers = models.JSONField(default=dict)  # by member id
    final = models.JSONField(null=True)
    overlap = models.PositiveSmallIntegerField(null=True)
    content = models.JSONField(null=True)  # unmasked, with further candidates or corrected texts
    update = models.JSONField(null=True)  # in an import that updates: its `meta`, and any new `final`
    basis = models.CharField(max_length=24, default="")  # a digest of the item, as the import found it
    # Once it is applied, what was there before. It is empty if the item had changed, and was left alone.
    replaced = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["origin", "item"], name="item_added_to_once")]


class Upload(models.Model):
    """Files that wait in the preview."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    files = models.JSONField()
    choices = models.JSONField(default=dict)  # of an import that was refused, for the preview to start from
    created_at = models.DateTimeField(auto_now_add=True)


class Export(models.Model):
    """A download from the page. With a job it is a stored file; without, it is written as it is sent."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    format = models.CharField(max_length=20)
    split = models.CharField(max_length=5, blank=True)
    filter = models.TextField(blank=True)  # a query string
    method = models.CharField(max_length=40)
    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="export")
    stored = models.CharField(max_length=100, blank=True)
    losses = models.JSONField(null=True)  # once all is written
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def wanted(self) -> ItemFilter:
        return ItemFilter.parse(self.filter, self.split)
