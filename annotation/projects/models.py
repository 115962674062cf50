from datetime import timedelta
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.accounts.models import User
from annotation.core import Json
from annotation.core.options import parse_options
from annotation.core.search import searchable
from annotation.core.text import MAX_NAME
from annotation.db import locks
from annotation.db.shared_rows import SharedRow
from annotation.kinds.gold import GoldRules
from annotation.kinds.protocol import TaskKind
from annotation.projects.kinds import all_kinds

MAX_OVERLAP = 100
SILENT_AFTER = timedelta(seconds=45)


class Project(SharedRow):
    name = models.CharField(_("Name"), max_length=100)
    slug = models.CharField(
        _("Short name"),
        max_length=64,
        unique=True,
        help_text=_("Used in addresses and commands. It cannot be changed later."),
        validators=[
            RegexValidator(r"^\w[\w.-]*\Z", _("Use letters, digits, dots, hyphens and underscores."))
        ],
    )
    kind_name = models.CharField(max_length=20)
    guideline = models.TextField(
        _("Guideline"),
        blank=True,
        help_text=_("Annotators see it beside their work. Markdown is understood."),
    )
    guideline_version = models.PositiveIntegerField(default=1)
    overlap = models.PositiveSmallIntegerField(
        _("People per item"), default=3, validators=[MinValueValidator(1), MaxValueValidator(MAX_OVERLAP)]
    )
    lease_minutes = models.PositiveSmallIntegerField(
        _("Minutes an item is reserved"),
        default=15,
        help_text=_("After that, someone else may take the seat."),
        validators=[MinValueValidator(1), MaxValueValidator(7 * 24 * 60)],
    )
    dev_share = models.PositiveSmallIntegerField(_("Dev %"), default=10)
    test_share = models.PositiveSmallIntegerField(_("Test %"), default=10)
    rule_values = models.JSONField(default=dict, blank=True)
    gold_values = models.JSONField(default=dict, blank=True)
    synthetic = models.BooleanField(default=False)
    scoring_requested = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def kind(self) -> TaskKind["Project"]:
        return all_kinds()[self.kind_name]

    @property
    def rules(self) -> Any:
        return parse_options(self.kind.rules, self.rule_values)

    @property
    def gold_rules(self) -> GoldRules:
        return parse_options(GoldRules, self.gold_values)

    @property
    def train_share(self) -> int:
        return 100 - self.dev_share - self.test_share

    def lock(self, *rows: models.Model) -> None:
        """Make the open transaction the only one that changes this project's seats, answers or labels.

        The project and `rows` are read again, since anything may have changed during the wait.
        """
        locks.lock(self.pk)
        for row in (self, *rows):
            stored = type(row)._base_manager.get(pk=row.pk)
            for field in row._meta.concrete_fields:  # `refresh_from_db` would also drop the related rows
                setattr(row, field.attname, getattr(stored, field.attname))


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = "annotator", _("Annotator")
    REVIEWER = "reviewer", _("Reviewer")
    RESEARCHER = "researcher", _("Researcher")


def covers(role: str, needed: str) -> bool:
    return Role.values.index(role) >= Role.values.index(needed)


class Standing(models.TextChoices):
    NEW = "new", _("Not started")  # practice and the test come first
    QUALIFIED = "qualified", _("Qualified")
    FAILED = "failed", _("Failed the test")
    PAUSED = "paused", _("Paused")  # fell below the bar on hidden gold


class SourceType(models.TextChoices):
    """Who or what made an answer, a suggestion, a final label or a candidate."""

    PERSON = "person", _("A person")  # signed in here
    IMPORTED = "imported", _("From a file")
    MODEL = "model", _("A model")
    RULE = "rule", _("A rule")


