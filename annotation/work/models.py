from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME
from annotation.projects.models import Item, Member, Project, SourceType


class SeatState(models.TextChoices):
    OPEN = "open", _("Open")
    LEASED = "leased", _("Reserved")
    SUBMITTED = "submitted", _("Counted")
    SURPLUS = "surplus", _("Surplus")  # answered after the seat had gone to someone else
    REJECTED = "rejected", _("Rejected")
    CHECKED = "checked", _("Gold")  # marked against the known answer, and never a vote
    SKIPPED = "skipped", _("Skipped")
    EXPIRED = "expired", _("Expired")


ANSWERED = (SeatState.SUBMITTED, SeatState.SURPLUS, SeatState.REJECTED, SeatState.CHECKED)


class Use(models.TextChoices):
    HIDDEN = "hidden", _("Hidden gold")
    TEST = "test", _("Qualification test")
    PRACTICE = "practice", _("Practice")


class Gold(models.Model):
    """An item's known answer. The item takes no more votes."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="gold")
    project = models.ForeignKey(Project, models.CASCADE, related_name="gold")
    value = models.JSONField()  # in the form of a stored answer
    use = models.CharField(_("Use"), max_length=10, choices=Use, default=Use.HIDDEN)
    explanation = models.TextField(_("Explanation"), blank=True, max_length=2000)


class _Offered(models.Manager["Suggestion"]):
    def get_queryset(self) -> models.QuerySet["Suggestion"]:
        return super().get_queryset().filter(is_offered=True)


class Suggestion(models.Model):
    """What a model or a rule would answer. It is never a vote.

    `Suggestion.stored` has an item's one for each source, and `objects` only the one that annotators get.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    value = models.JSONField()  # in the form of a stored answer
    source = models.CharField(max_length=10, choices=SourceType, default=SourceType.MODEL)
    source_name = models.CharField(max_length=MAX_NAME, blank=True)
    run_number = models.PositiveIntegerField(null=True)  # if the model is one of the project's runs
    is_offered = models.BooleanField(default=True)

    objects = _Offered()
    stored = models.Manager["Suggestion"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "source", "source_name"], name="source_suggests_once"),
            models.UniqueConstraint(fields=["item"], condition=Q(is_offered=True), name="one_is_offered"),
        ]


class Assignments(models.QuerySet["Assignment"]):
    def counted(self) -> "Assignments":
        """Those whose answer is a vote: not surplus, rejected or gold."""
        return self.filter(state=SeatState.SUBMITTED)


class Answers(models.QuerySet["Answer"]):
    def counted(self) -> "Answers":
        """The votes, in all their revisions. An assignment's last one stands."""
        return self.filter(assignment__state=SeatState.SUBMITTED)


class Assignment(models.Model):
    """A seat on an item. One that ends without an answer stays with its member, and a new row opens."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.RESTRICT, null=True, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=SeatState, default=SeatState.OPEN)
    # Open seats on items that no one has started wait until the started items are complete.
    unstarted = models.BooleanField(default=True)
    priority = models.IntegerField(default=0)  # among the unstarted seats, the lowest goes first
    place = models.PositiveIntegerField(default=0)  # the drawn order among those of equal priority
    held_back = models.BooleanField(default=False)  # an open seat's item is kept from hired workers
    # The started seat that this one took the place of. Empty if none was free, up to this row itself.
    bookmark = models.BigIntegerField(null=True)
    layout = models.JSONField(null=True)
    seen = models.JSONField(null=True)  # what is still on its annotator's screen, after an edit of the item
    # The model's answer when the item was handed out. It is kept where it was withheld too, to compare.
    suggestion = models.JSONField(null=True)
    saw_suggestion = models.BooleanField(default=False)
    # A gold item is handed out beside the seats: it takes none, and is marked instead of counted.
    gold_use = models.CharField(max_length=10, choices=Use, blank=True)
    right = models.PositiveSmallIntegerField(default=0)
    judged = models.PositiveSmallIntegerField(default=0)
    # None once its member may sit again, for parts that the item gained later.
    is_latest = models.BooleanField(null=True, default=True)
    # An item that parts from its copies takes duplicates of their votes along. They are no one's work.
    is_duplicate = models.BooleanField(default=False)
    leased_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)

    objects = Assignments.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "member", "is_latest"], name="member_sits_once"),
            models.UniqueConstraint(
                fields=["member"], condition=Q(state="leased"), name="member_holds_one_lease"
            ),
        ]
        indexes = [
            models.Index(
                fields=["project", "state", "unstarted", "priority", "place", "item"], name="seat_order"
            ),
            models.Index(
                fields=["project", "state", "unstarted", "held_back", "priority", "place", "item"],
                condition=Q(state="open", unstarted=True),
                name="seat_order_for_hired",
            ),
            models.Index(fields=["project", "state", "unstarted", "id"], name="seat_line"),
            models.Index(fields=["member", "state", "answered_at"], name="seats_of_member"),
        ]


class Answer(models.Model):
    """Only ever appended: an edit is a newer row of the same assignment."""

    assignment = models.ForeignKey(Assignment, models.RESTRICT, related_name="answers", db_index=False)
    value = models.JSONField()
    request_id = models.UUIDField(null=True)  # imported answers have none of these three
    guideline_version = models.PositiveIntegerField(null=True)
    seconds = models.FloatField(null=True)
    received_at = models.DateTimeField(default=timezone.now)

    objects = Answers.as_manager()

    class Meta:
        ordering = ["pk"]  # not by time, since a clock can be set back
        constraints = [
            models.UniqueConstraint(fields=["assignment", "request_id"], name="request_stored_once")
        ]
