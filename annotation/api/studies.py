"""“Reproduce the paper”."""

from collections.abc import Mapping

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation
from annotation.api.replies import OfKind
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.evaluation.studies import Design, cancel_runs, outcomes, queue_study
from annotation.forms.training import StudyForm
from annotation.training.models import Study
from annotation.training.vectors import find_vectors


class StudySerializer(serializers.ModelSerializer):
    class Meta:
        model = Study
        fields = ["id", "created_at", "runs"]


@fields_of(StudyForm)
class NewStudy(FormBody):
    vectors: str | None = None
    """The name of word vectors. The default is the general ones for Japanese, else ones from train."""
    params: Json = {}
    """Each goes to every model that has such a parameter."""


@operation(StudySerializer, paged=True)
def all_studies(call: Call) -> QuerySet[Study]:
    """The studies, newest first."""
    return call.project.studies.prefetch_related("runs")


@operation(StudySerializer, status=202)
def start(call: Call, body: NewStudy) -> Study:
    """Queue a run for each of the paper's methods and each seed."""
    vectors = find_vectors(body.vectors, call.project) if body.vectors else None
    given = body.fill(StudyForm(None, call.project)).cleaned_data
    return queue_study(call.project, Design(given["preset"], given["seeds"], vectors, body.params), call.user)


@operation(OfKind)
def report(call: Call, pk: int) -> Mapping[str, object]:
    """The paper's tables, from the runs that have finished."""
    if produced := outcomes(get_object_or_404(call.project.studies, pk=pk)):
        return call.project.kind.report(produced)
    raise Problem("No run of this study has finished yet.")


@operation()
def cancel(call: Call, pk: int) -> None:
    """Cancel the runs that have not finished."""
    cancel_runs(get_object_or_404(call.project.studies, pk=pk))
