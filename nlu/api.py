"""A project's intents and slots in the API."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import include, path
from rest_framework import serializers

from annotation.api.bodies import Body, Id
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation, resource
from annotation.core.problems import located
from annotation.core.shapes import Name
from annotation.forms.editing import editing
from nlu import labels, relabelling
from nlu.dictionaries.api import ROUTES as DICTIONARY_ROUTES
from nlu.forms import IntentForm, SlotForm
from nlu.models import Intent, Slot

_FORMS: dict[str, Any] = {"intents": IntentForm, "slots": SlotForm}


class LabelSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    description = serializers.CharField()
    retired = serializers.BooleanField()
    former_names = serializers.ListField(child=serializers.CharField())
    intents = serializers.SerializerMethodField(help_text="The ids of those that a slot is tied to.")

    def get_intents(self, label: Intent | Slot) -> list[int] | None:
        return [intent.pk for intent in label.intents.all()] if isinstance(label, Slot) else None


@fields_of(SlotForm, optional=True, renamed={"new_name": "name"})
class LabelChanges(FormBody):
    """Only a slot has `intents`."""


class NewLabel(LabelChanges):
    name: Name


class Merger(Body):
    into: Id


@operation(LabelSerializer, paged=True)
def all_labels(call: Call, sort: str) -> QuerySet[Any]:
    """The intents or the slots; `sort` is `intents` or `slots`."""
    return _labels(call, sort)


@operation(LabelSerializer, status=201)
def add(call: Call, sort: str, body: NewLabel) -> Intent | Slot:
    """Add a label, or change the one that has this name."""
    found = _labels(call, sort)
    name = body.name.strip()
    with editing(call.project):
        with located(field="name"):
            labels.add_labels(call.project, found.model, {name: ""})
        return _save(call, found.get(name=name), sort, body)


@operation(LabelSerializer)
def change(call: Call, sort: str, pk: int, body: LabelChanges) -> Intent | Slot:
    """Rename, describe, tie or retire a label."""
    with editing(call.project):
        return _save(call, get_object_or_404(_labels(call, sort), pk=pk), sort, body)


@operation()
def merge(call: Call, sort: str, pk: int, body: Merger) -> None:
    """Merge a label into another. It is listed as a change, and can be undone."""
    with editing(call.project):
        label = get_object_or_404(_labels(call, sort), pk=pk)
        relabelling.merge(label, get_object_or_404(labels.siblings(label), pk=body.into), call.user)


@operation()
def delete(call: Call, sort: str, pk: int) -> None:
    """Delete a label that no answer uses."""
    relabelling.delete(get_object_or_404(_labels(call, sort), pk=pk), call.user)


def _labels(call: Call, sort: str) -> QuerySet[Any]:
    if call.project.kind_name != "nlu" or sort not in _FORMS:
        raise Http404
    return _FORMS[sort].Meta.model.objects.filter(project=call.project)


def _save(call: Call, label: Intent | Slot, sort: str, body: LabelChanges) -> Intent | Slot:
    form = body.fill(_FORMS[sort](None, label))
    with located(field="name"):
        relabelling.update(form.save(), form.cleaned_data["new_name"], call.user)
    return label


_LABELS = "projects/<str:slug>/labels/<str:sort>"

urlpatterns = [
    path("", include("nlu.discovery.api")),
    resource(f"{_LABELS}/", "labels", get=all_labels, post=add),
    resource(f"{_LABELS}/<int:pk>/", "label", patch=change, delete=delete),
    resource(f"{_LABELS}/<int:pk>/merge/", "merge-label", post=merge),
    *DICTIONARY_ROUTES,
]
