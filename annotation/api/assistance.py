"""A model's help: its switches, the effect of its suggestions, and the labels that it doubts."""

from rest_framework import serializers

from annotation.api.figures import Effect
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import JobSerializer, current_figures
from annotation.api.operations import Call, Rows, operation
from annotation.assistance import watching
from annotation.assistance.doubts import DOUBTS_TASK, request_doubts, rows_of, strongest_first
from annotation.assistance.effect import EFFECT_TASK
from annotation.assistance.models import Options
from annotation.core import Json
from annotation.forms.assistance import AssistanceForm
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


@operation(Effect)
def effect(call: Call) -> Json:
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
