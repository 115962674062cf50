"""Judges in the API."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.plumbing import resolve_type_hint
from rest_framework import serializers

from annotation.api.bodies import Query, Upload
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import JobSerializer
from annotation.api.operations import Call, operation, resource
from annotation.api.replies import Reply, typed
from annotation.api.schema import FILE
from annotation.forms.filling import fill
from annotation.jobs.models import Job
from annotation.projects.models import Project
from ranking.judges import exporting, managing
from ranking.judges.comparing import Comparison, compare
from ranking.judges.forms import JudgeForm
from ranking.judges.llm import planning
from ranking.judges.llm.endpoints import endpoint_names
from ranking.judges.llm.prompts import Message, current_opening
from ranking.judges.models import Judge
from ranking.judges.reading import Coverage, coverage


class JudgeSerializer(serializers.ModelSerializer):
    source = serializers.CharField(help_text="`file`, `run` or `llm`.")  # type: ignore[assignment]

    class Meta:
        model = Judge
        fields = ["id", "name", "source", "gives_grades", "run_number", "endpoint", "model", "created_at"]


class JudgeDetailSerializer(JudgeSerializer):
    coverage = serializers.SerializerMethodField()
    prompt = serializers.SerializerMethodField(help_text="What each request to a language model begins with.")

    class Meta(JudgeSerializer.Meta):
        fields = [*JudgeSerializer.Meta.fields, "coverage", "prompt"]

    def get_coverage(self, judge: Judge) -> Coverage:
        return coverage(judge)

    def get_prompt(self, judge: Judge) -> list[Message]:
        return current_opening(judge)


class JudgeComparisonSerializer(serializers.Serializer):
    judge = serializers.CharField(help_text="Its name. Its grades are model-labelled.")
    figures = typed(resolve_type_hint(Comparison))


class JudgePreviewSerializer(serializers.Serializer):
    preview = typed(resolve_type_hint(planning.Preview))


class Endpoints(Reply):
    endpoints: list[str]


@fields_of(JudgeForm)
class JudgeRequest(Upload, FormBody):
    """With one of `file`, `run` and `llm`."""


class ToPreview(Query):
    name: str
    llm: str
    replace: bool = False
    retry: bool = False


@operation(JudgeSerializer, paged=True)
def all_judges(call: Call) -> QuerySet[Judge]:
    """The project's judges, by name."""
    return _ranking(call).judges.all()


@operation(JobSerializer, status=202)
def start(call: Call, body: JudgeRequest) -> Job:
    """Store a model's judgments, which are never votes.

    A name that is in use adds to that judge. The job's result has the judge's id under `judge`.
    """
    return managing.start(_ranking(call), call.user, **body.fill(JudgeForm()).cleaned_data)


@operation(Endpoints)
def endpoints(call: Call) -> dict[str, list[str]]:
    """The names that `llm` may have. Only the operator can add one."""
    _ranking(call)
    return {"endpoints": endpoint_names()}


@operation(JudgePreviewSerializer)
def preview(call: Call, query: ToPreview) -> dict[str, planning.Preview]:
    """What a language model would be sent, and in how many requests."""
    project, asked = _ranking(call), fill(JudgeForm(), query.given).cleaned_data
    return {"preview": planning.preview(project, asked["name"], asked["llm"], query.replace, query.retry)}


@operation(JudgeDetailSerializer)
def one(call: Call, pk: int) -> Judge:
    """A judge, with how many replies it has judged."""
    return get_object_or_404(call.project.judges, pk=pk)


@operation(JudgeComparisonSerializer)
def agreement(call: Call, pk: int) -> dict[str, object]:
    """The judge against people: α, the confusion table, its bias and the worst disagreements."""
    judge = get_object_or_404(call.project.judges, pk=pk)
    return {"judge": judge.name, "figures": compare(judge)}


@operation(FILE)
def judgments(call: Call, pk: int) -> HttpResponseBase:
    """Its model-labelled judgments as JSON Lines, in the shape that `file` takes."""
    return exporting.download(get_object_or_404(call.project.judges, pk=pk), call.user)


@operation()
def remove(call: Call, pk: int) -> None:
    """Delete a judge with its judgments."""
    managing.delete(get_object_or_404(call.project.judges, pk=pk), call.user)


def _ranking(call: Call) -> Project:
    if call.project.kind_name != "ranking":
        raise Http404
    return call.project


_JUDGES = "projects/<str:slug>/judges"

urlpatterns = [
    resource(f"{_JUDGES}/", "judges", get=all_judges, post=start),
    resource(f"{_JUDGES}/endpoints/", "judge-endpoints", get=endpoints),
    resource(f"{_JUDGES}/preview/", "judge-preview", get=preview),
    resource(f"{_JUDGES}/<int:pk>/", "judge", get=one, delete=remove),
    resource(f"{_JUDGES}/<int:pk>/agreement/", "judge-agreement", get=agreement),
    resource(f"{_JUDGES}/<int:pk>/judgments/", "judgments", get=judgments),
]
