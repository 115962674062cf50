from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Project


class Options(models.Model):
    """How a model helps with a project's labelling. A project without a row has its kind's defaults."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    suggest = models.BooleanField(
        _("Fill in the model's answer"),
        default=True,
        help_text=_("Annotators confirm it with Enter. Dev, test, gold and a fifth of the rest go without."),
    )
    active_learning = models.BooleanField(
        _("Hand out the most useful items first"),
        default=False,
        help_text=_(
            "First the typical training items of each group, then those that the model is unsure of."
        ),
    )
    quiet_retrains = models.BooleanField(
        _("Keep that order up to date with quiet retrains"),
        default=False,
        help_text=_("A quick model learns from the new labels in the background, and is then thrown away."),
    )
    retrain_every = models.PositiveIntegerField(
        _("New labels between automatic retrains"),
        default=0,
        help_text=_("Zero is never. It repeats the newest run's settings, without an uploaded corpus."),
    )
    # A retrain that fails or is cancelled must not start again at once.
    labels_at_retrain = models.PositiveIntegerField(default=0)

    @classmethod
    def of(cls, project: Project) -> "Options":
        is_on = project.kind.assistance.ORDERS_BY_DEFAULT
        stored = cls.objects.filter(project=project).first()
        return stored or cls(project=project, active_learning=is_on, quiet_retrains=is_on)
