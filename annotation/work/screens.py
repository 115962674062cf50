"""An item may be edited while it is on a screen. The answer is then about the text that was shown."""

from collections.abc import Mapping
from typing import TypedDict

from annotation.db import bulk
from annotation.kinds import records
from annotation.projects.models import Project, SourceType
from annotation.work.models import ANSWERED, Assignment, Suggestion


class Seen(TypedDict):
    """`Assignment.seen`, from an edit until the item is next shown to that person."""

    content: records.Content
    holds: bool
    """Whether what they say about words that have changed still counts."""


def note_edits(project: Project, contents: Mapping[int, records.Content]) -> None:
    """Call it under the project's lock, before these items get these contents."""
    editing, rows, void = project.kind.editing, [], []
    taken = Assignment.objects.filter(item__in=list(contents), member__source=SourceType.PERSON)
    for own in taken.select_related("item"):
        old, new = own.item.unmasked or own.item.content, contents[own.item_id]
        if own.state not in ANSWERED and not editing.fits(own.layout, new):
            void.append(own.pk)  # it shows a candidate that is being taken out
            continue
        suggestion = own.suggestion and editing.carry(own.suggestion, old, new, True)
        seen = own.seen or Seen(content=own.item.content, holds=True)
        rows.append(
            {
                "id": own.pk,
                "seen": seen,
                "suggestion": suggestion,
                "layout": editing.carry_layout(own.layout, old, new),
            }
        )
    bulk.update(Assignment, rows)
    Assignment.objects.filter(pk__in=void).delete()
    _move_suggestions(project, contents)


def _move_suggestions(project: Project, contents: Mapping[int, records.Content]) -> None:
    """One about words that have changed goes, and a worker makes it anew."""
    editing, rows, void = project.kind.editing, [], []
    for each in Suggestion.stored.filter(item__in=list(contents)).select_related("item"):
        old, new = each.item.unmasked or each.item.content, contents[each.item_id]
        if editing.doubts(each.value, old, new):
            void.append(each.pk)
        else:
            rows.append({"id": each.pk, "value": editing.carry(each.value, old, new, True)})
    bulk.update(Suggestion, rows)
    Suggestion.stored.filter(pk__in=void).delete()


def note_outdated(item_id: int) -> None:
    rows = Assignment.objects.filter(item=item_id, seen__isnull=False).values_list("pk", "seen")
    bulk.update(
        Assignment, [{"id": pk, "seen": seen | {"holds": False}} for pk, seen in rows if seen is not None]
    )


def note_shown(own: Assignment) -> None:
    if own.seen:
        Assignment.objects.filter(pk=own.pk, seen=own.seen).update(seen=None)
        own.seen = None


def clean_answer(project: Project, own: Assignment, sent: object) -> records.Answer:
    """In its stored form, about the item as it is now."""
    kind, content, seen = project.kind, own.item.content, own.seen
    value = kind.clean_answer(project, seen["content"] if seen else content, own.layout, sent)
    return kind.editing.carry(value, seen["content"], content, seen["holds"]) if seen else value
