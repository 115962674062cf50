"""Work that goes on in the background."""

from datetime import datetime
from typing import Any, TypedDict

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from drf_spectacular.plumbing import resolve_type_hint
from pydantic import RootModel
from rest_framework import serializers

from annotation.api.bodies import Query
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply, typed
from annotation.datasets.report import Report
from annotation.datasets.uploads import IMPORT_TASK
from annotation.jobs import queueing
from annotation.jobs.attempts import ProgressState, Result
from annotation.jobs.declaring import Task
from annotation.jobs.models import Job, State
from annotation.projects.models import Project
from annotation.quality.reports import Basis, current_report


class JobSerializer(serializers.ModelSerializer):
    error = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = ["id", "task", "queue", "state", "error", "created_at", "started_at", "finished_at"]

    def get_error(self, job: Job) -> str | None:
        return job.problem.render(gettext) if job.problem else None


class ImportReport(Reply):
    """What an import did, and what it set aside."""

    added: int
    already_there: int
    answers: int
    finals: int
    no_context: int
    updated: int = 0
    extended: int = 0
    conflicts: list[str] = []
    kept_answers: int = 0
    own_answers: int = 0
    kept_splits: int = 0
    kept_details: int = 0
    moved_to_meta: list[str] = []
    ignored: list[str] = []
    passed_over: list[str] = []
    losses: dict[str, int] = {}
    notes: dict[str, list[str]] = {}


class JobResult(RootModel[ImportReport | dict[str, Any]]):
    """An import's report. Other tasks keep notes of their own here, and their results have addresses."""


class JobDetailSerializer(JobSerializer):
    progress = typed(resolve_type_hint(ProgressState))
    result = typed(JobResult, allow_null=True)
    sentences = serializers.SerializerMethodField(help_text="An import's report, in words.")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "progress", "result", "sentences"]

    def get_sentences(self, job: Job) -> list[str]:
        return Report(**job.result).sentences(gettext) if job.task == IMPORT_TASK.name and job.result else []


class JobFilter(Query):
    task: str | None = None
    state: State | None = None


class CurrentFigures(TypedDict):
    figures: Result
    computed_at: datetime | None
    busy: bool
    outdated: bool


def current_figures(project: Project, task: Task[Basis]) -> CurrentFigures:
    job, busy, outdated = current_report(project, task)
    return {
        "figures": job.result if job else None,
        "computed_at": job.finished_at if job else None,
        "busy": busy,
        "outdated": outdated,
    }


@operation(JobSerializer, paged=True)
def all_jobs(call: Call, query: JobFilter) -> QuerySet[Job]:
    """The project's jobs, newest first."""
    return call.project.jobs.filter(**query.given).defer("progress", "result").order_by("-pk")


@operation(JobDetailSerializer)
def one(call: Call, pk: int) -> Job:
    """A job with its progress and, once it is done, its result."""
    return get_object_or_404(call.project.jobs, pk=pk)


@operation()
def cancel(call: Call, pk: int) -> None:
    """Cancel a job."""
    queueing.cancel(get_object_or_404(call.project.jobs, pk=pk))
