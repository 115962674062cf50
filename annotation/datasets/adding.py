"""An import reaches the items that were already there as a recorded change, so no export sees half of it."""

from collections.abc import Sequence
from typing import TypedDict

from django.db.models import QuerySet

from annotation.accounts.models import User
from annotation.changes.models import Change, Changes
from annotation.changes.operations import Operation, Pass, ids
from annotation.core.problems import gettext_noop as _
from annotation.corrections import rewriting
from annotation.corrections.recording import Correction
from annotation.corrections.states import FinalState, State
from annotation.datasets import additions
from annotation.datasets.models import Addition
from annotation.kinds.records import Final, Rename
from annotation.projects.models import Import, Item, Project, SourceType
from annotation.quality.models import UNSEEN_SOURCES


class Which(TypedDict):
    origin: int


class Adding(Operation[Which]):
    """It is undone with its import."""

    name, caption, lane = "import-additions", _("Adding an import's answers and candidates"), Correction.lane

    @property
    def waiting(self) -> QuerySet[Addition]:
        return Addition.objects.filter(origin=self.params["origin"], replaced__isnull=True).order_by("item")

    def size(self) -> int:
        return self.waiting.count()

    def passes(self) -> list[Pass]:
        return [Pass(self.waiting.values_list("item", flat=True).all, self._apply)]

    def _apply(self, pks: list[int]) -> int:
        fitting = additions.still_fitting(list(self.waiting.filter(item__in=pks)))
        updates = [each for each in fitting if each.update]
        additions.apply(self.project, [each for each in fitting if not each.update], updates)
        return self.update(updates) if updates else 0

    def update(self, updates: Sequence[Addition]) -> int:
        raise NotImplementedError


class Updating(Adding, Correction[Which]):
    name, caption = "import-update", _("Updating items from a file")

    def passes(self) -> list[Pass]:
        new = ids(Item.stored.filter(origin=self.params["origin"]))
        return [*super().passes(), Pass(new.all, self.added)]

    def update(self, updates: Sequence[Addition]) -> int:
        before = additions.states_of(self.project, updates)
        seat_of = additions.imported_seats(list(before))
        rename, wanted = self.project.kind.current_names(self.project), {}
        for each in updates:
            pk = each.item_id
            after = _updated(self.project, before[pk], each, rename)
            for member, value in each.answers.items():  # they were stored as answers about the old texts
                after["answers"][seat_of[pk, member]]["value"] = rename(value)
            wanted[pk] = rewriting.differences(before[pk], after)
        return self.put(wanted)


def record_change(origin: Import, by: User | None = None) -> None:
    """In the transaction that makes the import whole. Whoever opens the import then does the batches."""
    if (
        origin.additions.filter(replaced__isnull=True).exists()
        and not changes_of(origin).under_way().exists()
    ):
        operation = Updating if origin.additions.filter(update__isnull=False).exists() else Adding
        origin.project.changes.create(
            operation=operation.name,
            caption=operation.caption,
            lane=operation.lane,
            detail=", ".join(origin.files),
            params=Which(origin=origin.pk),
            by=by,
        )


def changes_of(origin: Import) -> Changes:
    names = [Adding.name, Updating.name]
    return Change.objects.filter(project=origin.project_id, operation__in=names, params__origin=origin.pk)


def _updated(project: Project, before: State, addition: Addition, rename: Rename) -> State:
    assert addition.update
    kind = project.kind
    after = rewriting.rewritten(kind, before, addition.content or before["content"])
    after["answers"] = {seat: answer.copy() for seat, answer in after["answers"].items()}
    after["meta"] = addition.update["meta"]
    if final := addition.update["final"]:
        value = rename(final)
        after["final"] = _sourced(value, after["final"])
        # Votes go on deciding what the final label leaves out, and a reviewer's closing of the item stands.
        is_open = kind.needs_answers(value, after["content"]) or (
            bool(before["answers"] or before["final"]) and bool(kind.missing_parts(project)(value))
        )
        after["needs_answers"] = after["needs_answers"] and is_open
        after["gold"] = before["gold"]  # it follows the final label by itself
    return after


def _sourced(value: Final, old: FinalState | None) -> FinalState:
    """A label stays a filter's or a model's for as long as a part that it set is left."""
    if old and old["source"] in UNSEEN_SOURCES:
        typed = {name: part for name, part in value.items() if part != old["value"].get(name)}
        if (imported := (old["replaced"] or {}) | typed) != value:
            return {**old, "value": value, "replaced": imported or None}
    return FinalState(
        value=value, source=SourceType.IMPORTED.value, reviewer_id=None, source_name="", replaced=None
    )
