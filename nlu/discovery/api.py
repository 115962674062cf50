"""Discover in the API."""

from typing import Annotated

from django.http import Http404
from pydantic import Field
from rest_framework import serializers

from annotation.api.bodies import Body, Id
from annotation.api.changes import ChangeSerializer
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import JobSerializer
from annotation.api.operations import Call, Rows, operation, resource
from annotation.changes.models import Change
from annotation.jobs.models import Job
from annotation.meaning.groups import MOST_GROUPS
from annotation.projects.models import Project
from nlu.discovery import grouping, naming
from nlu.discovery.forms import GroupingForm, NameForm, SplitForm
from nlu.discovery.reading import MOST_LINES, Described, Found, describe, standing

_TYPICAL = 5


class GroupLineSerializer(serializers.Serializer):
    item = serializers.IntegerField(help_text="The first item that has this text.")
    text = serializers.CharField()
    copies = serializers.IntegerField(help_text="How many of the group's items have it.")


class TextGroupSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    size = serializers.IntegerField(help_text="Its items that still have no intent.")
    texts = serializers.IntegerField(help_text="How many different texts these have.")
    is_remnant = serializers.BooleanField(help_text="Whether it is what was left when it was named.")
    words = serializers.ListField(child=serializers.CharField(), help_text="Those that set it apart.")
    lines = GroupLineSerializer(
        many=True, help_text=f"The most typical: {_TYPICAL} in a list, else {MOST_LINES}."
    )


@fields_of(GroupingForm)
class NewGroups(FormBody):
    pass


@fields_of(SplitForm)
class GroupSplit(FormBody):
    pass


@fields_of(NameForm)
class GroupName(FormBody):
    lines: list[Id]
    """The `item` of each line that belongs."""


class GroupMerger(Body):
    groups: Annotated[list[Id], Field(max_length=MOST_GROUPS)]


@operation(TextGroupSerializer, paged=True)
def groups(call: Call) -> Rows:
    """The groups of training utterances that have no intent yet."""
    return Rows(standing(_project(call)), lambda page: describe(page, _TYPICAL))


@operation(JobSerializer, status=202)
def make_groups(call: Call, body: NewGroups) -> Job:
    """Group all that has no intent yet. The new groups replace the old."""
    return grouping.request_groups(_project(call), **body.fill(GroupingForm()).cleaned_data)


@operation(TextGroupSerializer)
def group(call: Call, pk: int) -> Described:
    """A group with its lines."""
    return describe([_found(call, pk)])[0]


@operation(ChangeSerializer, status=201)
def name(call: Call, pk: int, body: GroupName) -> Change:
    """Give these lines of a group, with their copies in train, an intent. It is one change, with an undo."""
    _found(call, pk)
    return naming.name_group(call.member, pk, body.fill(NameForm()).cleaned_data["intent"], body.lines)


@operation(JobSerializer, status=202)
def split(call: Call, pk: int, body: GroupSplit) -> Job:
    """Replace a group with its parts."""
    _found(call, pk)
    return grouping.request_split(call.project, pk, body.fill(SplitForm()).cleaned_data["count"])


@operation(TextGroupSerializer)
def merge(call: Call, body: GroupMerger) -> Described:
    """Make one group of several."""
    return describe([_found(call, grouping.merge(_project(call), body.groups).pk)])[0]


def _project(call: Call) -> Project:
    if call.project.kind_name != "nlu":
        raise Http404
    return call.project


def _found(call: Call, pk: int) -> Found:
    for found in standing(_project(call)):
        if found.group.pk == pk:
            return found
    raise Http404


_GROUPS = "projects/<str:slug>/groups"

urlpatterns = [
    resource(f"{_GROUPS}/", "groups", get=groups, post=make_groups),
    resource(f"{_GROUPS}/merge/", "merge-groups", post=merge),
    resource(f"{_GROUPS}/<int:pk>/", "group", get=group),
    resource(f"{_GROUPS}/<int:pk>/name/", "name-group", post=name),
    resource(f"{_GROUPS}/<int:pk>/split/", "split-group", post=split),
]
