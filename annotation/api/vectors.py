"""Word vectors."""

from typing import Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.bodies import Query, Upload
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import JobSerializer
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply, Values, typed
from annotation.core import Json
from annotation.core.options import parse_options
from annotation.core.problems import located
from annotation.forms.filling import changed_options
from annotation.forms.training import AddVectorsForm, TrainVectorsForm
from annotation.jobs.models import Job
from annotation.kinds.vector_params import PRESETS, VectorParams
from annotation.operations.discarding import delete_vectors
from annotation.training import inspecting
from annotation.training.inspecting import COVERAGE_ITEMS
from annotation.training.models import Vectors
from annotation.training.vectors import queue_vectors, vectors_for


class Inspection(Reply):
    coverage: inspecting.Coverage
    neighbours: list[tuple[str, float]]
    """The nearest words, with their cosines."""


class VectorsSerializer(serializers.ModelSerializer):
    params = typed(Values)

    class Meta:
        model = Vectors
        fields = ["id", "name", "words", "size", "params", "created_at"]


@fields_of(TrainVectorsForm)
class VectorsToTrain(Upload, FormBody):
    preset: Literal["compact", "paper"] = "compact"
    params: Json = {}


@fields_of(AddVectorsForm)
class VectorsToAdd(Upload, FormBody):
    pass


class Word(Query):
    word: str = ""


@operation(VectorsSerializer, paged=True)
def all_vectors(call: Call) -> QuerySet[Vectors]:
    """The project's own word vectors, and those that all projects share."""
    return vectors_for(call.project).order_by("name", "pk")


@operation(JobSerializer, status=202)
def train(call: Call, body: VectorsToTrain) -> Job:
    """Train word2vec on a corpus."""
    given = body.fill(TrainVectorsForm({}, None, call.project)).cleaned_data
    with located(field="params"):
        params = changed_options(parse_options(VectorParams, PRESETS[body.preset]), body.params)
    return queue_vectors(call.project, given["name"], given["corpora"], params)


@operation(JobSerializer, status=202)
def add(call: Call, body: VectorsToAdd) -> Job:
    """Add vectors that were trained elsewhere."""
    given = body.fill(AddVectorsForm({}, None, call.project)).cleaned_data
    return queue_vectors(call.project, given["name"], [given["file"]], None)


@operation()
def remove(call: Call, pk: int) -> None:
    """Delete vectors that no run uses. Those that all projects share take an administrator."""
    delete_vectors(get_object_or_404(vectors_for(call.project), pk=pk), call.user)


@operation(Inspection)
def inspect(call: Call, pk: int, query: Word) -> Json:
    """Their `coverage` of a sample of the project's items, and the `neighbours` of a word."""
    vectors, word = get_object_or_404(vectors_for(call.project), pk=pk), query.word.strip()[:100]
    return {
        "coverage": inspecting.coverage(vectors, call.project, COVERAGE_ITEMS),
        "neighbours": inspecting.neighbours(vectors, word) if word else [],
    }
