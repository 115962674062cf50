"""Deleting and anonymising, the audit log, and the installation's status."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.bodies import Query
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation
from annotation.api.projects import ProjectSerializer
from annotation.api.replies import Reply
from annotation.audit.models import AuditEntry
from annotation.audit.reading import entries_for
from annotation.core import Json
from annotation.forms.deleting import PurgeForm
from annotation.operations import anonymising, deleting, status
from annotation.operations.models import Deletion
from annotation.projects.models import Project
from annotation.projects.rights import others_of, require_researcher


class DeletionSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(source="pk")

    class Meta:
        model = Deletion
        fields = ["id", "slug", "is_purging", "created_at"]


class AuditEntrySerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True, help_text="Null for a command.")

    class Meta:
        model = AuditEntry
        fields = ["user", "action", "project_slug", "detail", "created_at"]


class InstallationStatus(Reply):
    parts: status.Parts
    queues: list[status.QueueStatus]
    workers: list[status.WorkerStatus]


@fields_of(PurgeForm)
class Purge(FormBody):
    """The project's short name, to confirm."""


class AuditFilter(Query):
    action: str | None = None
    project_slug: str | None = None


@operation()
def delete_project(call: Call) -> None:
    """Delete a project. It can be restored until it is purged."""
    deleting.delete(call.project, call.user)


@operation(DeletionSerializer, paged=True)
def deleted(call: Call) -> list[Deletion]:
    """The deleted projects that you may restore or purge."""
    return deleting.deleted_for(call.user)


@operation(ProjectSerializer)
def restore(call: Call, pk: int) -> Project:
    """Bring a deleted project back."""
    return deleting.restore(deleting.deletion_or_404(call.user, pk), call.user)


@operation(status=202)
def purge(call: Call, pk: int, body: Purge) -> None:
    """Remove a deleted project's rows and files, for good."""
    deletion = deleting.deletion_or_404(call.user, pk)
    body.fill(PurgeForm(None, deletion))
    deleting.begin_purge(deletion, call.user)


@operation()
def anonymise(call: Call, pk: int) -> None:
    """Keep a member's work under a name that says nothing. It cannot be undone."""
    anonymising.anonymise(get_object_or_404(others_of(call.member), pk=pk), call.user)


@operation(AuditEntrySerializer, paged=True)
def audit_log(call: Call, query: AuditFilter) -> QuerySet[AuditEntry]:
    """Who exported, rejected, promoted or deleted, in the projects of which you are a researcher."""
    return entries_for(call.user).filter(**query.given)


@operation(InstallationStatus)
def installation(call: Call) -> Json:
    """The state of the installation's `parts`, `queues` and `workers`, for a researcher of any project."""
    require_researcher(call.user)
    return {"parts": status.parts(), "queues": status.queues(), "workers": status.workers()}
