"""A reviewer settles a text once, however many copies it has."""

from collections.abc import Collection
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from annotation.changes.models import Change, Kept
from annotation.core.batches import batched
from annotation.corrections import states
from annotation.corrections.recording import Correction
from annotation.corrections.states import FinalState, State, States
from annotation.kinds.records import Answer
from annotation.projects.models import Item, Member, Project, SourceType
from annotation.quality.copies import set_of, settled_with


def decide_copies(correction: Correction, item: Item, reviewer: Member, answer: Answer) -> None:
    """Call it before the item itself is decided, while it can be told whether it had a label."""
    project = reviewer.project
    for batch in batched(settled_with(project, item)):
        kind, rules, wanted = project.kind, project.rules, {}
        said, missing_from = kind.current_names(project)(answer), kind.missing_parts(project)
        before = states.read([each.pk for each in batch], ["final"])
        for each in batch:
            old = before[each.pk]["final"]
            value = kind.decide(kind.for_copy(said, item.content, each.content), old and old["value"], rules)
            final = FinalState(
                value=value,
                source=SourceType.PERSON,
                reviewer_id=reviewer.pk,
                source_name="",
                replaced=old and (old["value"] if old["source"] == SourceType.IMPORTED else old["replaced"]),
            )
            wanted[each.pk] = State(final=final, needs_answers=bool(missing_from(value)))
        correction.put(wanted)


def undecide_copies(correction: Correction, item: Item, settling: str) -> None:
    """Take the item's decision back from the copies that have it too. `settling` names that operation."""
    last = _with_last_decision(Item.stored.filter(pk=item.pk)).values("last")
    if not (change := Change.objects.filter(pk__in=last).defer("params").first()):
        return
    others = _with_last_decision(set_of(item)).filter(last=change.pk)
    pks = [*others.values_list("pk", flat=True)] if change.operation == settling else []
    if (holder := item.copy_of_id or item.pk) in {item.pk, *pks}:
        pks += _latecomers([holder], change).values_list("pk", flat=True)
    for batch in batched(pks):
        wanted = {}
        for pk, state in states.read(batch, ["final"]).items():
            imported = state["final"] and state["final"]["replaced"]
            final = imported and FinalState(
                value=imported, source=SourceType.IMPORTED, reviewer_id=None, source_name="", replaced=None
            )
            wanted[pk] = State(final=final or None, needs_answers=True)
        correction.put(wanted)


def for_latecomers(project: Project, undone: Change, wanted: States) -> dict[int, State]:
    """Copies that came after a decision were given it, so they go back with the item that it was made on."""
    decided = [pk for pk, state in wanted.items() if "final" in state and "content" not in state]
    following = {}
    late = _latecomers(decided, undone).exclude(pk__in=undone.kept.values("item"))
    for item in late.select_related("copy_of"):
        state = wanted[item.copy_of_id]
        if final := state["final"]:
            value = project.kind.for_copy(final["value"], item.copy_of.content, item.content)
            final = {**final, "value": value, "replaced": None}
        following[item.pk] = State(
            final=final, needs_answers=state.get("needs_answers", item.copy_of.needs_answers)
        )
    return following


def _latecomers(holders: Collection[int], change: Change) -> QuerySet[Any]:
    """Those whose final label is still the one that they were given on arrival."""
    late = Item.stored.filter(copy_of__in=holders, origin__created_at__gt=change.created_at)
    return _with_last_decision(late.filter(decision__source=SourceType.PERSON)).filter(last=None)


def _with_last_decision(items: QuerySet[Item]) -> QuerySet[Any]:
    """`last` is the latest standing correction of each one's final label."""
    kept = Kept.objects.filter(item=OuterRef("pk"), is_undone=False, before__has_key="final")
    kept = kept.filter(change__undoes=None, change__lane=Correction.lane)
    return items.annotate(last=Subquery(kept.order_by("-change").values("change")[:1]))
