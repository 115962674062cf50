from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.projects.models import Item, Member, Project


class Seat(models.TextChoices):
    OPEN = "open", _("Open")
    LEASED = "leased", _("Reserved")
    SUBMITTED = "submitted", _("Counted")
    SURPLUS = "surplus", _("Surplus")  # answered after the seat had gone to someone else
    REJECTED = "rejected", _("Rejected")
    SKIPPED = "skipped", _("Skipped")
    EXPIRED = "expired", _("Expired")


ANSWERED = (Seat.SUBMITTED, Seat.SURPLUS, Seat.REJECTED)


class Assignment(models.Model):
    """A seat on an item. One that ends without an answer stays with its member, and a new row opens."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments")
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.RESTRICT, null=True, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=Seat, default=Seat.OPEN)
    # Open seats on items that no one has started wait until the started items are complete.
    unstarted = models.BooleanField(default=True)
    layout = models.JSONField(null=True)
    leased_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "member"], name="member_sits_once"),
            models.UniqueConstraint(
                fields=["member"], condition=Q(state="leased"), name="member_holds_one_lease"
            ),
        ]
        indexes = [
            models.Index(fields=["project", "state", "unstarted", "item"], name="seat_order"),
            models.Index(fields=["member", "state", "answered_at"], name="seats_of_member"),
        ]


class Answer(models.Model):
    """Only ever appended: an edit is a newer row of the same assignment."""

    assignment = models.ForeignKey(Assignment, models.RESTRICT, related_name="answers", db_index=False)
    value = models.JSONField()
    request_id = models.UUIDField(null=True)  # imported answers have none of these three
    guideline_version = models.PositiveIntegerField(null=True)
    seconds = models.FloatField(null=True)
    # When the request came. Requests that wait for the database are not served in order.
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["received_at", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "request_id"], name="request_stored_once")
        ]
