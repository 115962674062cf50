from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models.signals import m2m_changed, post_delete, post_save
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME
from annotation.db.shared_rows import SharedRow
from annotation.projects.models import Item, Project


class LabelStamp(models.Model):
    """New at every change of a project's labels, so that a process knows whether its copy of them is good."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    value = models.UUIDField()  # not a count, which a rollback or a restore would give again


def _stamp(projects: Iterable[int]) -> None:
    LabelStamp.objects.filter(project__in=projects).update(value=uuid4())


class _Labels(models.QuerySet[Any]):
    """These two send no signal."""

    def update(self, **values: Any) -> int:
        projects = set(self.values_list("project", flat=True))
        count = super().update(**values)
        _stamp(projects)
        return count

    def bulk_create(self, *args: Any, **options: Any) -> list[Any]:
        labels = super().bulk_create(*args, **options)
        _stamp({label.project_id for label in labels})
        return labels


class Label(SharedRow):
    name = models.CharField(_("Name"), max_length=MAX_NAME)
    description = models.CharField(_("Description"), max_length=500, blank=True)
    retired = models.BooleanField(default=False)  # no longer offered, but kept in the answers that have it
    former_names = models.JSONField(default=list)  # its own, and those of the labels merged into it

    objects = _Labels.as_manager()

    class Meta:
        abstract = True
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="%(class)s_name_once")]

    def __str__(self) -> str:
        return self.name


class Intent(Label):
    project = models.ForeignKey(Project, models.CASCADE, related_name="intents")


class Slot(Label):
    project = models.ForeignKey(Project, models.CASCADE, related_name="slots")
    intents = models.ManyToManyField(Intent, blank=True, related_name="slots")  # none means any


class Dictionary(models.Model):
    """One list of phrases, as it was added."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dictionaries")
    name = models.CharField(max_length=MAX_NAME)
    is_from_train = models.BooleanField(default=False)
    is_whole = models.BooleanField(default=False)  # nothing sees it while it is being stored or removed
    longest = models.PositiveSmallIntegerField()  # of its keys
    new_slots = models.JSONField(default=list)  # they go with it, unless they have come into use
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class Entry(models.Model):
    dictionary = models.ForeignKey(Dictionary, models.CASCADE, related_name="entries", db_index=False)
    # As it was called then. Reading it through `current_names` follows a renaming, a merger and their undo.
    slot = models.CharField(max_length=MAX_NAME)
    phrase = models.TextField()
    key = models.TextField()
    value = models.TextField(blank=True)
    # Where it was taken from train. It counts only while that item is there, in train and unmasked.
    item = models.ForeignKey(
        Item, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )

    class Meta:
        indexes = [models.Index(fields=["dictionary", "key"], name="entry_by_key")]


@receiver(post_save, sender=Intent)
@receiver(post_save, sender=Slot)
def _saved(instance: Intent | Slot, **details: Any) -> None:
    stamp = LabelStamp(project_id=instance.project_id, value=uuid4())
    LabelStamp.objects.bulk_create(
        [stamp], update_conflicts=True, unique_fields=["project"], update_fields=["value"]
    )


@receiver(post_delete, sender=Intent)
@receiver(post_delete, sender=Slot)
@receiver(m2m_changed, sender=Slot.intents.through)
def _changed(instance: Intent | Slot, **details: Any) -> None:
    _stamp([instance.project_id])  # it makes no row, since the project itself may be going
