"""Items that contradict each other, and settling them."""

from rest_framework import serializers

from annotation.api.bodies import Body, Query
from annotation.api.changes import ChangeSerializer
from annotation.api.operations import Call, operation
from annotation.bulk import settling
from annotation.bulk.inconsistencies import Group, Sort, find_groups
from annotation.changes.models import Change
from annotation.projects.models import Role


class PlaceSerializer(serializers.Serializer):
    item = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class VariantSerializer(serializers.Serializer):
    label = serializers.ListField(  # type: ignore[assignment]
        child=serializers.CharField(),
        help_text="A text's label, a phrase's slot if it has one, or the split.",
    )
    items = serializers.ListField(child=serializers.IntegerField())
    places = PlaceSerializer(
        many=True, help_text="Some of a phrase's. In dev and test, only these can change."
    )
    choices = serializers.ListField(child=serializers.CharField())


class InconsistencySerializer(serializers.Serializer):
    id = serializers.CharField(help_text="It changes whenever the group does.")
    sort = serializers.CharField()
    text = serializers.CharField()
    variants = VariantSerializer(many=True)


class SortQuery(Query):
    sort: Sort = "texts"
    """One text under two labels, one phrase tagged in two ways, or a test text that is also in train."""


class Settlement(Body):
    sort: Sort
    id: str
    """The group's."""
    choice: str
    """One of the `choices` of its variants."""


@operation(InconsistencySerializer, Role.REVIEWER, paged=True)
def groups(call: Call, query: SortQuery) -> list[Group]:
    """The groups of items that contradict each other, the likeliest slips first."""
    return find_groups(call.project, query.sort)


@operation(ChangeSerializer, Role.REVIEWER, status=201)
def settle(call: Call, body: Settlement) -> Change:
    """Settle one group, as a change that can be undone."""
    return settling.settle(call.member, body.sort, body.id, body.choice)
