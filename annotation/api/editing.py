"""Editing and adding items one at a time. For many, import with `update`."""

from typing import Any, Literal

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext

from annotation.api.bodies import Body, NativeRecord
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply
from annotation.core import Json
from annotation.corrections import editing
from annotation.datasets import by_hand
from annotation.projects.models import Item


class ItemText(Reply):
    key: str
    caption: str
    text: str


class ItemTexts(Reply):
    texts: list[ItemText]
    meta: Any
    revision: str


class Edited(Reply):
    item: int
    """Its number in addresses."""
    change: int | None
    """By which it can be undone. Null if nothing changed."""


class TextEdit(Body):
    texts: dict[str, str] = {}
    """The new texts, by their `key`. The others stay."""
    meta: Json | None = None
    """It replaces the item's metadata."""
    answers: Literal["keep", "ask_again"] | None = None
    """Required where the edit changes tagged words or something that was graded."""
    revision: str = ""
    """As it was read. If someone has edited the item since, the edit is refused."""


class NewCandidate(Body):
    text: str
    system: str = ""


@operation(ItemTexts)
def texts(call: Call, pk: int) -> Json:
    """What can be edited in an item, with personal details masked."""
    item = _item(call, pk)
    shown = call.project.kind.editing.texts(item.content)
    return {
        "texts": [{"key": each.key, "caption": gettext(each.caption), "text": each.text} for each in shown],
        "meta": item.envelope["meta"],
        "revision": editing.revision_of(item),
    }


@operation(Edited)
def edit(call: Call, pk: int, body: TextEdit) -> Json:
    """Edit an item's texts and metadata. Votes stay, and spans move with their words."""
    item = _item(call, pk)
    try:
        change = editing.edit_item(item, call.user, body.texts, body.answers or "", body.revision, body.meta)
    except editing.Doubtful as question:
        raise question.at(field="answers") from None
    return {"item": pk, "change": change and change.pk}


@operation(Edited, status=201)
def add_item(call: Call, body: NativeRecord) -> Json:
    """Add one item, from a native record."""
    item, change = by_hand.add_item(call.project, call.user, body.model_dump())
    return {"item": item.pk, "change": change.pk}


@operation(Edited, status=201)
def add_candidate(call: Call, pk: int, body: NewCandidate) -> Json:
    """Add a candidate to a context. Annotators are asked about it alone."""
    return {"item": pk, "change": editing.add_part(_item(call, pk), call.user, body.given).pk}


def _item(call: Call, pk: int) -> Item:
    return get_object_or_404(Item.objects, project=call.project, pk=pk)