class Member(SharedRow):
    """An account's place in a project, or an annotator known only by a name in an imported file.

    A member is the source of their answers. No model or rule can be one, so none can take a seat or vote.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    source = models.CharField(max_length=10, choices=SourceType)
    name = models.CharField(max_length=MAX_NAME)
    role = models.CharField(max_length=20, choices=Role, default=Role.ANNOTATOR)
    active = models.BooleanField(default=True)
    rejected = models.BooleanField(default=False)
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.NEW)
    # Someone who is let back in is judged afresh, or the same mistakes would pause them again.
    judged_since = models.DateTimeField(null=True)
    reliability = models.JSONField(null=True)  # as last estimated; it can always be estimated again
    gold_record = models.JSONField(null=True)  # the sums of their hidden gold; if empty, they are made again

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="account_joins_once"),
            models.UniqueConstraint(
                fields=["project", "name"], condition=Q(source="imported"), name="imported_name_once"
            ),
            models.CheckConstraint(
                condition=Q(source="person", user__isnull=False) | Q(source="imported", user=None),
                name="only_people_vote",
            ),
        ]

    def save(self, *args: Any, **options: Any) -> None:
        self.source = self.source or (SourceType.PERSON if self.user_id else SourceType.IMPORTED)
        super().save(*args, **options)


class Invitation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(_("Role"), max_length=20, choices=Role, default=Role.ANNOTATOR)
    fingerprint = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()


class Privacy(models.TextChoices):
    CLEAN = "clean"
    SUSPECT = "suspect"  # no crowd worker gets it until a researcher has looked
    MASKED = "masked"
    ALLOWED = "allowed"
    LEFT_OUT = "left_out"  # withdrawn for a detail in it, and for no other reason


class Stage(models.TextChoices):
    LOADING = "loading"
    OPENING = "opening"  # whole: its additions are being applied, and its seats opened
    DONE = "done"
    REMOVING = "removing"
    UNDONE = "undone"


HIDDEN = (Stage.LOADING, Stage.REMOVING)
UNDER_WAY = (Stage.LOADING, Stage.OPENING, Stage.REMOVING)


class Import(models.Model):
    """Rows arrive and leave in many short transactions. One change of `stage` shows or hides them all."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.LOADING, db_index=True)
    files = models.JSONField(default=list)
    report = models.JSONField(null=True)  # once it is whole
    # What it brought beside items, for an undo to take away.
    annotators = models.JSONField(default=list)
    labels = models.JSONField(default=list)
    opened_up_to = models.BigIntegerField(default=0)
    # The process that works on it touches it at every step. Another takes a silent one over.
    touched_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)


def silent_imports() -> models.QuerySet[Import]:
    return Import.objects.filter(stage__in=UNDER_WAY, touched_at__lt=timezone.now() - SILENT_AFTER)


class _Whole(models.Manager["Item"]):
    def get_queryset(self) -> models.QuerySet["Item"]:
        return super().get_queryset().exclude(origin__in=Import.objects.filter(stage__in=HIDDEN))


class _InUse(_Whole):
    def get_queryset(self) -> models.QuerySet["Item"]:
        return super().get_queryset().filter(withdrawn=False)


class Item(models.Model):
    """`project.items` has those in use, and `Item.objects` the withdrawn too.

    Only `Item.stored` has those of an import that is not whole.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    key = models.CharField(max_length=MAX_NAME)  # the record's id
    content = models.JSONField()
    meta = models.JSONField(null=True)
    search_text = models.TextField()
    group = models.CharField(max_length=MAX_NAME, blank=True)
    group_digest = models.CharField(max_length=24)
    split = models.CharField(max_length=5)
    split_is_named = models.BooleanField(default=False)
    overlap = models.PositiveSmallIntegerField()
    has_own_overlap = models.BooleanField(default=False)  # otherwise it follows the project's
    # The `overlap` and `adaptive` under which it got its label, if the settings have asked for more since.
    finished_under = models.JSONField(null=True)
    needs_answers = models.BooleanField(default=True)
    # Whatever could change the label raises `version`, and scoring catches up with it.
    version = models.PositiveIntegerField(default=1)
    scored_version = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(null=True)  # when `version` last rose
    withdrawn = models.BooleanField(default=False)
    privacy = models.CharField(max_length=10, choices=Privacy, default=Privacy.CLEAN)
    unmasked = models.JSONField(null=True)  # the content as it was imported, while it is masked
    masked_as = models.JSONField(null=True)  # what stands for its `id`, `group` or `meta`, while masked
    origin = models.ForeignKey(Import, models.RESTRICT, null=True, related_name="+")
    text_digest = models.CharField(max_length=24, default="")  # of its unmasked texts; copies have the same
    occurrences = models.PositiveIntegerField(default=1)  # how many items in use have that digest
    # The item that holds the seats and answers which this one shares; see `work.copies`.
    copy_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", db_index=False)

    stored = models.Manager["Item"]()
    objects = _Whole()
    in_use = _InUse()

    class Meta:
        default_manager_name = "in_use"
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="id_once_per_project")]
        indexes = [
            models.Index(fields=["project", "group_digest"], name="item_by_group"),
            models.Index(fields=["project", "text_digest"], name="item_by_text"),
            models.Index(fields=["copy_of"], condition=Q(copy_of__isnull=False), name="copies_of_item"),
            models.Index(
                fields=["project", "id"], condition=Q(version__gt=F("scored_version")), name="unscored"
            ),
        ]

    @property
    def title(self) -> str:
        return self.project.kind.texts(self.content)[0]

    @property
    def envelope(self) -> Json:
        """Its record's shared fields as they may be shown. `key`, `group` and `meta` stay as imported."""
        imported = {"id": self.key, "group": self.group or None, "split": self.split, "meta": self.meta}
        return imported | (self.masked_as or {})

    def index(self, texts: list[str]) -> None:
        """Set what follows from the content's texts."""
        shown = self.envelope
        self.search_text = "\n".join(map(searchable, [shown["id"], shown["group"] or "", *texts]))
