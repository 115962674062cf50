import secrets
from decimal import Decimal
from functools import cached_property

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME
from annotation.crowd.codes import ENDINGS, Outcome, new_code
from annotation.db.shared_rows import SharedRow
from annotation.projects.models import Member, Project
from annotation.work.models import Assignment


def new_key() -> str:
    return secrets.token_hex(12)


CODE_FIELDS = {
    Outcome.FINISHED: "fixed_code",
    Outcome.UNFINISHED: "unfinished_code",
    Outcome.FAILED: "failed_code",
    Outcome.NO_WORK: "no_work_code",
}


class Campaign(SharedRow):
    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    name = models.CharField(_("Name"), max_length=100, help_text=_("Workers see it."))
    key = models.CharField(max_length=40, unique=True, default=new_key)  # in the link, which is published
    is_open = models.BooleanField(default=False)
    launched_at = models.DateTimeField(null=True)
    consent_text = models.TextField(
        _("Consent text"),
        max_length=20_000,
        help_text=_("Markdown is understood. After a change, every worker is asked to agree again."),
    )
    consent_version = models.PositiveIntegerField(default=1)
    items_per_worker = models.PositiveIntegerField(
        _("Items per worker"),
        default=50,
        help_text=_("Practice, test and gold items count, and are paid."),
        validators=[MinValueValidator(1), MaxValueValidator(100_000)],
    )
    rate = models.DecimalField(
        _("Pay per item"),
        help_text=_("A change applies to items handed out from then on."),
        max_digits=12,
        decimal_places=4,
        validators=[MinValueValidator(Decimal("0.0001"))],
    )
    reward = models.DecimalField(
        _("Reward per submission"),
        help_text=_(
            "What the platform pays when you approve one. Empty means the pay for all of a worker's items."
        ),
        max_digits=12,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal(0))],
    )
    budget = models.DecimalField(
        _("Total budget"),
        max_digits=14,
        decimal_places=2,
        help_text=_("Without the platform's fees."),
        validators=[MinValueValidator(Decimal(0))],
    )
    currency = models.CharField(_("Currency"), max_length=8, default="JPY")
    last_day = models.DateField(
        _("Last day"), help_text=_("In UTC: it ends at 9:00 the next morning in Japan.")
    )
    id_parameter = models.CharField(
        _("Name of the worker id in the link"),
        max_length=40,
        blank=True,
        default="PROLIFIC_PID",
        validators=[
            RegexValidator(r"^[A-Za-z][\w.-]*\Z", _("Use letters, digits, dots, hyphens and underscores."))
        ],
    )
    fixed_code = models.CharField(
        _("Fixed completion code"),
        max_length=64,
        blank=True,
        help_text=_("For those who finish. Where a code is left empty, each worker gets one of their own."),
    )
    unfinished_code = models.CharField(_("Code for stopping early"), max_length=64, blank=True)
    failed_code = models.CharField(_("Code for failing the checks"), max_length=64, blank=True)
    no_work_code = models.CharField(_("Code for doing no item"), max_length=64, blank=True)
    return_address = models.CharField(
        _("Return address"),
        max_length=500,
        blank=True,
        help_text=_("Where a worker is sent at the end. {code} stands for their code."),
        validators=[URLValidator(["http", "https"])],
    )
    joins_per_hour = models.PositiveIntegerField(
        _("New workers an hour from one address"),
        default=10,
        help_text=_("Raise it for a class that shares a network."),
        validators=[MinValueValidator(1), MaxValueValidator(100_000)],
    )
    # At least what is spent and set aside. Only near the budget, or when it is empty, are those added up.
    promised = models.DecimalField(max_digits=18, decimal_places=4, null=True, editable=False)
    collected = models.JSONField(default=list)  # the id, code and status of each row that the platform gave
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def fixed_codes(self) -> dict[Outcome, str]:
        return {outcome: code for outcome, name in CODE_FIELDS.items() if (code := getattr(self, name))}

    @property
    def submission_reward(self) -> Decimal:
        return self.rate * self.items_per_worker if self.reward is None else self.reward

    @property
    def spent(self) -> Decimal:
        return round(self.paid.aggregate(sum=models.Sum("rate", default=0))["sum"], 4)  # SQLite adds floats

    @property
    def has_expired(self) -> bool:
        return timezone.now().date() > self.last_day


class Worker(SharedRow):
    """A pseudonymous member. One serves for all of a project's campaigns, so no one gets an item twice."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="worker")
    platform_id = models.CharField(max_length=MAX_NAME, blank=True, db_index=True)  # where a link gave none
    # The same for all who work at one browser, which gets no item twice. Empty for someone alone at theirs.
    shared_browser = models.CharField(max_length=40, blank=True)


class Participation(SharedRow):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participations")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="participations")
    own_code = models.CharField(max_length=12, unique=True, default=new_code)
    consent_version = models.PositiveIntegerField()
    origin = models.CharField(max_length=64)  # a keyed hash of the address and the hour, to limit joins
    given_id = models.CharField(max_length=MAX_NAME, blank=True, db_index=True)  # in this campaign's link
    entered_at = models.DateTimeField(default=timezone.now)  # for a request that names no campaign
    # The item that this campaign's page last showed them. The budget sets its pay aside until it is answered.
    held = models.ForeignKey(Assignment, models.SET_NULL, null=True, related_name="+")
    held_rate = models.DecimalField(max_digits=12, decimal_places=4, default=0)
    has_left = models.BooleanField(default=False)
    outcome = models.CharField(max_length=10, blank=True)  # once its code was shown, until they work again

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "worker"], name="worker_takes_part_once")]
        indexes = [models.Index(fields=["campaign", "held"], name="set_aside")]

    @cached_property
    def items_paid(self) -> int:
        return self.commissions.count()

    @property
    def platform_id(self) -> str:
        return self.given_id or self.worker.platform_id

    @property
    def code(self) -> str:
        return self.code_for(Outcome(self.outcome or Outcome.FINISHED))

    def code_for(self, outcome: Outcome) -> str:
        own = f"{self.own_code}-{ENDINGS[outcome]}" if outcome in ENDINGS else self.own_code
        return self.campaign.fixed_codes.get(outcome, own)


class Consent(models.Model):
    """Only ever appended."""

    participation = models.ForeignKey(Participation, models.CASCADE, related_name="consents")
    version = models.PositiveIntegerField()
    text = models.TextField()
    given_at = models.DateTimeField(auto_now_add=True)


class Commission(models.Model):
    """An item that a worker has answered, and the pay for it."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True, related_name="commission")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="paid", db_index=False)
    participation = models.ForeignKey(Participation, models.CASCADE, related_name="commissions")
    rate = models.DecimalField(max_digits=12, decimal_places=4)
    seconds = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["campaign", "rate"], name="spending")]
