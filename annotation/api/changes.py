"""Corrections and other large changes: how far they are, and their undo."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from annotation.api.operations import Call, operation
from annotation.changes.models import Change
from annotation.corrections import history, undoing
from annotation.projects.models import Role


class ChangeSerializer(serializers.ModelSerializer):
    by = serializers.CharField(source="by.username", allow_null=True, help_text="Null for a command.")
    count = serializers.IntegerField(help_text="The items or answers that it has changed so far.")
    fraction = serializers.FloatField(help_text="How far it is, from 0 to 1.")
    error = serializers.SerializerMethodField(help_text="Why it turned back, if it did.")
    left_alone = serializers.IntegerField(help_text="The items that it passed over for later work on them.")
    detail = serializers.SerializerMethodField(help_text="Such as the intent that it set.")
    state = serializers.SerializerMethodField()
    can_undo = serializers.SerializerMethodField(help_text="Whether you can undo it now.")

    class Meta:
        model = Change
        fields = ["id", "operation", "by", "count", "fraction", "error", "created_at", "finished_at"]
        fields += ["detail", "left_alone", "undoes", "state", "can_undo"]

    def get_detail(self, change: Change) -> str:
        return history.detail_of(change)

    def get_state(self, change: Change) -> history.Standing:
        return history.standing_of(change)

    def get_can_undo(self, change: Change) -> bool:
        return history.can_undo(self.context["request"].member, change)

    def get_error(self, change: Change) -> str | None:
        return change.problem.render(gettext) if change.problem else None


@operation(ChangeSerializer, Role.REVIEWER, paged=True)
def all_changes(call: Call) -> QuerySet[Change]:
    """The project's changes, newest first. One that has no `finished_at` is under way."""
    return call.project.changes.select_related("by").defer("params").order_by("-pk")


@operation(ChangeSerializer, Role.REVIEWER)
def one(call: Call, pk: int) -> Change:
    """A change, to see whether it has ended."""
    return get_object_or_404(call.project.changes.defer("params"), pk=pk)


@operation(ChangeSerializer, Role.REVIEWER, status=201)
def undo(call: Call, pk: int) -> Change:
    """Undo a change, but for later work on its items. Gives the undo. A reviewer may undo their own."""
    change = get_object_or_404(call.project.changes, pk=pk)
    if not history.may_undo(call.member, change):
        raise PermissionDenied
    return undoing.undo(change, call.user)
