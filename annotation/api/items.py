"""Items with their votes, and the review of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.bodies import Body, Id, Query
from annotation.api.operations import Call, Rows, operation
from annotation.api.replies import OfKind, Reply, typed
from annotation.core import Json
from annotation.corrections import deciding
from annotation.corrections.in_place import correct_label
from annotation.forms.editing import editing
from annotation.kinds.judgments import Status
from annotation.privacy.showing import Veil
from annotation.projects.models import Item, Role, SourceType
from annotation.quality import reviewing
from annotation.quality.filtering import ItemFilter
from annotation.quality.models import Flag
from annotation.quality.sorting import listed
from annotation.quality.sources import contributions_to
from annotation.quality.verdicts import verdicts_of
from annotation.work.models import Answer


class ItemRecord(Reply):
    """The native record. It also has the kind's own fields, with the votes and what they agree on."""

    id: str
    group: str | None
    split: str
    meta: Any
    """As it was imported."""


class ItemSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="Its number in addresses. The record has the imported id.")
    status = serializers.ChoiceField([status.value for status in Status])
    revision = serializers.IntegerField(help_text="It rises with each answer and each correction.")
    record = typed(ItemRecord)


class FlagSerializer(serializers.ModelSerializer):
    member = serializers.CharField(source="member.name")

    class Meta:
        model = Flag
        fields = ["member", "comment", "is_open", "created_at"]


class AnswerSerializer(serializers.ModelSerializer):
    member = serializers.CharField(source="assignment.member.name")
    source = serializers.ChoiceField(SourceType.values, source="assignment.member.source")  # type: ignore[assignment]
    value = typed(OfKind)

    class Meta:
        model = Answer
        fields = ["id", "member", "source", "value", "received_at"]


class ContributionSerializer(serializers.Serializer):
    part = serializers.ChoiceField(["final", "answer", "suggestion"])
    source = serializers.ChoiceField(SourceType.values)  # type: ignore[assignment]
    name = serializers.CharField(
        allow_blank=True, help_text="Empty for a final label from a file. A run is `#` and its number."
    )


class ItemDetailSerializer(ItemSerializer):
    withdrawn = serializers.BooleanField()
    answers = AnswerSerializer(many=True, help_text="Each annotator's latest counted one.")
    flags = FlagSerializer(many=True)
    sources = ContributionSerializer(many=True, help_text="Who or what made its labels and suggestions.")


class ItemQuery(ItemFilter, Query):
    pass


class Choice(Body):
    answer: Id
    """The `id` of one of the item's `answers`. To change it first, use the endpoints of `answers/`."""


class LabelCorrection(Body):
    label: Json
    """`intent`, `slots` or both; or `grades`, by candidate id. What it leaves out stays."""
    revision: Id | None = None
    """The item's, as you last saw it. If the item has changed since, nothing is saved."""


class CorrectedSerializer(serializers.Serializer):
    change = serializers.IntegerField(allow_null=True, help_text="For an undo. Null if nothing changed.")
    revision = serializers.IntegerField()


@operation(ItemSerializer, Role.REVIEWER, paged=True)
def search(call: Call, query: ItemQuery) -> Rows:
    """The items, in import order unless `sort` or `doubted` is given."""
    if query.member is not None:
        get_object_or_404(call.project.members, pk=query.member)
    return _rows(call, listed(call.project, query))


@operation(ItemDetailSerializer, Role.REVIEWER)
def one(call: Call, pk: int) -> Json:
    """An item, with its answers, flags and sources."""
    item = get_object_or_404(Item.objects, project=call.project, pk=pk)
    flags = item.flags.select_related("member").order_by("pk")
    details = {"withdrawn": item.withdrawn, "answers": reviewing.takeable(item), "flags": flags}
    return _describe(call, [item])[0] | details | {"sources": contributions_to(item)}


@operation(ItemSerializer, Role.REVIEWER, paged=True)
def review_queue(call: Call) -> Rows:
    """The items that are flagged or disputed."""
    return _rows(call, reviewing.waiting_for_review(call.project).values_list("pk", flat=True))


@operation(role=Role.REVIEWER)
def decide(call: Call, pk: int, body: Choice) -> None:
    """Make one annotator's answer the final label."""
    with editing(call.project):
        item = get_object_or_404(call.project.items, pk=pk)
        deciding.decide(item, call.member, reviewing.taken(item, body.answer))


@operation(CorrectedSerializer, Role.REVIEWER)
def correct(call: Call, pk: int, body: LabelCorrection) -> Json:
    """Correct parts of the label, which become final. The votes stay."""
    item = get_object_or_404(call.project.items, pk=pk)
    change = correct_label(item, call.member, body.label, body.revision)
    return {"change": change and change.pk, "revision": item.version}


@operation(role=Role.REVIEWER)
def withdraw_decision(call: Call, pk: int) -> None:
    """Take a reviewer's decision back, so that the votes count again."""
    deciding.withdraw(get_object_or_404(call.project.items, pk=pk), call.member.user)


@operation(role=Role.REVIEWER)
def dismiss_flags(call: Call, pk: int) -> None:
    """Close an item's flags without a decision."""
    reviewing.close_flags(get_object_or_404(call.project.items, pk=pk))


def _rows(call: Call, pks: Iterable[int]) -> Rows:
    def describe(page: list[int]) -> list[Json]:
        items = call.project.items(manager="objects").in_bulk(page)
        return _describe(call, [items[pk] for pk in page if pk in items])

    return Rows(pks, describe)


def _describe(call: Call, items: Sequence[Item]) -> list[Json]:
    rows, veil = [], Veil(call.project)
    for item, judgments, verdict in verdicts_of(call.project, items):
        record = item.envelope | veil.record(call.project.kind.record(judgments, verdict))
        rows.append({"id": item.pk, "status": verdict.status, "revision": item.version, "record": record})
    return rows
