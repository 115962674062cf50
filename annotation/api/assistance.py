"""A model's help: its switches, the effect of its suggestions, and the labels that it doubts."""

from rest_framework import serializers

from annotation.api.bodies import Query
from annotation.api.changes import ChangeSerializer
from annotation.api.figures import Computed, Effect
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import CurrentFigures, JobSerializer, current_figures
from annotation.api.operations import Call, Rows, operation
from annotation.api.replies import Reply
from annotation.assistance import watching
from annotation.assistance.choosing import NEXT_TASK, current_choice, with_ids
from annotation.assistance.doubts import DOUBTS_TASK, request_doubts, rows_of, strongest_first
from annotation.assistance.effect import EFFECT_TASK
from annotation.assistance.models import Options
from annotation.bulk import sampling
from annotation.changes.models import Change
from annotation.core import Json
from annotation.forms.assistance import AssistanceForm, NextForm, SampleForm
from annotation.forms.editing import editing
from annotation.jobs.models import Job
from annotation.projects.models import Role


class AssistanceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Options
        fields = AssistanceForm.Meta.fields


class DoubtSerializer(serializers.Serializer):
    item = serializers.IntegerField(source="item.pk")
    part = serializers.CharField(allow_blank=True, help_text="`intent`, `slots` or `grade`.")
    confidence = serializers.FloatField()
    labelled = serializers.ListField(child=serializers.CharField())
    predicted = serializers.ListField(child=serializers.CharField())
    has_changed = serializers.BooleanField()


@fields_of(AssistanceForm, optional=True)
class AssistanceChanges(FormBody):
    pass


@fields_of(NextForm)
class NextQuery(FormBody, Query):
    pass


@fields_of(SampleForm)
class SampleRequest(FormBody):
    pass


class Chosen(Reply):
    id: str
    """The record's id."""
    item: int


class NextItems(Computed):
    """Its `items` are null until they have been chosen once."""

    items: list[Chosen] | None
    error: str | None
    """Why the last try failed."""


@operation(AssistanceSerializer)
def switches(call: Call) -> Options:
    """How a model helps with the labelling."""
    return Options.of(call.project)


@operation(AssistanceSerializer)
def change(call: Call, body: AssistanceChanges) -> Options:
    """Change the switches that are given."""
    with editing(call.project):
        options = Options.of(call.project)
        body.fill(AssistanceForm(None, options))
        watching.save_options(options)
    return options


@operation(status=202)
def refresh(call: Call) -> None:
    """Make the suggestions and the order of the items anew."""
    watching.request_refresh(call.project)


@operation(NextItems)
def next_items(call: Call, query: NextQuery) -> Json:
    """The training items that are best labelled next. A worker chooses them: ask again while `busy`."""
    count = query.fill(NextForm()).cleaned_data["count"]
    job, busy, outdated = current_choice(call.project, count)
    last = NEXT_TASK.jobs(call.project).filter(payload__count=count).last()
    return {
        "items": list(with_ids(call.project, job.result["items"])) if job and job.result else None,
        "error": str(last.problem) if last and last.problem else None,
        "computed_at": job and job.finished_at,
        "busy": busy,
        "outdated": outdated,
    }


@operation(ChangeSerializer, status=201)
def queue_sample(call: Call, body: SampleRequest) -> Change:
    """Hand out first as many random items of dev or test as the overview's `precision` asks for."""
    return sampling.queue_sample(call.member, body.fill(SampleForm()).cleaned_data["split"])


@operation(Effect)
def effect(call: Call) -> CurrentFigures:
    """What suggestions do to speed and to the answers, where the kind has any."""
    if not call.project.kind.suggestions:
        return {"figures": None, "computed_at": None, "busy": False, "outdated": False}
    return current_figures(call.project, EFFECT_TASK)


@operation(DoubtSerializer, Role.REVIEWER, paged=True)
def doubts(call: Call) -> Rows:
    """The training labels that a model doubts, from the last search."""
    return Rows(strongest_first(call.project), lambda page: rows_of(call.project, page))


@operation(JobSerializer, status=202)
def find_doubts(call: Call) -> Job | None:
    """Search the training labels for likely mistakes."""
    request_doubts(call.project)
    return DOUBTS_TASK.latest(call.project)
