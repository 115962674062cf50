"""Items with personal details, and those that were withdrawn."""

from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import Field
from rest_framework import serializers

from annotation.domain.batches import BATCH
from annotation.domain.privacy import find_personal
from annotation.domain.problems import Problem
from annotation.projects.models import Item
from annotation.web.api.bodies import Body, Id, Query
from annotation.web.api.operations import Call, operation
from annotation.work import withholding


class HeldItemSerializer(serializers.ModelSerializer):
    finds = serializers.SerializerMethodField(help_text="What looks personal in the text as it was imported.")

    class Meta:
        model = Item
        fields = ["id", "key", "privacy", "withdrawn", "finds"]

    def get_finds(self, item: Item) -> list[str]:
        texts = self.context["request"].project.kind.texts(item.unmasked or item.content)
        return [text[start:end] for text in texts for start, end, _ in find_personal(text)]


class PrivacyList(Query):
    list: Literal["suspect", "masked", "allowed", "withdrawn"] = "suspect"


class PrivacyAction(Body):
    action: Literal["mask", "allow", "reconsider", "withdraw", "restore"]
    items: Annotated[list[Id], Field(min_length=1, max_length=BATCH)]


@operation(HeldItemSerializer, paged=True)
def held_items(call: Call, query: PrivacyList) -> QuerySet[Item]:
    """The items on one of the lists. No crowd worker gets a suspect one."""
    if query.list == "withdrawn":
        return Item.objects.filter(project=call.project, withdrawn=True).order_by("pk")
    return call.project.items.filter(privacy=query.list).order_by("pk")


@operation()
def act(call: Call, body: PrivacyAction) -> None:
    """Mask or allow items, or `reconsider` either; withdraw any item, or `restore` it."""
    items = Item.objects.filter(project=call.project, pk__in=body.items)
    if strangers := set(body.items) - set(items.values_list("pk", flat=True)):
        raise Problem("The project has no item with the id “{id}”.", id=min(strangers)).at(field="items")
    withholding.ACTIONS[body.action](call.project, items)
