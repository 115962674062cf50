from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.accounts.models import User
from annotation.projects.models import Project


class Action(models.TextChoices):
    """The values are stored and the API shows them, so they never change."""

    EXPORT = "export", _("Exported")
    UNDO_IMPORT = "undo import", _("Undid an import")
    REJECT = "reject", _("Rejected answers")
    COUNT_AGAIN = "count again", _("Counted answers again")
    PROMOTE = "promote", _("Promoted a model")
    ROLL_BACK = "roll back", _("Rolled back")
    SET_THRESHOLD = "set threshold", _("Set a threshold")
    DELETE = "delete", _("Deleted")
    DELETE_VECTORS = "delete vectors", _("Deleted word vectors")
    DELETE_JUDGE = "delete judge", _("Deleted a judge")
    SEND_TO_JUDGE = "send to judge", _("Sent replies to a language model")
    RESTORE = "restore", _("Restored")
    PURGE = "purge", _("Purged")
    ANONYMISE = "anonymise", _("Anonymised a member")
    RESET_PASSWORD = "reset password", _("Reset a password")
    BACK_UP = "back up", _("Made a backup")
    RESTORE_BACKUP = "restore backup", _("Restored a backup")


class AuditEntry(models.Model):
    """Who did what. It outlives its project, so it also keeps the project's short name."""

    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # null: a command
    action = models.CharField(max_length=40)  # an `Action`; without `choices`, a new one needs no migration
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="audit_entries")
    project_slug = models.CharField(max_length=64, blank=True)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
