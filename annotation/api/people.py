"""Members, invitations, and how well people agree."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers

from annotation.accounts.links import link_to
from annotation.api.figures import Statistics
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import CurrentFigures, current_figures
from annotation.api.operations import Call, operation
from annotation.api.replies import typed
from annotation.core import Json
from annotation.forms.projects import InvitationForm
from annotation.projects.members import invite, open_invitations
from annotation.projects.models import Invitation, Member, SourceType
from annotation.projects.rights import others_of, suspendable_by
from annotation.quality.progress import members_at_work
from annotation.quality.statistics import STATISTICS_TASK
from annotation.work.labelling import set_active
from annotation.work.rejecting import set_rejected


class MemberSerializer(serializers.ModelSerializer):
    has_account = serializers.SerializerMethodField(help_text="False for a name from a file.")
    reliability = typed(dict[str, float], allow_null=True, help_text="Their `agreement` with the others.")
    done = serializers.IntegerField(help_text="Items answered.")
    last_answer = serializers.DateTimeField(allow_null=True)
    pace = serializers.FloatField(allow_null=True, help_text="Mean seconds an item.")

    class Meta:
        model = Member
        fields = [
            *["id", "name", "role", "has_account", "active", "rejected", "standing", "reliability"],
            *["done", "last_answer", "pace"],
        ]

    def get_has_account(self, member: Member) -> bool:
        return member.source == SourceType.PERSON


class InvitationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Invitation
        fields = ["id", "role", "created_at", "expires_at"]


class LinkSerializer(serializers.Serializer):
    link = serializers.URLField()


@fields_of(InvitationForm)
class NewInvitation(FormBody):
    pass


@operation(MemberSerializer, paged=True)
def members(call: Call) -> QuerySet[Member]:
    """The members, the busiest first."""
    return members_at_work(call.project)


@operation(MemberSerializer)
def member(call: Call, pk: int) -> Member:
    """One member."""
    return get_object_or_404(members_at_work(call.project), pk=pk)


@operation()
def suspend(call: Call, pk: int) -> None:
    """Suspend a member. Their answers stay."""
    set_active(get_object_or_404(suspendable_by(call.member), pk=pk), False)


@operation()
def resume(call: Call, pk: int) -> None:
    """Let back a member who was suspended, paused or failed."""
    set_active(get_object_or_404(suspendable_by(call.member), pk=pk), True)


@operation()
def reject(call: Call, pk: int) -> None:
    """Set a member's answers aside, and open their seats again."""
    set_rejected(get_object_or_404(others_of(call.member), pk=pk), True, call.user)


@operation()
def undo_rejection(call: Call, pk: int) -> None:
    """Count a rejected member's answers again."""
    set_rejected(get_object_or_404(others_of(call.member), pk=pk), False, call.user)


@operation(InvitationSerializer, paged=True)
def invitations(call: Call) -> QuerySet[Invitation]:
    """The invitations that are still valid."""
    return open_invitations().filter(project=call.project).order_by("-pk")


@operation(LinkSerializer, status=201)
def create_invitation(call: Call, body: NewInvitation) -> Json:
    """Make an invitation. Its link cannot be read again."""
    secret = invite(call.project, **body.fill(InvitationForm()).cleaned_data)
    return {"link": link_to(reverse("join", args=[secret]), call)}


@operation()
def revoke_invitation(call: Call, pk: int) -> None:
    """Revoke an invitation."""
    get_object_or_404(call.project.invitations, pk=pk).delete()


@operation(Statistics)
def statistics(call: Call) -> CurrentFigures:
    """Agreement and conduct, for the project and for each annotator, as a worker last computed them."""
    return current_figures(call.project, STATISTICS_TASK)
